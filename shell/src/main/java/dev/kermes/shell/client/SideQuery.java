package dev.kermes.shell.client;

import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** A question of the shell's own. It has its own connection, so it cannot disturb a transaction or a subscription. */
public interface SideQuery<T> {
    T ask(ServerConnection connection) throws IOException;

    /** Gives nothing if the server cannot be reached, refuses, or takes too long. */
    static <T> Optional<T> run(Target target, long timeoutMs, SideQuery<T> query) {
        CompletableFuture<Optional<T>> answer = new CompletableFuture<>();
        Thread asker = Threads.start("query", () -> {
            try (ServerConnection connection = target.open()) {
                answer.complete(Optional.of(query.ask(connection)));
            } catch (IOException e) {
                answer.complete(Optional.empty());
            }
        });
        try {
            return answer.get(timeoutMs, TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return Optional.empty();
        } catch (ExecutionException | TimeoutException e) {
            return Optional.empty();
        } finally {
            asker.interrupt(); // This closes its connection.
        }
    }
}
