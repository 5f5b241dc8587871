package dev.kermes.server;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.Memory;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** A server on a thread of its own. A JVM can hold many. */
public final class KermesServer implements AutoCloseable {
    private record Running(int port, Runnable stop) {}

    private final CompletableFuture<Running> ready = new CompletableFuture<>();
    private final CompletableFuture<Void> stopped = new CompletableFuture<>();

    private KermesServer() {}

    /** Returns once the data is loaded and clients are served, or throws {@link BadSetting} with the reason why not. */
    public static KermesServer start(Config config, long memoryBudget, InstantSource clock, Log log) {
        KermesServer server = new KermesServer();
        // Netty's buffer pools are fast only on a thread of its own kind.
        new FastThreadLocalThread(() -> server.run(config, memoryBudget, clock, log), "kermes").start();
        join(server.ready);
        return server;
    }

    public int port() {
        return ready.join().port();
    }

    /** Waits until SHUTDOWN or {@link #close} has stopped the server. */
    public void awaitStop() {
        join(stopped);
    }

    /** Stops the server as SHUTDOWN does, and frees its memory, files and port. */
    @Override
    public void close() {
        if (!stopped.isDone()) {
            ready.join().stop().run();
        }
        awaitStop();
    }

    private void run(Config config, long memoryBudget, InstantSource clock, Log log) {
        Throwable failure = null;
        try (Memory memory = new Memory(memoryBudget, new SecureRandom().nextLong())) {
            Server.run(config, memory, clock, log, (port, stop) -> ready.complete(new Running(port, stop)));
        } catch (IOException e) {
            failure = new BadSetting(DataFiles.describe(e));
        } catch (RuntimeException | Error e) {
            failure = e;
        }
        if (failure == null) {
            ready.complete(new Running(0, () -> {}));
            stopped.complete(null);
        } else {
            ready.completeExceptionally(failure);
            stopped.completeExceptionally(failure);
        }
    }

    private static void join(CompletableFuture<?> future) {
        try {
            future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof BadSetting refusal ? refusal : e;
        }
    }
}
