package dev.kermes.shell.client;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** Closes a connection unless it is cancelled in time, and so frees a thread that waits on it. */
public final class ReplyTimeout {
    private final CompletableFuture<Boolean> inTime = new CompletableFuture<>();

    public ReplyTimeout(ServerConnection connection, long limitMs) {
        var unused = inTime.completeOnTimeout(false, limitMs, TimeUnit.MILLISECONDS)
                .thenAccept(cancelled -> {
                    if (!cancelled) {
                        connection.close();
                    }
                });
    }

    public boolean hasPassed() {
        return !inTime.getNow(true);
    }

    public void cancel() {
        inTime.complete(true);
    }
}
