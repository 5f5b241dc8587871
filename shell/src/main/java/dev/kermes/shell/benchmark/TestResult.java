package dev.kermes.shell.benchmark;

import org.HdrHistogram.Histogram;

/** What a run measured. There is a latency, in nanoseconds, for each request. */
record TestResult(long startNs, long endNs, Histogram latencies) {
    /** With room for any latency, so that it never grows during a run. */
    static Histogram newHistogram() {
        return new Histogram(Long.MAX_VALUE, 3);
    }

    /** Takes in another thread's part. */
    TestResult merge(TestResult other) {
        latencies.add(other.latencies);
        return new TestResult(Math.min(startNs, other.startNs), Math.max(endNs, other.endNs), latencies);
    }

    long requests() {
        return latencies.getTotalCount();
    }

    double seconds() {
        return (endNs - startNs) / 1e9;
    }
}
