package dev.kermes.shell.benchmark;

import static dev.kermes.shell.io.Threads.SECOND_NS;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;

/**
 * How much load the options ask for.
 *
 * @param range how many numbers there are to draw from, or 0 if placeholders stay as they are
 * @param fills whether the numbers are taken in order
 * @param durationNs the length of a test, or 0 if it is a number of requests
 * @param timeoutNs the limit on waiting for the server, or 0
 */
record LoadPlan(
        int clients,
        int threads,
        int pipeline,
        boolean keepsAlive,
        long range,
        boolean fills,
        long requests,
        long durationNs,
        long warmUpNs,
        long timeoutNs) {
    private static final int MAX_CLIENTS = 1_000_000;
    private static final int MAX_THREADS = 500;
    private static final int MAX_PIPELINE = 10_000_000;

    static LoadPlan of(CliArguments arguments) {
        arguments.oneOf(BenchmarkOption.REQUESTS, BenchmarkOption.DURATION, BenchmarkOption.FILL);
        arguments.oneOf(BenchmarkOption.FILL, BenchmarkOption.WARM_UP);
        long range = arguments.has(BenchmarkOption.RANGE)
                ? Math.max(1, arguments.integer(BenchmarkOption.RANGE, 0, 0, Long.MAX_VALUE))
                : 0;
        if (range > Digits.LIMIT) {
            throw new Failure("-r must be at most " + Digits.LIMIT + ", since a number has 12 digits.");
        }
        boolean fills = arguments.has(BenchmarkOption.FILL);
        if (fills && range == 0) {
            throw new Failure("--fill needs -r, the number of keys.");
        }
        long durationNs = arguments.durationNs(BenchmarkOption.DURATION, 0);
        if (durationNs == 0 && arguments.has(BenchmarkOption.DURATION)) {
            throw new Failure("--duration must be more than 0.");
        }
        int clients = (int) arguments.integer(BenchmarkOption.CLIENTS, 50, 1, MAX_CLIENTS);
        int threads = (int) arguments.integer(BenchmarkOption.THREADS, 1, 0, MAX_THREADS);
        return new LoadPlan(
                clients,
                Math.max(1, Math.min(threads, clients)),
                (int) arguments.integer(BenchmarkOption.PIPELINE, 1, 1, MAX_PIPELINE),
                arguments.integer(BenchmarkOption.KEEP_ALIVE, 1, 0, 1) == 1,
                range,
                fills,
                fills ? range : arguments.integer(BenchmarkOption.REQUESTS, 100_000, 1, Long.MAX_VALUE),
                durationNs,
                arguments.durationNs(BenchmarkOption.WARM_UP, 0),
                arguments.durationNs(BenchmarkOption.TIMEOUT, 30 * SECOND_NS));
    }
}
