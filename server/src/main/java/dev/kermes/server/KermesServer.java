package dev.kermes.server;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.config.ValueFormat;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.testing.CommandText;
import dev.kermes.server.testing.Faults;
import dev.kermes.server.testing.LocalClient;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.URLEncoder;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A real server inside this JVM, on a thread of its own.
 *
 * <pre>{@code
 * try (KermesServer server = KermesServer.builder().set("maxmemory", "64mb").start()) {
 *     RedisClient redis = RedisClient.create(server.uri());
 * }
 * }</pre>
 *
 * <p>By default it listens on a free loopback port, reads and writes no file, and logs to the {@link System.Logger}
 * named {@code dev.kermes}. A JVM can hold many, and any thread may call their methods. This class, its builder,
 * {@link KermesTopology} and {@link KermesDeployment} are the whole public API: other classes may change in any release.
 */
public final class KermesServer extends KermesDeployment {
    /** What a server is within its deployment. */
    interface Role {
        /** The directives for its next start. */
        Config config();

        /** Runs on the server's thread at each start, before any client is served. */
        default void prepare(Server server, Faults faults) {}

        /** Runs after each start. */
        default void onStart(KermesServer server) {}
    }

    private static final int FREE_PORT_TRIES = 5;
    private static final int BUS_ABOVE_PORT = 10_000;

    final Faults faults;

    private final Role role;
    private final @Nullable Layout layout;
    private final String host;
    private final int plainPort;
    private final int tlsPort;
    private final int busPort;
    private volatile EmbeddedRun run;
    private boolean closed;

    /** A server with no layout is alone, and closes the context with itself. */
    KermesServer(DeploymentContext context, @Nullable Layout layout, Role role) {
        super(context);
        faults = new Faults(context.links);
        this.layout = layout;
        this.role = role;
        Config config;
        for (int tries = 1; ; tries++) {
            config = role.config();
            boolean picksPort = config.port.get() == 0;
            context.secure(config, layout == null);
            try {
                run = launch(config);
                break;
            } catch (BadSetting e) {
                // Another program may take a port between its choice and its use.
                if (!picksPort || !e.reason().contains("in use") || tries == FREE_PORT_TRIES) {
                    throw e;
                }
            }
        }
        String first = config.bind.get().stream().findFirst().orElse("*").replaceFirst("^-", "");
        host = first.matches("\\*|::\\*?|0\\.0\\.0\\.0") ? "127.0.0.1" : first;
        plainPort = run.thread.port();
        tlsPort = config.tlsPort.get().intValue();
        busPort = config.clusterPort.get().intValue();
        role.onStart(this);
    }

    /** Returns a builder with the defaults. */
    public static Builder builder() {
        return new Builder();
    }

    /** Returns an address at which this machine reaches the server: {@code 127.0.0.1}, unless {@code bind} excludes it. */
    public String host() {
        return host;
    }

    /** Returns the plain port, or the TLS port if there is no plain one. It is 0 if there is only a Unix socket. */
    public int port() {
        return plainPort != 0 ? plainPort : tlsPort;
    }

    /** Returns {@code host:port}. */
    public String address() {
        return (host.contains(":") ? "[" + host + "]" : host) + ":" + port();
    }

    @Override
    public String uri() {
        return uri("", address());
    }

    /** Returns false after {@link #stop}, {@link #crash}, {@link #close} or a client's SHUTDOWN. */
    public boolean isRunning() {
        return !run.thread.isStopped();
    }

    /** Stops the server as SHUTDOWN does, until {@link #start}. Connections to its port are refused meanwhile. */
    public void stop() {
        run.close();
    }

    /**
     * Stops the server as {@code kill -9} would, until {@link #start}. It takes no last snapshot, and waits for no replica.
     * Writes that its AOF has are kept.
     */
    public void crash() {
        EmbeddedRun crashing = run;
        crashing.thread.crash();
        crashing.close();
    }

    /**
     * Starts a stopped server with the builder's settings, on the same port and clock. The data comes back only with
     * {@link Builder#persistent} or {@link Builder#dir}, or from a primary. A running server is left alone.
     *
     * @throws IllegalStateException if it is closed, or with the reason if it cannot start
     */
    public synchronized void start() {
        if (closed) {
            throw new IllegalStateException("The server is closed");
        }
        if (isRunning()) {
            return;
        }
        run.close();
        run = explainingFailure(() -> {
            Config config = role.config();
            config.port.set("" + (context.certificate == null ? plainPort : tlsPort));
            config.clusterPort.set("" + busPort);
            context.secure(config, layout == null);
            return launch(config);
        });
        role.onStart(this);
    }

    /** Does {@link #stop}, and then {@link #start}. */
    public void restart() {
        stop();
        start();
    }

    @Override
    public void heal() {
        if (layout != null) {
            layout.all().forEach(other -> other.changeFaults(theirs -> theirs.restoreLinks(ports())));
        }
        change(Faults::heal);
    }

    @Override
    public void reset() {
        if (layout != null) {
            throw new IllegalStateException("This server is part of a topology. Reset that instead");
        }
        recover();
        runAll(context.seed.clearing());
        runAll(context.seed.commands());
    }

