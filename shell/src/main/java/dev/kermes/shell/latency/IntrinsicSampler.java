package dev.kermes.shell.latency;

import dev.kermes.shell.io.Threads;

/** Watches the clock without rest, and records how late it sees each tick. No server can do better on this machine. */
final class IntrinsicSampler extends Sampler {
    private static final long TICK_NS = 10_000;

    private volatile boolean stopping;

    @Override
    String subject() {
        return "This machine's own stalls";
    }

    @Override
    void start() {
        Threads.start("spinner", () -> {
            for (long dueNs = System.nanoTime(); !stopping; ) {
                long nowNs = System.nanoTime();
                for (; nowNs - dueNs >= 0; dueNs += TICK_NS) {
                    recorder.recordValue(nowNs - dueNs);
                }
            }
        });
    }

    @Override
    void stop() {
        stopping = true;
    }
}
