package dev.kermes.shell.cluster;

import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.format.RecordWriter;
import java.util.List;

/** The actions info and check, in JSON or CSV. */
record CheckRecords(ManagedCluster cluster, RecordWriter records) {
    void printInfo() {
        RecordTable primaries = new RecordTable("node", "id", "keys", "slots", "replicas");
        long total = 0;
        for (ManagedNode node : cluster.primaries()) {
            long keys = node.keyCount();
            total += keys;
            primaries.add(
                    node.toString(),
                    node.id(),
                    keys,
                    node.slotCount(),
                    cluster.replicasOf(node.id()).size());
        }
        records.print(
                new RecordTable("keys", "primaries", "unreachable").add(total, primaries, unreachable()), primaries);
    }

    /** Prints the findings, and returns whether all is well. */
    boolean run(boolean searchesOwners) {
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

    private List<String> unreachable() {
        return cluster.absent().stream()
                .map(member -> member.address().toString())
                .toList();
    }
}
