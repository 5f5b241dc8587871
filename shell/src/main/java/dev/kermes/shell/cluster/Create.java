package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.shell.io.Failure;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/** The action create. */
final class Create {
    private static final int MIN_PRIMARIES = 3;

    private final NodeConnector access;
    private final Console console;
    private final ManagedCluster cluster;
    private final List<Shard> shards = new ArrayList<>();

    private record Shard(ManagedNode primary, List<ManagedNode> replicas, BitSet slots) {}

    Create(NodeConnector access, Console console) {
        this.access = access;
        this.console = console;
        this.cluster = new ManagedCluster(new ArrayList<>(), List.of(), access);
    }

    int run(List<HostPort> addresses, long replicas) {
        int primaries = (int) (addresses.size() / (replicas + 1));
        if (primaries < MIN_PRIMARIES) {
            console.say("*** ERROR: Invalid configuration for cluster creation.");
            console.say("*** A cluster requires at least " + MIN_PRIMARIES + " master nodes.");
            console.say("*** This is not possible with " + addresses.size() + " nodes and " + replicas
                    + " replicas per node.");
            throw console.refuse("*** At least " + MIN_PRIMARIES * (replicas + 1) + " nodes are required.");
        }
        for (HostPort address : addresses) {
            ManagedNode node = emptyNode(address, access, console);
            cluster.find(node.id()).ifPresent(twin -> {
                throw new Failure(twin + " and " + node + " are the same node, " + node.id() + ".");
            });
            cluster.nodes().add(node);
        }
        plan(primaries);
        if (!console.confirm("Can I set the above configuration? (type 'yes' to accept): ")) {
            return 0;
        }
        join();
        return new Check(cluster, console).run(true) ? 0 : 1;
    }

    /** Connects to a node that is about to join a cluster. */
    static ManagedNode emptyNode(HostPort address, NodeConnector access, Console console) {
        ManagedNode node = new ManagedNode(address, access);
        if (node.members().size() > 1 || node.slotCount() > 0 || node.keyCount() > 0) {
            throw console.refuse("[ERR] Node " + node + " is not empty. Either the node already knows other nodes"
                    + " (check with CLUSTER NODES), has slots or contains some key in database 0.");
        }
        return node;
    }

    private void plan(int primaries) {
        List<ManagedNode> nodes = cluster.nodes();
        console.say(">>> Performing hash slots allocation on " + nodes.size() + " nodes...");
        List<String> hosts =
                nodes.stream().map(node -> access.ip(node.address())).toList();
        boolean crowded = false;
        int first = 0;
        for (List<Integer> places : ReplicaPlacement.of(hosts, primaries)) {
            int end = (int) Math.round((shards.size() + 1.0) * HashSlot.COUNT / primaries);
            console.say("Master[" + shards.size() + "] -> Slots " + first + " - " + (end - 1));
            BitSet slots = new BitSet();
            slots.set(first, end);
            first = end;
            shards.add(new Shard(
                    nodes.get(places.get(0)),
                    places.stream().skip(1).map(nodes::get).toList(),
                    slots));
            crowded |= places.stream().skip(1).map(hosts::get).anyMatch(hosts.get(places.get(0))::equals);
        }
        shards.forEach(shard ->
                shard.replicas.forEach(replica -> console.say("Adding replica " + replica + " to " + shard.primary)));
        if (crowded) {
            console.say("[WARNING] Some slaves are in the same host as their master");
        }
        for (Shard shard : shards) {
            console.say("M: " + shard.primary.id() + " " + shard.primary);
            console.say(Check.slotsLine(shard.slots, true));
            for (ManagedNode replica : shard.replicas) {
                console.say("S: " + replica.id() + " " + replica);
                console.say("   replicates " + shard.primary.id());
            }
        }
    }

    private void join() {
        shards.forEach(shard -> shard.primary.changeSlots("ADDSLOTS", shard.slots));
        console.say(">>> Nodes configuration updated");
        console.say(">>> Assign a different config epoch to each node");
        List<ManagedNode> nodes = cluster.nodes();
        for (int i = 0; i < nodes.size(); i++) {
            // A node that was in a cluster before refuses. The nodes settle equal epochs themselves, only more slowly.
            nodes.get(i).call("CLUSTER", "SET-CONFIG-EPOCH", i + 1);
        }
        console.say(">>> Sending CLUSTER MEET messages to join the cluster");
        nodes.stream().skip(1).forEach(node -> node.meet(nodes.get(0), access));
        console.say("Waiting for the cluster to join");
        cluster.awaitAcquaintance();
        shards.forEach(shard ->
                shard.replicas.forEach(replica -> replica.require("CLUSTER", "REPLICATE", shard.primary.id())));
        cluster.awaitService(nodes);
        cluster.awaitAcquaintance();
    }
}
