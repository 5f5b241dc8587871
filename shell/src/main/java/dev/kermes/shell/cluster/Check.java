package dev.kermes.shell.cluster;

import static java.util.stream.Collectors.joining;

import dev.kermes.protocol.HashSlot;
import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.format.RecordWriter;
import java.util.BitSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The actions info and check, which change nothing. */
record Check(ManagedCluster cluster, Console console) {
    /** Prints records if there is a writer for them, and else text. */
    void printInfo(@Nullable RecordWriter records) {
        RecordTable rows = new RecordTable("node", "id", "keys", "slots", "replicas");
        long total = 0;
        for (ManagedNode node : cluster.primaries()) {
            long keys = node.keyCount();
            int replicas = cluster.replicasOf(node.id()).size();
            total += keys;
            rows.add(node.toString(), node.id(), keys, node.slotCount(), replicas);
            if (records == null) {
                console.say(node + " (" + node.id().substring(0, 8) + "...) -> " + keys + " keys | " + node.slotCount()
                        + " slots | " + replicas + " slaves.");
            }
        }
        if (records != null) {
            records.print(new RecordTable("keys", "primaries", "unreachable").add(total, rows, unreachable()), rows);
            return;
        }
        console.say("[OK] " + total + " keys in " + cluster.primaries().size() + " masters.");
        console.say(String.format(Locale.ROOT, "%.2f keys per slot on average.", (double) total / HashSlot.COUNT));
    }

    /** The action check, as a record or as text. Returns whether all is well. */
    boolean report(@Nullable RecordWriter records, boolean searchesOwners) {
        if (records == null) {
            printInfo(null);
            boolean sound = run(true);
            return (!searchesOwners || searchMultipleOwners().isEmpty()) && sound;
        }
        boolean agree = cluster.disagreement() == null;
        List<Integer> open = cluster.openSlots().stream().boxed().toList();
        List<Integer> uncovered = cluster.uncovered().stream().boxed().toList();
        List<Integer> shared =
                searchesOwners ? List.copyOf(cluster.sharedSlots().keySet()) : null;
        boolean sound = agree && open.isEmpty() && uncovered.isEmpty() && (shared == null || shared.isEmpty());
        records.print(
                new RecordTable("ok", "nodes_agree", "open_slots", "uncovered_slots", "shared_slots", "unreachable")
                        .add(sound, agree, open, uncovered, shared, unreachable()));
        return sound;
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

    private List<String> unreachable() {
        return cluster.absent().stream()
                .map(member -> member.address().toString())
                .toList();
    }

    private static String list(Stream<Integer> slots) {
        return slots.map(String::valueOf).collect(joining(","));
    }
}
