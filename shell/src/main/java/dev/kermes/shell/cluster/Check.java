package dev.kermes.shell.cluster;

import static java.util.stream.Collectors.joining;

import dev.kermes.protocol.HashSlot;
import java.util.BitSet;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** The actions info and check, which change nothing. */
record Check(ManagedCluster cluster, Console console) {
    void printInfo() {
        long total = 0;
        for (ManagedNode node : cluster.primaries()) {
            long keys = node.keyCount();
            total += keys;
            console.say(node + " (" + node.id().substring(0, 8) + "...) -> " + keys + " keys | " + node.slotCount()
                    + " slots | " + cluster.replicasOf(node.id()).size() + " slaves.");
        }
        console.say("[OK] " + total + " keys in " + cluster.primaries().size() + " masters.");
        console.say(String.format(Locale.ROOT, "%.2f keys per slot on average.", (double) total / HashSlot.COUNT));
    }

    /** Prints the findings, and returns whether all is well. */
    boolean run(boolean listsNodes) {
        console.say(
                ">>> Performing Cluster Check (using node " + cluster.nodes().get(0) + ")");
        if (listsNodes) {
            cluster.nodes().forEach(node -> describe(node, ""));
        }
        boolean agree = cluster.disagreement() == null;
        console.say(
                agree
                        ? "[OK] All nodes agree about slots configuration."
                        : "[ERR] Nodes don't agree about configuration!");

        console.say(">>> Check for open slots...");
        for (ManagedNode node : cluster.nodes()) {
            warnOfOpen(node, "migrating", node.self().migrating());
            warnOfOpen(node, "importing", node.self().importing());
        }
        BitSet open = cluster.openSlots();
        if (!open.isEmpty()) {
            console.say("[WARNING] The following slots are open: "
                    + list(open.stream().boxed()) + ".");
        }

        console.say(">>> Check slots coverage...");
        boolean covered = cluster.uncovered().isEmpty();
        console.say(covered ? "[OK] All 16384 slots covered." : "[ERR] Not all 16384 slots are covered by nodes.");
        return agree && open.isEmpty() && covered;
    }

    /** For an action that needs a sound cluster. */
    void require(boolean listsNodes, String action) {
        if (!run(listsNodes)) {
            throw console.refuse("*** Please fix your cluster problems before " + action);
        }
    }

    /** Prints and returns the {@link ManagedCluster#sharedSlots}. */
    BitSet searchMultipleOwners() {
        console.say(">>> Check for multiple slot owners...");
        BitSet shared = new BitSet();
        cluster.sharedSlots().forEach((slot, nodes) -> {
            shared.set(slot);
            console.say("[WARNING] Slot " + slot + " has " + nodes.size() + " owners:");
            nodes.forEach(node -> console.say("    " + node));
        });
        if (shared.isEmpty()) {
            console.say("[OK] No multiple owners found.");
        }
        return shared;
    }

    void describe(ManagedNode node, String indent) {
        console.say(indent + (node.isPrimary() ? "M: " : "S: ") + node.id() + " " + node);
        console.say(indent + slotsLine(node.slots(), node.isPrimary()));
        int replicas = cluster.replicasOf(node.id()).size();
        if (!node.isPrimary()) {
            console.say(indent + "   replicates " + node.self().primaryId());
        } else if (replicas > 0) {
            console.say(indent + "   " + replicas + " additional replica(s)");
        }
    }

    static String slotsLine(BitSet slots, boolean primary) {
        return "   slots:" + Console.ranges(slots) + " (" + slots.cardinality() + " slots) "
                + (primary ? "master" : "slave");
    }

    private void warnOfOpen(ManagedNode node, String state, Map<Integer, String> slots) {
        if (!slots.isEmpty()) {
            console.say("[WARNING] Node " + node + " has slots in " + state + " state " + list(slots.keySet().stream())
                    + ".");
        }
    }

    private static String list(Stream<Integer> slots) {
        return slots.map(String::valueOf).collect(joining(","));
    }
}
