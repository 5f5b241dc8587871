package dev.kermes.shell.latency;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.InterruptSignal;
import dev.kermes.shell.io.StatusLine;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import java.util.List;
import org.HdrHistogram.Histogram;

/** One measurement: it cuts a sampler's figures into intervals, and hands them to reports. */
final class Measurement {
    private static final long POLL_NS = 50_000_000;
    private static final long SHORTEST_INTERVAL_NS = 1_000_000;

    private final Stdio stdio;
    private final Sampler sampler;
    private final List<LatencyView> reports;
    private final Histogram all = new Histogram(Sampler.SIGNIFICANT_DIGITS);
    private long errors;

    Measurement(Sampler sampler, List<LatencyView> reports, Stdio stdio) {
        this.stdio = stdio;
        this.sampler = sampler;
        this.reports = reports;
    }

    /** Runs for so long, or until Ctrl-C if that is 0. */
    Samples measure(long intervalNs, long durationNs) {
        if (intervalNs < SHORTEST_INTERVAL_NS) {
            throw new Failure("-i must be at least 0.001 seconds.");
        }
        InterruptSignal interrupt = new InterruptSignal();
        sampler.recorder.reset();
        sampler.start();
        long startNs = System.nanoTime();
        long lastNs = durationNs == 0 ? Long.MAX_VALUE : durationNs;
        for (long nextNs = intervalNs; ; ) {
            long elapsedNs = System.nanoTime() - startNs;
            if (elapsedNs >= lastNs || interrupt.happened() || !sampler.failure.isEmpty()) {
                break;
            } else if (elapsedNs >= nextNs) {
                closeInterval();
                nextNs = (elapsedNs / intervalNs + 1) * intervalNs;
            } else {
                Threads.sleep(Math.min(POLL_NS, Math.min(nextNs, lastNs) - elapsedNs));
            }
        }
        if (interrupt.happened()) {
            new StatusLine(stdio).close(); // Erases the ^C.
        }
        sampler.stop();
        Samples total = closeInterval();
        reports.forEach(report -> report.onEnd(total));
        return total;
    }

    /** Says what went wrong, if anything did, and returns whether the figures can be used. */
    boolean isSound() {
        if (errors > 0) {
            stdio.warn(errors + " replies were errors, and are not samples. The last: " + sampler.lastError);
        }
        if (!sampler.failure.isEmpty()) {
            stdio.warn(sampler.failure);
        } else if (all.getTotalCount() == 0 && errors == 0) {
            stdio.warn("The run was too short for a sample.");
        }
        return sampler.failure.isEmpty() && all.getTotalCount() > 0;
    }

    private Samples closeInterval() {
        Samples interval =
                new Samples(sampler.recorder.getIntervalHistogram(), sampler.errors.getAndSet(0), sampler.waiting());
        all.add(interval.samples());
        errors += interval.errors();
        Samples total = new Samples(all, errors, interval.waiting());
        reports.forEach(report -> report.onInterval(interval, total));
        return total;
    }
}
