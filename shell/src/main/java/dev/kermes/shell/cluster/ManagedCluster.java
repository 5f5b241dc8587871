package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.shell.io.Failure;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * The nodes of a cluster.
 *
 * @param nodes those that answer, beginning with the one that was named
 * @param absent the rest, as the first node sees them
 */
record ManagedCluster(List<ManagedNode> nodes, List<NodeEntry> absent, NodeConnector access) {
    /** Connects to a node, and to all that it knows. */
    static ManagedCluster load(HostPort entry, NodeConnector access, Console console) {
        ManagedNode first = new ManagedNode(entry, access);
        ManagedCluster cluster = new ManagedCluster(new ArrayList<>(List.of(first)), new ArrayList<>(), access);
        for (NodeEntry member : first.members()) {
            try {
                if (!member.is("myself")) {
                    cluster.nodes.add(connect(member, access));
                }
            } catch (Failure e) {
                console.warn(e.line());
                cluster.absent.add(member);
            }
        }
        return cluster;
    }

    private static ManagedNode connect(NodeEntry member, NodeConnector access) {
        if (member.is("noaddr") || member.address().host().isEmpty()) {
            throw new Failure("Node " + member.id() + " has no address.");
        }
        ManagedNode node = new ManagedNode(member.address(), access);
        if (!node.id().equals(member.id())) {
            throw new Failure(node + " is no longer node " + member.id() + ", but " + node.id() + ".");
        }
        return node;
    }

    List<ManagedNode> primaries() {
        return nodes.stream().filter(ManagedNode::isPrimary).toList();
    }

    List<ManagedNode> replicasOf(String id) {
        return nodes.stream().filter(node -> node.self().primaryId().equals(id)).toList();
    }

    Optional<ManagedNode> find(@Nullable String id) {
        return nodes.stream().filter(node -> node.id().equalsIgnoreCase(id)).findFirst();
    }

    /** The primary with an ID that the user gave. */
    ManagedNode primary(String id) {
        return find(id).filter(ManagedNode::isPrimary)
                .orElseThrow(() -> new Failure("*** The specified node (" + id + ") is not known or not a master."));
    }

    /** The slots that no node claims. */
    BitSet uncovered() {
        BitSet slots = allSlots();
        nodes.forEach(node -> slots.andNot(node.slots()));
        return slots;
    }

    BitSet openSlots() {
        BitSet slots = new BitSet();
        nodes.forEach(node -> slots.or(node.self().openSlots()));
        return slots;
    }

    /** The slots that several primaries claim or have keys in, with those primaries. */
    Map<Integer, List<ManagedNode>> sharedSlots() {
        Map<Integer, List<ManagedNode>> owners = new TreeMap<>();
        for (ManagedNode node : primaries()) {
            long[] counts = node.keyCounts(allSlots());
            for (int slot = 0; slot < counts.length; slot++) {
                if (counts[slot] > 0 || node.slots().get(slot)) {
                    owners.computeIfAbsent(slot, unused -> new ArrayList<>()).add(node);
                }
            }
        }
        owners.values().removeIf(sharers -> sharers.size() < 2);
        return owners;
    }

    static BitSet allSlots() {
        BitSet slots = new BitSet();
        slots.set(0, HashSlot.COUNT);
        return slots;
    }

    void refresh() {
        nodes.forEach(ManagedNode::refresh);
    }

    /** Says who differs from the first node about the slots' owners, if any node does. */
    @Nullable
    String disagreement() {
        Map<String, BitSet> owners = nodes.get(0).owners();
        return nodes.stream()
                .filter(node -> !node.owners().equals(owners))
                .map(node -> node + " and " + nodes.get(0) + " differ about who owns which slots.")
                .findFirst()
                .orElse(null);
    }

    /** Waits until all nodes give each slot the same owner. */
    void awaitAgreement() {
        access.await("the nodes to agree", () -> {
            refresh();
            return disagreement();
        });
    }

    /** Waits until each node knows every other, in its true role and with its slots. */
    void awaitAcquaintance() {
        access.await("the cluster to join", () -> {
            refresh();
            for (ManagedNode node : nodes) {
                for (ManagedNode other : nodes) {
                    NodeEntry seen = node.member(other.id());
                    if (seen == null) {
                        return node + " has not met " + other + ". Nodes must reach each other's bus ports, here "
                                + node.self().busPort() + " and " + other.self().busPort() + ".";
                    } else if (seen.isPrimary() != other.isPrimary()
                            || !seen.primaryId().equals(other.self().primaryId())) {
                        return node + " has not learnt the role of " + other + ".";
                    }
                }
            }
            return disagreement();
        });
    }

    /** Waits until these nodes serve keys. */
    void awaitService(List<ManagedNode> which) {
        for (ManagedNode node : which) {
            access.await(
                    "the cluster to be up",
                    () -> node.require("CLUSTER", "INFO").string().contains("cluster_state:ok")
                            ? null
                            : node + " says that it is down.");
        }
    }
}
