package dev.kermes.shell.io;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ThreadsTest {
    @Test
    void resultsComeInTheOrderOfTheItems() throws InterruptedException {
        CompletableFuture<String> tick = new CompletableFuture<>();
        List<CompletableFuture<String>> items = List.of(tick, CompletableFuture.completedFuture("early"));
        assertThat(Threads.runEach("test", items, CompletableFuture::join, 1_000_000, () -> tick.complete("late")))
                .containsExactly("late", "early");
    }

    @Test
    void theFirstFailureDoesNotWaitForTheRest() {
        CompletableFuture<String> blocked = new CompletableFuture<>();
        assertThatThrownBy(() -> Threads.runEach("test", List.of(true, false), waits -> {
                    if (waits) {
                        return blocked.join();
                    }
                    throw new IOException("lost");
                }))
                .isInstanceOf(Failure.class)
                .hasMessage("lost");
        blocked.complete("");
    }
}
