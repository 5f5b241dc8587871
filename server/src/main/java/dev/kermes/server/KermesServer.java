package dev.kermes.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.memory.OutOfSpace;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.concurrent.CompletionException;

/**
 * A real server inside this JVM, on a thread of its own.
 *
 * <pre>{@code
 * try (KermesServer server = KermesServer.builder().set("maxmemory", "64mb").start()) {
 *     Jedis jedis = new Jedis(server.host(), server.port());
 * }
 * }</pre>
 *
 * <p>By default it listens on a free loopback port, reads and writes no file, and logs to the {@link System.Logger}
 * named {@code dev.kermes}. A JVM can hold many, and any thread may call their methods. This class and its builder are
 * the whole public API: other classes may change in any release.
 */
public final class KermesServer implements AutoCloseable {
    private final String settings;
    private final InstantSource baseClock;
    private final int port;
    private volatile Duration ahead = Duration.ZERO;
    private volatile EmbeddedRun run;
    private boolean closed;

    private KermesServer(Builder builder) {
        settings = builder.settings.toString();
        baseClock = builder.clock;
        run = launch(settings);
        port = run.port();
    }

    /** Returns a builder with the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns an address at which this machine reaches the server: {@code 127.0.0.1}, unless {@code bind} excludes it. */
    public String host() {
        return run.host();
    }

    /** Returns the plain TCP port, or 0 if the server listens only for TLS or on a Unix socket. */
    public int port() {
        return port;
    }

    /**
     * Moves the server's clock on. When this returns, keys that were due have expired, their notifications are on the
     * way, and blocked commands whose time was up have been answered.
     *
     * @throws IllegalArgumentException if the duration is negative
     */
    public synchronized void advanceClock(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The clock cannot go back: " + duration);
        }
        run.betweenCommands(server -> ahead = ahead.plus(duration));
    }

    /** Closes every client's connection, as a network fault would. New connections are accepted. */
    public synchronized void dropConnections() {
        run.betweenCommands(Server::dropConnections);
    }

    /**
     * Stops the server as {@link #close} does, unless a client has shut it down, and starts it again with the builder's
     * settings, on the same port and clock. The data comes back only if it has a {@link Builder#dir}.
     */
    public synchronized void restart() {
        if (closed) {
            throw new IllegalStateException("The server is closed");
        }
        run.close();
        run = launch(settings + "\nport " + port);
    }

    /** Stops the server as SHUTDOWN does, and returns when its thread, memory, port and files are free. */
    @Override
    public void close() {
        run.close(); // Without the lock, which may be held by a call that waits for an endless script.
        synchronized (this) {
            closed = true;
            run.close();
        }
    }

    private EmbeddedRun launch(String text) {
        try {
            return new EmbeddedRun(text, () -> baseClock.instant().plus(ahead));
        } catch (BadSetting e) {
            throw new IllegalStateException("Kermes cannot start: " + e.reason());
        } catch (CompletionException e) {
            String reason = e.getCause() instanceof OutOfSpace ? "the JVM has no direct memory left" : e.getMessage();
            throw new IllegalStateException("Kermes cannot start: " + reason, e);
        }
    }

    /** Gathers settings. Where two name the same directive, the later one wins. */
    public static final class Builder {
        private final StringBuilder settings = new StringBuilder();
        private InstantSource clock = InstantSource.system();

        private Builder() {}

        /** Sets the port. With 0, the default, the system picks a free one. */
        public Builder port(int port) {
            return set("port", Integer.toString(port));
        }

        /** Keeps the data in an existing folder, with the durable defaults of {@code kermes-server}. */
        public Builder dir(Path folder) {
            return set("dir", folder.toString());
        }

        /** Sets any directive of redis.conf, such as {@code set("maxmemory", "64mb")}. The values need no quoting. */
        public Builder set(String directive, String... values) {
            settings.append(quote(directive));
            for (String value : values) {
                settings.append(' ').append(quote(value));
            }
            return config("");
        }

        /** Adds lines in the syntax of redis.conf. {@code include} reads a file of them. */
        public Builder config(String lines) {
            settings.append(lines).append('\n');
            return this;
        }

        /** Sets the clock that expiry and timeouts go by. With a fixed one, only {@link #advanceClock} lets time pass. */
        public Builder clock(InstantSource clock) {
            this.clock = clock;
            return this;
        }

        /**
         * Returns once the server has loaded its data and answers. Each call starts another server.
         *
         * @throws IllegalStateException with the reason, if a setting is bad, the port is taken or the data is unreadable
         */
        public KermesServer start() {
            return new KermesServer(this);
        }

        private static String quote(String word) {
            return Quoting.quote(Slice.of(word.getBytes(UTF_8)));
        }
    }
}
