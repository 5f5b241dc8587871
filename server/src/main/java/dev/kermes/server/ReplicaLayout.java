package dev.kermes.server;

import dev.kermes.protocol.resp.Reply;
import org.jspecify.annotations.Nullable;

/** A primary and its replicas, with nobody to watch them. So this class changes the roles, as an operator would. */
final class ReplicaLayout extends Layout {
    private final int replicas;

    ReplicaLayout(DeploymentContext context, int replicas) {
        super(context);
        this.replicas = replicas;
    }

    @Override
    void start() {
        startReplicaSet(replicas);
    }

    /** A test may have changed the roles with commands of its own. */
    @Override
    void findPrimary(ReplicaSet shard) {
        if (shard.lastPrimary().call("ROLE").item(0).string().equals("slave")) {
            shard.members.stream()
                    .filter(ReplicaLayout::isPrimary)
                    .findFirst()
                    .ifPresent(found -> shard.primaryIndex = shard.members.indexOf(found));
        }
    }

    @Override
    void replace(ReplicaSet shard, KermesServer old, KermesServer heir) {
        Reply answer = isHealthy(old)
                ? old.call("FAILOVER", "TO", heir.host(), heir.port())
                : heir.call("REPLICAOF", "NO", "ONE");
        if (answer.isError()) {
            throw new IllegalStateException("The failover was refused: " + answer.string());
        }
        await("the failover is done", () -> isPrimary(heir) ? null : heir + " is still a replica");
        shard.primaryIndex = shard.members.indexOf(heir);
        shard.members.stream()
                .filter(member -> !member.equals(heir))
                .forEach(member -> member.call("REPLICAOF", heir.host(), heir.port()));
    }

    @Override
    @Nullable
    String disagreement(ReplicaSet shard, KermesServer primary) {
        return null;
    }

    private static boolean isPrimary(KermesServer server) {
        return server.call("ROLE").item(0).string().equals("master");
    }
}
