package dev.kermes.server.monitoring;

import dev.kermes.protocol.catalogue.CommandSpec;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Calls of one quick command, back to back in a pipeline, that are timed together. Reading the clock would take a fifth
 * as long as each of them. The first is timed alone, to show that it is quick, and one that does more than a little
 * work ends the batch. So a slow call still gets its own time, and the command's total is exact.
 */
public final class BatchTimer {
    public static final long QUICK_NS = 10_000;

    /** A call is light if it has no more bytes than this in its request, its reply, and the memory it takes or frees. */
    public static final int LIGHT_BYTES = 4096;

    private final CommandMetrics metrics;
    private @Nullable CommandSpec spec;
    private long startNs;
    private int untimed;

    public BatchTimer(CommandMetrics metrics) {
        this.metrics = metrics;
    }

    public void begin(CommandSpec spec, long nowNs) {
        this.spec = spec;
        startNs = nowNs;
    }

    public boolean isOf(CommandSpec spec) {
        return spec.equals(this.spec);
    }

    public void add() {
        untimed++;
    }

    /** Ends it with a call that has just run, and returns that call's time: all that the others cannot have taken. */
    public long endWithOneMore(long nowNs) {
        long totalNs = nowNs - startNs;
        long eachNs = Math.min(totalNs / (untimed + 1), QUICK_NS);
        long lastNs = totalNs - untimed * eachNs;
        end(eachNs);
        return lastNs;
    }

    /** Ends it, if there is one, although the next call was expected. */
    public void breakOff() {
        end(untimed == 0 ? 0 : (System.nanoTime() - startNs) / untimed);
    }

    private void end(long eachNs) {
        if (untimed > 0) {
            metrics.onQuickEnds(Objects.requireNonNull(spec), untimed, eachNs);
        }
        untimed = 0;
        spec = null;
    }
}
