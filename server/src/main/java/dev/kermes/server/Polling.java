package dev.kermes.server;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Waits for what servers bring about in their own time. The limit only ends a hang. */
final class Polling {
    private static final long LIMIT_SECONDS = 30;

    private static final long FIRST_PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final long LONGEST_PAUSE_NS = TimeUnit.MILLISECONDS.toNanos(50);

    private Polling() {}

    /** Returns false if the time is up, or the thread is interrupted, before the condition holds. */
    static boolean until(BooleanSupplier condition) {
        long startNs = System.nanoTime();
        while (!condition.getAsBoolean()) {
            long waitedNs = System.nanoTime() - startNs;
            if (waitedNs > TimeUnit.SECONDS.toNanos(LIMIT_SECONDS)
                    || Thread.currentThread().isInterrupted()) {
                return false;
            }
            LockSupport.parkNanos(Math.min(FIRST_PAUSE_NS + waitedNs / 16, LONGEST_PAUSE_NS));
        }
        return true;
    }
}
