package dev.kermes.server.replication;

import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import dev.kermes.server.persistence.FullSyncLoader;

/** What the classes of the replica's side share. */
record ReplicaContext(
        Config config,
        Keyspace keys,
        Replication.Dependencies server,
        Storage storage,
        FullSyncLoader fullSyncLoader,
        ReplicationFeed feed,
        Log log) {}
