package dev.kermes.shell.latency;

import java.util.concurrent.atomic.AtomicLong;
import org.HdrHistogram.Recorder;

/** A source of latencies, in nanoseconds, that works on threads of its own. */
abstract class Sampler {
    static final int SIGNIFICANT_DIGITS = 3;

    final Recorder recorder = new Recorder(SIGNIFICANT_DIGITS);
    final AtomicLong errors = new AtomicLong();
    volatile String lastError = "";
    /** Why the figures cannot be trusted to be whole, or empty. */
    volatile String failure = "";

    /** What is being timed, for a title. */
    abstract String subject();

    abstract void start();

    /** Records whatever is still under way. */
    abstract void stop();

    /** How many probes have no answer yet. */
    int waiting() {
        return 0;
    }
}