    @Override
    public void close() {
        stop(); // Without the lock, which may be held by a start that is loading.
        synchronized (this) {
            closed = true;
            stop();
        }
        if (layout == null) {
            context.close();
        }
    }

    @Override
    public String toString() {
        return "Kermes at " + address();
    }

    @Override
    List<KermesServer> targets() {
        return List.of(this);
    }

    /** {@code kind} follows {@code redis} or {@code rediss} in the scheme. */
    String uri(String kind, String addresses) {
        String login = password()
                .map(text -> ":" + URLEncoder.encode(text, UTF_8).replace("+", "%20") + "@")
                .orElse("");
        return (plainPort == 0 && tlsPort != 0 ? "rediss" : "redis") + kind + "://" + login + addresses;
    }

    /** The ports by which other servers reach this one. */
    List<Integer> ports() {
        return layout instanceof ClusterLayout ? List.of(port(), busPort()) : List.of(port());
    }

    int busPort() {
        return busPort != 0 ? busPort : port() + BUS_ABOVE_PORT;
    }

    void awaitStop() {
        run.thread.awaitStop();
    }

    /** Ends all that a test may have done to it. */
    void recover() {
        changeFaults(own -> {
            own.heal();
            own.setRecord(null);
        });
        start();
    }

    void changeFaults(Consumer<Faults> change) {
        change.accept(faults);
        ifRunning(this::applyFaults);
    }

    /** Runs a task on the server's thread, with the upkeep that it makes due. */
    void ifRunning(Consumer<Server> task) {
        run.thread.betweenCommands(task);
    }

    /** Returns the reply, which may be an error. A server that is stopped gives a null reply. */
    Reply call(Object... words) {
        List<Reply> replies = callAll(List.of(Request.of(
                Stream.of(words).map(word -> word.toString().getBytes(UTF_8)).toList())));
        return replies.isEmpty() ? new Reply(Reply.Type.NULL, new Slice(), List.of()) : replies.get(0);
    }

    /** Returns the replies, or throws {@link IllegalStateException} with the first command that has failed. */
    List<Reply> runAll(List<Request> requests) {
        List<Reply> replies = callAll(requests);
        for (int i = 0; i < requests.size(); i++) {
            Reply reply = i < replies.size() ? replies.get(i) : null;
            Reply error = reply == null || reply.isError()
                    ? reply
                    : reply.items().stream().filter(Reply::isError).findFirst().orElse(null);
            if (reply == null || error != null) {
                String command = CommandText.show(null, requests.get(i));
                throw new IllegalStateException(command.substring(0, Math.min(command.length(), 200)) + " has failed: "
                        + (error == null ? "it got no reply" : error.string()));
            }
        }
        return replies;
    }

    /** Returns fewer replies if the server stops, or if a command stays blocked. */
    private List<Reply> callAll(List<Request> requests) {
        LocalClient client = new LocalClient(requests);
        ServerThread thread = run.thread;
        Consumer<Server> step = server -> {
            client.advance(server.path.sessions, server.path.dispatcher);
            server.mode.tickSoon();
        };
        if (!requests.isEmpty() && !Polling.until(() -> !thread.betweenCommands(step) || client.isDone())) {
            thread.betweenCommands(server -> client.close(server.path.sessions));
        }
        return client.replies();
    }

    private void applyFaults(Server server) {
        faults.applyTo(server.path.dispatcher, server.loop);
    }

    private EmbeddedRun launch(Config config) {
        return new EmbeddedRun(config, context.clock, server -> {
            applyFaults(server);
            role.prepare(server, faults);
        });
    }

    static <T> T explainingFailure(Supplier<T> start) {
        try {
            return start.get();
        } catch (BadSetting e) {
            throw new IllegalStateException("Kermes cannot start: " + e.reason());
        } catch (CompletionException e) {
            String reason = e.getCause() instanceof OutOfSpace ? "the JVM has no direct memory left" : e.getMessage();
            throw new IllegalStateException("Kermes cannot start: " + reason, e);
        }
    }

    /**
     * Gathers settings. Where two name the same directive, the later one wins. Each call of a {@code start} method starts
     * new servers, and throws {@link IllegalStateException} with the reason if a setting is bad, the port is taken, or the
     * data or the seed cannot be loaded.
     */
    public static final class Builder {
        private final StringBuilder settings = new StringBuilder();
        private final List<byte[]> seeds = new ArrayList<>();
        private Supplier<InstantSource> clock = InstantSource::system;
        private boolean isPersistent;
        private boolean usesTls;

        private Builder() {}

        /** Sets the port. With 0, the default, the system picks a free one. A topology's further servers take the next ones. */
        public Builder port(int port) {
            return set("port", Integer.toString(port));
        }

        /** Keeps the data in an existing folder, with the durable defaults of {@code kermes-server}. Not for a topology. */
        public Builder dir(Path folder) {
            return set("dir", folder.toString());
        }

