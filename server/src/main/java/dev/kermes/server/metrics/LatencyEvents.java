package dev.kermes.server.metrics;

import java.time.InstantSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;

/** The times that something held up the server for at least the threshold, by the name of what did. */
public final class LatencyEvents {
    private static final int KEPT_SPIKES = 160;

    /** The longest delay of one second. */
    public record Spike(long unixSeconds, long ms) {}

    /** The latest spikes of one event. */
    public static final class History {
        private final Deque<Spike> spikes = new ArrayDeque<>();
        private final Stall stall;
        private long worstMs;

        private History(Stall stall) {
            this.stall = stall;
        }

        Stall stall() {
            return stall;
        }

        /** Oldest first; never empty. */
        public List<Spike> spikes() {
            return List.copyOf(spikes);
        }

        public Spike latest() {
            return spikes.getLast();
        }

        /** Including the spikes that are no longer kept. */
        public long worstMs() {
            return worstMs;
        }

        private void add(long unixSeconds, long ms) {
            worstMs = Math.max(worstMs, ms);
            boolean sameSecond = !spikes.isEmpty() && latest().unixSeconds() == unixSeconds;
            spikes.add(new Spike(
                    unixSeconds, sameSecond ? Math.max(ms, spikes.removeLast().ms()) : ms));
            if (spikes.size() > KEPT_SPIKES) {
                spikes.removeFirst();
            }
        }
    }

    private final InstantSource clock;
    private final Map<String, History> byName = new TreeMap<>();
    private long thresholdNs = Long.MAX_VALUE;

    public LatencyEvents(InstantSource clock) {
        this.clock = clock;
    }

    /** Zero turns recording off. */
    public void setThresholdMs(long ms) {
        thresholdNs = ms == 0 ? Long.MAX_VALUE : TimeUnit.MILLISECONDS.toNanos(ms);
    }

    public boolean isEnabled() {
        return thresholdNs != Long.MAX_VALUE;
    }

    public boolean isSpike(long elapsedNs) {
        return elapsedNs >= thresholdNs;
    }

    /** Does nothing below the threshold. */
    public void record(Stall stall, long elapsedNs) {
        if (isSpike(elapsedNs)) {
            byName.computeIfAbsent(stall.label(), absent -> new History(stall))
                    .add(clock.millis() / 1000, TimeUnit.NANOSECONDS.toMillis(elapsedNs));
        }
    }

    /** The events that have happened. Removing one forgets it. */
    public Map<String, History> byName() {
        return byName;
    }
}
