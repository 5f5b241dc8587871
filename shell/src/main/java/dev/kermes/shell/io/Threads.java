package dev.kermes.shell.io;

import java.util.concurrent.locks.LockSupport;

/** Threads and pauses as a short-lived program needs them. */
public final class Threads {
    public static final long SECOND_NS = 1_000_000_000;

    private Threads() {}

    /** Starts a thread that does not keep the program alive. */
    public static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    public static void sleep(long durationNs) {
        sleepUntil(System.nanoTime() + durationNs);
    }

    /** Returns early if the thread is interrupted. */
    public static void sleepUntil(long deadlineNs) {
        while (deadlineNs - System.nanoTime() > 0 && !Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(deadlineNs - System.nanoTime());
        }
    }
}
