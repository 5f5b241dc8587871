package dev.kermes.server.persistence;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.metrics.LatencyEvents;
import dev.kermes.server.metrics.Stall;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** How much the AOF's disk has held up the server. */
final class AofStats {
    /** How often replies had to wait for a sync under {@code everysec}. */
    long delayedSyncs;

    private final LatencyEvents latency;
    private long spentNs;
    private long slowdownNs;

    AofStats(LatencyEvents latency) {
        this.latency = latency;
    }

    void register(Handlers handlers, Info info, ServerStats stats) {
        info.add("Debug", fields -> fields.put("eventloop_duration_aof_sum", spentNs / 1000));
        stats.onReset(() -> {
            spentNs = 0;
            delayedSyncs = 0;
        });
        handlers.add("DEBUG AOF-FLUSH-SLEEP", (args, keys, reply) -> {
            slowdownNs = TimeUnit.MICROSECONDS.toNanos(args.integer(2, 0, Integer.MAX_VALUE));
            reply.ok();
        });
    }

    /** Returns the time, having played a slow disk if DEBUG asked for one. */
    long beginWrite() {
        long startNs = System.nanoTime();
        for (long leftNs = slowdownNs; leftNs > 0; leftNs = startNs + slowdownNs - System.nanoTime()) {
            LockSupport.parkNanos(leftNs);
        }
        return startNs;
    }

    void end(Stall stall, long startNs) {
        long elapsedNs = System.nanoTime() - startNs;
        spentNs += elapsedNs;
        latency.record(stall, elapsedNs);
    }
}
