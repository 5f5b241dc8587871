package dev.kermes.server;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.memory.Budget;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.scripting.Scripting;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * A server on a thread of its own. A JVM can hold many. The methods that wait throw {@link BadSetting}, with one line
 * that says why, if the server could not start.
 */
public final class ServerThread implements AutoCloseable {
    private final CompletableFuture<Server> made = new CompletableFuture<>();
    private final CompletableFuture<Integer> ready = new CompletableFuture<>();
    private final CompletableFuture<Boolean> stopped = new CompletableFuture<>();
    private volatile boolean started;

    private final Thread thread;

    private ServerThread(Config config, Host host, Consumer<Server> listening) {
        // Netty's buffer pools are fast only on a thread of its own kind.
        thread = new FastThreadLocalThread(null, () -> run(config, host, listening), "kermes", Scripting.STACK_BYTES);
    }

    /** Returns at once, while the server starts. */
    public static ServerThread launch(Config config, Host host) {
        return launch(config, host, server -> {});
    }

    /** {@code listening} runs once the ports are this server's, before it loads the data. */
    static ServerThread launch(Config config, Host host, Consumer<Server> listening) {
        ServerThread server = new ServerThread(config, host, listening);
        server.thread.start();
        return server;
    }

    /** Waits until the data is loaded and clients are served. */
    public int port() {
        return join(ready);
    }

    /** Waits likewise. Returns false if the server was told to stop before it was ready. */
    boolean awaitStart() {
        port();
        return started;
    }

    /** Asks the server to stop as SHUTDOWN does. If it cannot save the data, it keeps running unless forced. */
    public void requestShutdown(boolean force) {
        requestShutdown(() -> force ? ShutdownOptions.FORCED : ShutdownOptions.DEFAULT);
    }

    void requestShutdown(Supplier<ShutdownOptions> options) {
        if (!stopped.isDone()) {
            join(made).requestShutdown(options);
        }
    }

    /** See {@link Server#crash}. */
    void crash() {
        join(made).crash();
        awaitStop();
    }

    boolean isStopped() {
        return stopped.isDone();
    }

    /**
     * Runs a task on the server's thread, and waits for it and for the upkeep that it makes due. Returns false if the
     * server has stopped instead.
     */
    boolean betweenCommands(Consumer<Server> task) {
        Server server = join(made);
        CompletableFuture<Boolean> done = server.executeAndCatchUp(() -> task.accept(server));
        join(CompletableFuture.anyOf(done, stopped));
        return done.isDone();
    }

    /** Waits until the server has stopped, and has freed its memory, files and port. */
    public void awaitStop() {
        join(stopped);
    }

    @Override
    public void close() {
        requestShutdown(true);
        awaitStop();
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void run(Config config, Host host, Consumer<Server> listening) {
        try (Memory memory = new Memory(host.memoryBudget(), host.seed());
                Server server = new Server(config, host, memory)) {
            if (!host.ownsJvm()) {
                memory.setSpare(Budget.spare());
            }
            made.complete(server);
            server.listen();
            listening.accept(server);
            started = server.start();
            ready.complete(server.port());
            if (started) {
                server.serve();
            }
        } catch (IOException | RuntimeException | Error e) {
            Throwable failure = e instanceof IOException io ? new BadSetting(DataFiles.describe(io)) : e;
            made.completeExceptionally(failure);
            ready.completeExceptionally(failure);
            stopped.completeExceptionally(failure);
        }
        stopped.complete(true);
    }

    private static <T> T join(CompletableFuture<T> future) {
        try {
            return future.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof BadSetting refusal ? refusal : e;
        }
    }
}
