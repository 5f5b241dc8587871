package dev.kermes.server.replication;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.CommandNames;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.dispatch.PrimaryCalls;
import dev.kermes.server.dispatch.ReplicaProgress;
import dev.kermes.server.dispatch.ReplicationRole;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.OffHeapBuffers;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.persistence.Persistence;
import dev.kermes.server.session.Sessions;
import java.time.InstantSource;
import java.util.List;
import java.util.function.IntSupplier;

/** Puts this package together, and is all that the rest of the server sees of it. */
public final class Replication {
    /** What replication uses of the rest of the server. {@code port} is the server's own. */
    public record Dependencies(
            Sessions sessions,
            CommandNames names,
            PrimaryCalls primaryCalls,
            ReplicationRole role,
            ClientPause pause,
            ServerStats stats,
            Dialer dialer,
            IntSupplier port) {}

    private final Config config;
    private final Dependencies server;
    private final ReplicationHistory history;
    private final Replicas replicas;
    private final ReplicaOf upstream;
    private final Persistence persistence;
    private final PrimarySide primary;
    final ReplicationFeed feed;

    public Replication(
            Config config,
            Keyspace keys,
            Dependencies server,
            Persistence persistence,
            OffHeapBuffers offHeap,
            long heapShare,
            InstantSource clock,
            Log log) {
        this.config = config;
        this.server = server;
        history = new ReplicationHistory(new Backlog(offHeap, Math.min(heapShare / 8, Backlog.USUAL_HEAP_BYTES)));
        replicas = new Replicas(config, history.backlog, offHeap, heapShare, server.stats(), clock, log);
        feed = new ReplicationFeed(history, keys.effects(), replicas::dropAll, log);
        this.persistence = persistence;
        upstream = new ReplicaOf(
                new ReplicaContext(config, keys, server, persistence, persistence.fullSyncLoader, feed, log), replicas);
        primary = new PrimarySide(
                config, keys.effects(), server.pause(), persistence.fullSyncSource, feed, replicas, upstream, log);
        persistence.fullSyncSource.onReplaced(upstream::onDataReplaced);
    }

    public void register(Handlers handlers, Info info) {
        upstream.register(handlers, info);
        primary.syncCommands.register(handlers, info, server.stats(), server.sessions());
        handlers.add("ROLE", (args, keyspace, reply) -> role(reply));
        info.add("Replication", this::describe);
    }

    /** Call it once the data is loaded, before any client can write. */
    public void start() {
        upstream.start(persistence.streamPointAtStart());
    }

    /** The files with the replicas behind them, for whatever runs commands. */
    public Storage storage(Storage files) {
        return new ReplicatedStorage(files, primary);
    }

    public ReplicaProgress progress() {
        return primary;
    }

    /** Becomes a replica of this primary, for a cluster. */
    public void follow(String host, int port) {
        upstream.follow(new PrimaryAddress(host, port));
    }

    public void promote() {
        upstream.promote();
    }

    /** 0 on a replica whose data has no place in the stream, or is being replaced with a full copy. */
    public long offset() {
        return upstream.isReplica() && (!history.isRecording() || upstream.isSyncing()) ? 0 : history.offset();
    }

    public boolean isLinkUp() {
        return upstream.isLinkUp();
    }

    /** For how long the primary has sent nothing, while the link is up. */
    public long silentMs() {
        return upstream.silentMs();
    }

    public List<Upkeep> upkeep() {
        return List.of(upstream, primary);
    }

    public void close() {
        upstream.disconnect();
        primary.close();
    }

    private void role(RespWriter reply) {
        if (upstream.isReplica()) {
            upstream.role(reply);
        } else {
            primary.role(reply);
        }
    }

    private void describe(Info.Fields fields) {
        fields.put("role", upstream.isReplica() ? "slave" : "master");
        if (upstream.isReplica()) {
            upstream.describe(fields);
        }
        replicas.describe(fields);
        fields.put("master_failover_state", upstream.failoverState());
        history.describe(fields, config.replBacklogSize.get());
    }
}
