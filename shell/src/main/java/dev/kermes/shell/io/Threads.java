package dev.kermes.shell.io;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorCompletionService;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** Threads and pauses as a short-lived program needs them. */
public final class Threads {
    public static final long SECOND_NS = 1_000_000_000;

    public interface Task<I, T> {
        T run(I item) throws IOException;
    }

    private Threads() {}

    /** Starts a thread that does not keep the program alive. */
    public static Thread start(String name, Runnable work) {
        Thread thread = new Thread(work, name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    /** Runs a task for each item at once, and fails as soon as one does. The results are in the items' order. */
    public static <I, T> List<T> runEach(String name, List<I> items, Task<I, T> task) throws InterruptedException {
        return runEach(name, items, task, Long.MAX_VALUE, () -> {});
    }

    /** The same, with a call on this thread whenever no task has ended for a tick. */
    public static <I, T> List<T> runEach(String name, List<I> items, Task<I, T> task, long tickNs, Runnable onTick)
            throws InterruptedException {
        var threads = new ExecutorCompletionService<T>(work -> start(name, work));
        List<Future<T>> futures =
                items.stream().map(item -> threads.submit(() -> task.run(item))).toList();
        for (int left = items.size(); left > 0; ) {
            Future<T> ended = threads.poll(tickNs, TimeUnit.NANOSECONDS);
            if (ended == null) {
                onTick.run();
            } else {
                resultOf(ended);
                left--;
            }
        }
        List<T> results = new ArrayList<>();
        for (Future<T> future : futures) {
            results.add(resultOf(future));
        }
        return results;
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

    private static <T> T resultOf(Future<T> work) throws InterruptedException {
        try {
            return work.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof IOException cause) {
                throw new Failure(Failure.reason(cause));
            }
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw e.getCause() instanceof Failure failure ? failure : new IllegalStateException(e.getCause());
        }
    }
}
