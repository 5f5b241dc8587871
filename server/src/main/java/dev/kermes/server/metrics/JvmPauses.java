package dev.kermes.server.metrics;

import dev.kermes.server.keyspace.Upkeep;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Records how long garbage collection has stopped the JVM since the last turn of the loop. */
public final class JvmPauses implements Upkeep {
    private final LatencyEvents latency;

    /** Null while LATENCY is off, since Java's management classes take time to load. */
    private @Nullable List<GarbageCollectorMXBean> collectors;

    private long pausedMs;

    public JvmPauses(LatencyEvents latency) {
        this.latency = latency;
    }

    @Override
    public boolean step() {
        if (!latency.isEnabled()) {
            collectors = null;
        } else if (collectors == null) {
            // ZGC and Shenandoah also report "Cycles", which run beside the program.
            collectors = ManagementFactory.getGarbageCollectorMXBeans().stream()
                    .filter(collector -> !collector.getName().endsWith("Cycles"))
                    .toList();
            pausedMs = totalMs(collectors);
        } else {
            long beforeMs = pausedMs;
            pausedMs = totalMs(collectors);
            latency.record(Stall.JVM_PAUSE, TimeUnit.MILLISECONDS.toNanos(pausedMs - beforeMs));
        }
        return false;
    }

    private static long totalMs(List<GarbageCollectorMXBean> collectors) {
        long ms = 0;
        for (int i = 0; i < collectors.size(); i++) {
            ms += collectors.get(i).getCollectionTime();
        }
        return ms;
    }
}
