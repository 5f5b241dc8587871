package dev.kermes.dist;

import java.util.concurrent.CompletableFuture;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;

/** Runs tasks side by side, each on a thread of its own. */
final class Workers {
    private Workers() {}

    /** Gives each its number, and returns when all have finished. */
    static void run(int count, IntConsumer work) {
        CompletableFuture.allOf(IntStream.range(0, count)
                        .mapToObj(number ->
                                CompletableFuture.runAsync(() -> work.accept(number), task -> new Thread(task).start()))
                        .toArray(CompletableFuture<?>[]::new))
                .join();
    }
}
