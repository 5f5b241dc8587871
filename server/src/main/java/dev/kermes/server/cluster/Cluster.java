package dev.kermes.server.cluster;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.cluster.bus.Bus;
import dev.kermes.server.cluster.transfer.Transfers;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.dispatch.ClusterRouter;
import dev.kermes.server.dispatch.PrimaryCalls;
import dev.kermes.server.dispatch.ScriptState;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Evictor;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.net.PeerConnection;
import dev.kermes.server.pubsub.PubSub;
import dev.kermes.server.replication.Replication;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Sessions;
import dev.kermes.server.session.Users;
import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.FileSystemException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;

/** Makes a server a node of a cluster: puts this package together, and is all that the rest of the server sees of it. */
public final class Cluster implements Upkeep, Closeable {
    /** What a node uses of the rest of the server. */
    public record Dependencies(
            Users users,
            ScriptState scriptState,
            Blocking blocking,
            ClientPause pause,
            PubSub pubSub,
            ServerStats stats,
            Dialer dialer,
            Sessions sessions,
            PrimaryCalls primaryCalls,
            Evictor evictor,
            Supplier<List<Slice>> functions,
            Function<Entry, Slice> dump) {}

    private static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(Bus.TICK_MS);

    private final Config config;
    private final Keyspace keys;
    private final Dependencies server;
    private final BusDirectives directives;
    private final ClusterConfigFile file;
    private final LostSlots lost;
    private final Transfers transfers;
    private final ServerEnvironment environment;
    private final Bus bus;
    private final DataOrigin origin;
    private final Routing routing;
    private final ProtectedMode protectedMode;
    private long nextTickNs = System.nanoTime();

    /** Throws {@link BadSetting} if the node's file is damaged or in use, or cannot be written. */
    public Cluster(
            Config config, Keyspace keys, Dependencies server, Replication replication, Storage storage, Log log) {
        this.config = config;
        this.keys = keys;
        this.server = server;
        directives = new BusDirectives(config);
        protectedMode = new ProtectedMode(config, server.users(), log);
        lost = new LostSlots(keys, server.pause());
        var parts = new Transfers.Dependencies(
                server.sessions(),
                server.primaryCalls(),
                server.evictor(),
                server.pause(),
                server.dialer(),
                server.functions(),
                server.dump());
        transfers = new Transfers(config, keys, parts, storage);
        Path path = config.locate(config.clusterConfigFile);
        try {
            file = new ClusterConfigFile(path);
            environment = new ServerEnvironment(keys, server, replication, lost, transfers, file, log);
            bus = readBus();
        } catch (IOException e) {
            String place = e instanceof FileSystemException ? "" : path + ": ";
            throw new BadSetting("Cannot use the cluster config file " + place + DataFiles.describe(e));
        }
        origin = new DataOrigin(bus.view().myself(), keys, replication, environment::clockMs);
        environment.origin = origin;
        routing = new Routing(config, keys, server.scriptState(), bus, origin, transfers);
    }

    /** Throws {@link BadSetting} if the directives do not suit a node, which has only one database. */
    public static void prepare(Config config) {
        if (config.isSentinel()) {
            throw new BadSetting("A sentinel cannot be a node of a cluster: remove cluster-enabled");
        }
        if (!config.replicaof.get().isEmpty()) {
            throw new BadSetting("replicaof directive not allowed in cluster mode");
        }
        config.databases.set("1");
    }

    /** Call it once all other commands have their handlers. */
    public void register(Handlers all, Info info) {
        BusHandlers handlers = new BusHandlers(all);
        new AdminCommands(keys, bus, bus.admin(), lost).register(handlers);
        new MigrationCommands(keys, bus, transfers, lost).register(handlers);
        new ViewCommands(keys, bus, bus.view(), lost).register(handlers);
        new Topology(config, bus.view(), origin).register(all);
        new ClusterScan(keys, bus.view()).register(all);
        Restrictions.impose(all, keys, config, bus.view());
        handlers.add("ASKING", flag(session -> session.asking = true));
        handlers.add("READONLY", flag(session -> session.readsFromReplica = true));
        handlers.add("READWRITE", flag(session -> session.readsFromReplica = false));
        handlers.replace("PUBLISH", (args, session, reply) -> {
            spread(args, false);
            reply.integer(server.pubSub().publish(args.get(1), args.get(2)));
        });
        handlers.replace("SPUBLISH", (args, session, reply) -> {
            spread(args, true);
            reply.integer(server.pubSub().publishToShard(args.get(1), args.get(2)));
        });
        info.add("Clients", fields -> fields.put("cluster_connections", environment.connections.count()));
        server.stats().onReset(bus::resetStatistics);
    }

    public ClusterRouter router() {
        return routing;
    }

    /** {@code listener} opens the bus's port for an acceptor of the connections that come in, and returns its number. */
    public void listen(ToIntFunction<Function<PeerConnection, Runnable>> listener, IntSupplier plainPort) {

        directives.onListening(plainPort, listener.applyAsInt(this::accept));
        config.byName().forEach((name, setting) -> {
            if (name.startsWith("cluster-") || name.endsWith("port")) {
                setting.follow(value -> bus.refresh());
            }
        });
    }

    /** Call it once the data is loaded, and before replication starts. */
    public void start() {
        if (keys.size(0) == 0) {
            origin.onEmptyStart();
        }
        bus.start();
    }

    /** Comes before a turn's commands, so that a node that has stood still doubts its slots before it takes a write. */
    public void beforeTurn(long nowNs) {
        if (nowNs - nextTickNs >= 0) {
            nextTickNs = nowNs + TICK_NS;
            origin.update();
            bus.tick();
            server.blocking().releaseWhere(routing::routeWaiter);
            server.stats().busBytes = bus.linkBytes();
            routing.forgetRequest();
        }
    }

    /** Has the next turn tick the bus, for one who waits for the nodes to agree. */
    public void tickSoon() {
        nextTickNs = System.nanoTime();
    }

    @Override
    public boolean step() {
        boolean isSending = transfers.step(bus.migrations());
        return lost.step() || isSending;
    }

    /** At the next start, what is left of a lost slot would be taken for keys that are being imported. */
    public void beforeShutdown() {
        if (!keys.context().isLoading() && !keys.effects().inTransaction()) {
            lost.finish();
        }
    }

    @Override
    public void close() throws IOException {
        transfers.close();
        environment.connections.closeAll();
        file.close();
    }

    private Runnable accept(PeerConnection connection) {
        return protectedMode.admits(connection) ? environment.connections.accept(connection, bus) : () -> {};
    }

    private Bus readBus() throws IOException {
        try {
            return new Bus(environment, directives, file.read());
        } catch (IOException e) {
            file.close();
            throw e;
        }
    }

    private static Handlers.SessionHandler flag(Consumer<Session> setter) {
        return (args, session, reply) -> {
            setter.accept(session);
            reply.ok();
        };
    }

    /** A message goes by the bus to replicas too, and so stays out of the replication stream. */
    private void spread(Args args, boolean isSharded) {
        if (!keys.isReplaying()) {
            bus.publish(bufferOf(args.get(1)), bufferOf(args.get(2)), isSharded);
        }
    }

    private static ByteBuffer bufferOf(Slice bytes) {
        return ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length());
    }
}
