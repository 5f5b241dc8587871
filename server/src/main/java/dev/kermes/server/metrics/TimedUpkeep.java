package dev.kermes.server.metrics;

import dev.kermes.server.keyspace.Upkeep;

/** Records the long steps of some upkeep as a latency event. */
public record TimedUpkeep(Upkeep work, Stall stall, LatencyEvents latency) implements Upkeep {
    @Override
    public void tick() {
        work.tick();
    }

    @Override
    public boolean step() {
        if (!latency.isEnabled()) {
            return work.step();
        }
        long startNs = System.nanoTime();
        boolean more = work.step();
        latency.record(stall, System.nanoTime() - startNs);
        return more;
    }
}
