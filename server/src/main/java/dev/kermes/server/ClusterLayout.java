package dev.kermes.server;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.testing.CommandText;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A cluster, joined with the commands that {@code --cluster create} would send. */
final class ClusterLayout extends Layout {
    /** A line of CLUSTER NODES. */
    private record NodeLine(String id, String flags, String primaryId, long epoch, List<String> slots) {
        static NodeLine of(String line) {
            List<String> words = List.of(line.split(" ", -1));
            List<String> slots =
                    words.stream().skip(8).filter(word -> !word.startsWith("[")).toList();
            return new NodeLine(words.get(0), words.get(2), words.get(3), Long.parseLong(words.get(6)), slots);
        }

        boolean has(int slot) {
            return slots.stream()
                    .map(range -> range.split("-", -1))
                    .anyMatch(ends ->
                            Integer.parseInt(ends[0]) <= slot && slot <= Integer.parseInt(ends[ends.length - 1]));
        }
    }

    /** An election takes milliseconds, and a new order would call off one that is under way. */
    private static final long ORDER_AGAIN_NS = TimeUnit.SECONDS.toNanos(2);

    private final int shardCount;
    private final int replicas;
    private final Map<KermesServer, String> ids = new ConcurrentHashMap<>();

    /** What each shard's primary last said of itself. */
    private final Map<ReplicaSet, NodeLine> claims = new ConcurrentHashMap<>();

    ClusterLayout(DeploymentContext context, int shardCount, int replicas) {
        super(context);
        this.shardCount = shardCount;
        this.replicas = replicas;
    }

    @Override
    void start() {
        for (int i = 0; i < shardCount; i++) {
            ReplicaSet shard = new ReplicaSet();
            shards.add(shard);
            for (int j = 0; j <= replicas; j++) {
                join(startMember(shard, config -> {
                    config.clusterEnabled.set("yes");
                    config.clusterAllowReplicaMigration.set("no");
                    DeploymentContext.setUnlessGiven(config.clusterNodeTimeout, DOWN_AFTER_MS);
                }));
            }
        }
        for (KermesServer node : context.servers) {
            await(
                    "the nodes have met",
                    () -> view(node).keySet().containsAll(ids.values()) ? null : node + " misses some");
        }
        // Only now, since a primary that learns of another before it has heard from it takes that for a partition.
        for (int i = 0; i < shardCount; i++) {
            List<KermesServer> members = shards.get(i).members;
            order(members.get(0), "ADDSLOTSRANGE " + firstSlot(i) + " " + (firstSlot(i + 1) - 1));
            members.stream().skip(1).forEach(replica -> order(replica, "REPLICATE " + ids.get(members.get(0))));
        }
        awaitReady();
    }

    @Override
    synchronized void findPrimary(ReplicaSet shard) {
        for (int i = 0; i < shard.members.size(); i++) {
            NodeLine own = view(shard.members.get(i)).get(ids.get(shard.members.get(i)));
            NodeLine known = claims.get(shard);
            if (own != null
                    && own.flags().contains("master")
                    && (i == shard.primaryIndex
                            || (!own.slots().isEmpty() && known != null && own.epoch() > known.epoch()))) {
                claims.put(shard, own);
                shard.primaryIndex = i;
            }
        }
    }

    @Override
    boolean serves(KermesServer primary, int slot) {
        return claimOf(shardOf(primary)).has(slot);
    }

    @Override
    void replace(ReplicaSet shard, KermesServer old, KermesServer heir) {
        boolean hasVotes = inReach(heir, primaries()).size() > shardCount / 2;
        String order = "CLUSTER FAILOVER" + (!hasVotes ? " TAKEOVER" : isHealthy(old) ? "" : " FORCE");
        AtomicLong nextOrderNs = new AtomicLong(System.nanoTime());
        await("the failover is done", () -> {
            if (!primaryOf(shard).equals(old)) {
                return null;
            }
            if (System.nanoTime() - nextOrderNs.get() >= 0) {
                Reply answer = heir.call((Object[]) order.split(" ", -1));
                if (answer.isError()) {
                    return heir + " answers " + answer.string();
                }
                nextOrderNs.set(System.nanoTime() + ORDER_AGAIN_NS);
            }
            return heir + " has not been elected";
        });
    }

    @Override
    @Nullable
    String disagreement(ReplicaSet shard, KermesServer primary) {
        NodeLine claim = claimOf(shard);
        boolean isWhole = shards.stream().map(ReplicaSet::lastPrimary).allMatch(this::isHealthy);
        for (KermesServer node : inReach(primary, context.servers)) {
            Map<String, NodeLine> view = view(node);
            NodeLine seen = view.get(claim.id());
            if (seen == null || seen.flags().contains("fail") || !seen.slots().equals(claim.slots())) {
                return node + " does not see the slots of " + primary;
            }
            for (KermesServer replica : inReach(node, followers(shard, primary))) {
                seen = view.get(ids.get(replica));
                if (seen == null
                        || seen.flags().contains("fail")
                        || !seen.primaryId().equals(claim.id())) {
                    return node + " does not see " + replica + " as a replica of " + primary;
                }
            }
            if (isWhole && !node.call("CLUSTER", "INFO").string().contains("cluster_state:ok")) {
                return node + " says that the cluster is down";
            }
        }
        return null;
    }

    private void join(KermesServer node) {
        ids.put(node, node.call("CLUSTER", "MYID").string());
        order(node, "SET-CONFIG-EPOCH " + ids.size());
        for (KermesServer other : context.servers) {
            if (!other.equals(node)) {
                order(node, "MEET " + other.host() + " " + other.port() + " " + other.busPort());
            }
        }
    }

    private int firstSlot(int shard) {
        return Math.round((float) HashSlot.COUNT * shard / shardCount);
    }

    private NodeLine claimOf(ReplicaSet shard) {
        return Objects.requireNonNull(claims.get(shard));
    }

    private static void order(KermesServer node, String subcommand) {
        node.runAll(List.of(CommandText.parse("CLUSTER " + subcommand)));
    }

    /** By id. It is empty if the node is stopped. */
    private static Map<String, NodeLine> view(KermesServer node) {
        Reply nodes = node.call("CLUSTER", "NODES");
        return nodes.isError()
                ? Map.of()
                : nodes.string().lines().map(NodeLine::of).collect(Collectors.toMap(NodeLine::id, line -> line));
    }
}
