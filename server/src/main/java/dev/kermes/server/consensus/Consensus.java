package dev.kermes.server.consensus;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.dispatch.ClusterRouter;
import dev.kermes.server.dispatch.PrimaryCalls;
import dev.kermes.server.dispatch.ReplicaProgress;
import dev.kermes.server.dispatch.ReplicationRole;
import dev.kermes.server.dispatch.ScriptCalls;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.net.EventLoop;
import dev.kermes.server.persistence.SnapshotFiles;
import dev.kermes.server.pubsub.PubSub;
import dev.kermes.server.session.Sessions;
import java.io.Closeable;
import java.io.IOException;

/** A server's part in a Raft group. It takes the place of the AOF and of replication. */
public interface Consensus extends Storage, Upkeep, Closeable {
    /** What it uses of the rest of the server. {@code files} can refuse writes too. */
    record Dependencies(
            Keyspace keys,
            Sessions sessions,
            PrimaryCalls primaryCalls,
            ScriptCalls scriptCalls,
            ReplicationRole role,
            ClientPause pause,
            Blocking blocking,
            PubSub pubSub,
            Storage files,
            SnapshotFiles snapshotFiles,
            EventLoop loop,
            Log log) {}

    /** The service that the module provides. */
    interface Factory {
        Consensus create(Config config, Dependencies server);
    }

    /** Says which commands this member serves. */
    ClusterRouter router();

    ReplicaProgress progress();

    /** Call it once all other commands have their handlers, apart from replication's. */
    void register(Handlers handlers, Info info);

    /** Loads the data, and opens the port for other members. Returns false if the server was told to stop meanwhile. */
    boolean start() throws IOException;
}