        /** Keeps the data in a temporary folder, so that it outlives a restart or a crash. Closing removes it. */
        public Builder persistent() {
            isPersistent = true;
            return this;
        }

        /** Has clients give this password. Sentinels ask for none. */
        public Builder password(String password) {
            return set("requirepass", password);
        }

        /** Speaks only TLS, with a new certificate for {@code localhost}. See {@link KermesDeployment#sslContext}. */
        public Builder tls() {
            usesTls = true;
            return this;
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

        /** Sets the clock that expiry and clients' timeouts go by. Replication and failovers always go by real time. */
        public Builder clock(InstantSource clock) {
            this.clock = () -> clock;
            return this;
        }

        /** Stops the clock at the start, so that time passes only through {@link KermesDeployment#advanceClock}. */
        public Builder frozenClock() {
            clock = () -> InstantSource.fixed(Instant.now());
            return this;
        }

        /**
         * Runs commands at the start and at each {@link KermesDeployment#reset}. Each line has one, quoted as for
         * {@code redis-cli}, or a comment after {@code #}. Several seeds run in their order.
         */
        public Builder seed(String commands) {
            seeds.add(commands.getBytes(UTF_8));
            return this;
        }

        /**
         * Does the same with a file of such commands, or with the keys and functions of an RDB file. The file is only read.
         *
         * @throws UncheckedIOException if it cannot be read
         */
        public Builder seed(Path file) {
            try {
                seeds.add(DataFiles.read(file));
                return this;
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot read the seed " + DataFiles.describe(e), e);
            }
        }

        /**
         * Does the same with such a file on the class path, as in {@code seedResource("fixtures/carts.rdb")}.
         *
         * @throws UncheckedIOException if the thread's context class loader does not find it
         */
        public Builder seedResource(String name) {
            ClassLoader loader = Objects.requireNonNullElse(
                    Thread.currentThread().getContextClassLoader(), Builder.class.getClassLoader());
            try (InputStream in = loader.getResourceAsStream(name.replaceFirst("^(classpath:)?/?", ""))) {
                if (in == null) {
                    throw new FileNotFoundException("it is not on the class path");
                }
                seeds.add(in.readAllBytes());
                return this;
            } catch (IOException e) {
                throw new UncheckedIOException("Cannot read the seed " + name + ": " + e.getMessage(), e);
            }
        }

        /** Starts one server, and returns once it has its data and answers. */
        public KermesServer start() {
            return start(context -> {
                KermesServer server = new KermesServer(context, null, () -> context.configOf(0, true));
                context.servers.add(server);
                server.runAll(context.seed.commands());
                return server;
            });
        }

        /** Starts a primary and its replicas, and returns once they are in sync. */
        public KermesTopology startWithReplicas(int replicas) {
            return startTopology(0, replicas, 0);
        }

        /** Starts a primary, its replicas and its sentinels, and returns once all know each other. */
        public KermesTopology startWithSentinels(int replicas, int sentinels) {
            return startTopology(0, replicas, requirePositive("sentinel", sentinels));
        }

        /** Starts a cluster whose shards share the slots evenly, and returns once every node serves. */
        public KermesTopology startCluster(int shards, int replicasPerShard) {
            return startTopology(requirePositive("shard", shards), replicasPerShard, 0);
        }

        /**
         * For frameworks that read the counts from an annotation: starts a cluster if there are shards, else a topology if
         * there are replicas or sentinels, and else one server.
         */
        public KermesDeployment start(int shards, int replicas, int sentinels) {
            return shards == 0 && replicas == 0 && sentinels == 0
                    ? start()
                    : startTopology(shards, replicas, sentinels);
        }

        private KermesTopology startTopology(int shards, int replicas, int sentinels) {
            if (shards < 0 || replicas < 0 || sentinels < 0) {
                throw new IllegalArgumentException("A count of servers cannot be negative");
            }
            if (shards > 0 && sentinels > 0) {
                throw new IllegalArgumentException("A cluster has no sentinels");
            }
            return start(context -> new KermesTopology(
                    context,
                    shards > 0
                            ? new ClusterLayout(context, shards, replicas)
                            : sentinels > 0
                                    ? new SentinelLayout(context, replicas, sentinels)
                                    : new ReplicaLayout(context, replicas)));
        }

        private <T> T start(Function<DeploymentContext, T> start) {
            String text = ValueFormat.bytesOf(settings.toString());
            return explainingFailure(() -> {
                InstantSource time = clock.get();
                DeploymentContext context = new DeploymentContext(
                        () -> ConfigReader.read(Path.of("settings"), text),
                        time,
                        Seed.read(seeds, time),
                        isPersistent,
                        usesTls);
                try {
                    return start.apply(context);
                } catch (RuntimeException | Error e) {
                    context.servers.forEach(KermesServer::crash);
                    context.close();
                    throw e;
                }
            });
        }

        private static int requirePositive(String what, int count) {
            if (count < 1) {
                throw new IllegalArgumentException("It needs at least one " + what);
            }
            return count;
        }

        private static String quote(String word) {
            return Quoting.quote(Slice.of(word.getBytes(UTF_8)));
        }
    }
}
