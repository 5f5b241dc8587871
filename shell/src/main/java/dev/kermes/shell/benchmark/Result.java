package dev.kermes.shell.benchmark;

import org.HdrHistogram.Histogram;

/** What a round measured. There is a latency, in nanoseconds, for each request. */
record Result(long startNs, long endNs, Histogram latencies) {
    /** With room for any latency, so that it never grows during a round. */
    static Histogram newHistogram() {
        return new Histogram(Long.MAX_VALUE, 3);
    }

    /** Takes in another thread's part. */
    Result merge(Result other) {
        latencies.add(other.latencies);
        return new Result(Math.min(startNs, other.startNs), Math.max(endNs, other.endNs), latencies);
    }

    long requests() {
        return latencies.getTotalCount();
    }

    double seconds() {
        return (endNs - startNs) / 1e9;
    }
}
