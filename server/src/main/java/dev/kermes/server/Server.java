package dev.kermes.server;

import dev.kermes.protocol.Version;
import dev.kermes.server.acl.Accounts;
import dev.kermes.server.admin.Commands;
import dev.kermes.server.admin.LoopStats;
import dev.kermes.server.admin.MemoryControl;
import dev.kermes.server.admin.Shutdown;
import dev.kermes.server.cluster.Cluster;
import dev.kermes.server.commands.data.DataCommands;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.dispatch.Dispatcher;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Expirer;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.HeapShares;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OffHeapBuffers;
import dev.kermes.server.metrics.JvmPauses;
import dev.kermes.server.metrics.Stall;
import dev.kermes.server.metrics.TimedUpkeep;
import dev.kermes.server.migrate.Migrator;
import dev.kermes.server.net.Connections;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.net.EventLoop;
import dev.kermes.server.persistence.Persistence;
import dev.kermes.server.process.Supervisor;
import dev.kermes.server.replication.Replication;
import dev.kermes.server.replication.WaitCommands;
import dev.kermes.server.scripting.Scripting;
import dev.kermes.server.sentinel.SentinelMode;
import dev.kermes.server.types.Limits;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Wires the parts of one server together. It belongs to the thread that made it, unless a method says otherwise. */
final class Server implements Closeable, Persistence.Loop {
    private final Config config;
    private final Log log;
    private final OffHeapBuffers offHeap;
    private final Scripting scripting;
    private final Persistence persistence;
    private final Migrator migrator;
    private final Replication replication;
    private final Shutdown shutdown;
    private final EventLoop loop;
    private final LoopStats loopStats;
    private final @Nullable SentinelMode sentinel;
    private final @Nullable Cluster cluster;
    private final List<Upkeep> upkeep;

    Server(Config config, Host host, Memory memory) {
        this.config = config;
        log = host.log();
        config.loglevel.follow(log::setLevel);
        config.hideUserDataFromLog.follow(log::setHidesUserData);
        boolean clustered = config.clusterEnabled.get();
        if (clustered) {
            Cluster.prepare(config);
        }
        offHeap = new OffHeapBuffers(memory);
        Limits limits = new Limits();
        Keyspace keys = new Keyspace(
                memory, limits, host.clock(), config.databases.get().intValue(), clustered);
        Expirer expirer = new Expirer(keys);
        Accounts accounts = new Accounts(config, host.clock(), log);
        Commands commands = new Commands(config, keys, expirer, accounts, host.clock(), log);
        accounts.attachTo(commands);
        long heapShare = HeapShares.forBuffers(host.ownsJvm());
        DataCommands.register(commands, config, limits, heapShare);
        scripting = new Scripting(config, keys, commands, log, this::poll);
        persistence = new Persistence(config, keys, commands, scripting.functions(), host.files(), host.clock(), log);
        migrator = new Migrator(keys, config, this::nodeDialer, persistence::dump);
        migrator.register(commands);
        replication = new Replication(config, keys, commands, persistence, offHeap, heapShare, host.clock(), log);
        Storage storage = replication.storage(persistence);
        shutdown = new Shutdown(commands, config, keys, replication.progress(), this::shutDown, log);
        MemoryControl memoryControl = new MemoryControl(commands, config, keys);
        cluster = clustered ? new Cluster(config, keys, commands, replication, storage, log) : null;
        Dispatcher dispatcher = commands.dispatcher(storage, cluster == null ? null : cluster.router());
        Connections connections =
                new Connections(config, keys, commands, dispatcher, storage, offHeap, heapShare, host.clock(), log);
        memoryControl.register(expirer, connections::bufferedBytes);
        loop = EventLoop.create(config, connections, log);
        loop.register(commands.handlers);
        WaitCommands waits = new WaitCommands(commands, config, persistence, replication.progress());
        String supervisor =
                host.ownsJvm() ? new Supervisor(config.supervised.get(), System.getenv(), log).name() : "no";
        commands.info.add("Server", fields -> {
            loop.describe(fields);
            fields.put("process_supervised", supervisor);
            fields.put("config_file", Objects.requireNonNullElse(config.file(), Path.of("")));
        });
        loopStats = new LoopStats(commands);
        upkeep = new ArrayList<>(List.of(
                dispatcher,
                connections,
                new TimedUpkeep(expirer, Stall.EXPIRE_CYCLE, commands.latency),
                migrator,
                new TimedUpkeep(persistence, Stall.SNAPSHOT_STEP, commands.latency),
                waits,
                shutdown,
                loopStats,
                new JvmPauses(commands.latency)));
        upkeep.addAll(memoryControl.upkeep());
        upkeep.addAll(replication.upkeep());
        if (cluster != null) {
            upkeep.add(cluster);
            loop.setBeforeTurn(cluster::beforeTurn);
        }
        sentinel = config.isSentinel() ? sentinel(commands, host) : null;
        if (sentinel != null) {
            upkeep.retainAll(List.of(dispatcher, connections, loopStats));
            upkeep.add(sentinel);
        }
        assert commands.handlers.missing(commands.names::exists).isEmpty()
                : commands.handlers.missing(commands.names::exists);
        if (host.ownsJvm()) {
            upkeep.add(new HeapTrimmer(connections::bufferedBytes));
        }
    }

