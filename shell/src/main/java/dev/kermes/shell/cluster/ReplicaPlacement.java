package dev.kermes.shell.cluster;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Chooses the roles in a new cluster, so that the loss of one host takes as few copies of a slot as it can. */
final class ReplicaPlacement {
    /** Sharing a host with the primary is worse than with any number of its other replicas. */
    private static final int WITH_PRIMARY = 1_000_000;

    /** For each primary, its own index and then those of its replicas. */
    private final List<List<Integer>> shards = new ArrayList<>();

    private final List<String> hosts;

    private ReplicaPlacement(List<String> hosts) {
        this.hosts = hosts;
    }

    /** Takes the host of each node. Returns for each primary its own index, followed by those of its replicas. */
    static List<List<Integer>> of(List<String> hosts, int primaries) {
        ReplicaPlacement placement = new ReplicaPlacement(hosts);
        for (int node : placement.inTurnsOfHosts()) {
            if (placement.shards.size() < primaries) {
                placement.shards.add(new ArrayList<>(List.of(node)));
            } else {
                placement.addReplica(node);
            }
        }
        for (boolean better = true; better; ) {
            better = false;
            for (List<Integer> one : placement.shards) {
                for (List<Integer> other : placement.shards) {
                    better |= placement.swapReplicas(one, other);
                }
            }
        }
        return placement.shards;
    }

    private List<Integer> inTurnsOfHosts() {
        Map<String, Deque<Integer>> byHost = new LinkedHashMap<>();
        IntStream.range(0, hosts.size())
                .forEach(node -> byHost.computeIfAbsent(hosts.get(node), unused -> new ArrayDeque<>())
                        .add(node));
        List<Integer> order = new ArrayList<>();
        while (!byHost.isEmpty()) {
            byHost.values().forEach(nodes -> order.add(nodes.remove()));
            byHost.values().removeIf(Deque::isEmpty);
        }
        return order;
    }

    private void addReplica(int node) {
        shards.stream()
                .min(Comparator.<List<Integer>>comparingInt(List::size)
                        .thenComparing(shard -> hosts.get(shard.get(0)).equals(hosts.get(node))))
                .orElseThrow()
                .add(node);
    }

    /** Makes one exchange of replicas that lowers the cost, if there is one. */
    private boolean swapReplicas(List<Integer> one, List<Integer> other) {
        long before = cost(one) + cost(other);
        for (int i = 1; i < one.size() && before > 0; i++) {
            for (int j = 1; j < other.size(); j++) {
                one.set(i, other.set(j, one.get(i)));
                if (cost(one) + cost(other) < before) {
                    return true;
                }
                one.set(i, other.set(j, one.get(i)));
            }
        }
        return false;
    }

    private long cost(List<Integer> shard) {
        long cost = 0;
        for (int i = 0; i < shard.size(); i++) {
            for (int j = i + 1; j < shard.size(); j++) {
                if (hosts.get(shard.get(i)).equals(hosts.get(shard.get(j)))) {
                    cost += i == 0 ? WITH_PRIMARY : 1;
                }
            }
        }
        return cost;
    }
}
