package dev.kermes.server.replication;

import dev.kermes.server.commands.Session;

/** One replica of this server, with the address that it announces and the offset that it has acknowledged. */
record Replica(Session session, String host, int port, long ackedOffset) {}
