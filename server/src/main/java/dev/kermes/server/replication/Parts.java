package dev.kermes.server.replication;

import dev.kermes.server.commands.Commands;
import dev.kermes.server.commands.Storage;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import dev.kermes.server.persistence.Intake;

/** What the classes of the replica's side share. */
record Parts(Config config, Keyspace keys, Commands commands, Storage storage, Intake intake, Feed feed, Log log) {}
