package dev.kermes.server.replication;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.commands.Commands;
import dev.kermes.server.commands.Info;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import java.util.List;

/** Puts this package together, and is all that the rest of the server sees of it. */
public final class Replication {
    private final Config config;
    private final History history = new History();
    private final Replicas replicas;
    private final Upstream upstream;
    final Feed feed;

    public Replication(Config config, Keyspace keys, Commands commands) {
        this.config = config;
        replicas = new Replicas(config, history.backlog);
        feed = new Feed(history, keys.effects(), replicas::dropAll);
        upstream = new Upstream() {};
        commands.handlers.add("ROLE", (args, keyspace, reply) -> role(reply));
        commands.info.add("Replication", this::describe);
    }

    public List<Upkeep> upkeep() {
        return List.of();
    }

    private void role(RespWriter reply) {
        if (upstream.isReplica()) {
            upstream.role(reply);
            return;
        }
        reply.array(3);
        reply.bulk("master");
        reply.integer(history.offset());
        reply.array(0);
    }

    private void describe(Info.Fields fields) {
        fields.put("role", upstream.isReplica() ? "slave" : "master");
        if (upstream.isReplica()) {
            upstream.describe(fields);
        }
        fields.put("connected_slaves", replicas.online().size());
        fields.put("master_failover_state", upstream.failoverState());
        history.describe(fields, config.replBacklogSize.get());
    }
}