    private SentinelMode sentinel(Commands commands, Host host) {
        Runnable crash = host.ownsJvm() ? () -> Runtime.getRuntime().halt(99) : loop::stop;
        var parts = new SentinelMode.Loop(loop.dialer(), loop, loop::port, loop::stop, crash);
        return new SentinelMode(config, commands, parts, host.clock(), log);
    }

    private Dialer nodeDialer() {
        return loop.nodeDialer();
    }

    private boolean shutDown(ShutdownOptions options) {
        if (cluster != null) {
            cluster.beforeShutdown();
        }
        return persistence.shutDown(options);
    }

    void listen() throws IOException {
        loop.listen();
        if (cluster != null) {
            cluster.listen(loop.nodeDialer(), loop::listenToNodes, loop::port);
        }
    }

    /** Loads the data. Returns false if the server was told to stop meanwhile. */
    boolean start() throws IOException {
        log.notice("Kermes " + Version.KERMES + ", port " + loop.port() + ", " + loop.transport() + ", PID: "
                + ProcessHandle.current().pid());
        if (!config.givenInVain().isEmpty()) {
            log.notice("These directives have no effect in Kermes: " + String.join(", ", config.givenInVain()));
        }
        log.notice("Server initialized");
        if (sentinel != null) {
            sentinel.start();
        } else if (persistence.start(this)) {
            if (cluster != null) {
                cluster.start();
            }
            replication.start(loop.dialer(), loop::port);
        } else {
            return false;
        }
        loop.listenerKinds().forEach(kind -> log.notice("Ready to accept connections " + kind));
        return true;
    }

    void serve() {
        loop.run(upkeep, loopStats);
    }

    int port() {
        return loop.port();
    }

    /** Any thread may call this. */
    CompletableFuture<Boolean> executeAndCatchUp(Runnable task) {
        return loop.executeAndCatchUp(task);
    }

    void dropConnections() {
        loop.dropConnections();
    }

    /** Asks for what SHUTDOWN does. Any thread may call this, and the server's own asks for the options. */
    void requestShutdown(Supplier<ShutdownOptions> options) {
        loop.execute(() -> {
            if (sentinel != null) {
                sentinel.shutDown();
            } else if (!scripting.putsOffShutdown(options.get().forces(), () -> requestShutdown(options))) {
                shutdown.request(options.get());
            }
        });
    }

    @Override
    public boolean poll() {
        return loop.poll();
    }

    @Override
    public void wake() {
        loop.wake();
    }

    @Override
    public void stop() {
        loop.stop();
    }

    /** The files are released first, so that a client who sees the connection close can start the next server. */
    @Override
    public void close() throws IOException {
        try (offHeap;
                loop;
                scripting;
                cluster;
                sentinel) {
            migrator.close();
            replication.close();
            persistence.close();
        }
    }
}
