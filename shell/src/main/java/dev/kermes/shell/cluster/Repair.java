package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.ToLongFunction;

/**
 * What {@link Fix} is to do with one slot.
 *
 * @param owner the node that has it for now
 * @param heir the node that has it in the end, which is another if the slot is half moved
 * @param strays the other nodes that have keys of it, or could get some because they claim it too
 */
record Repair(int slot, Node owner, Node heir, List<Node> strays) {
    static List<Repair> plan(Cluster cluster, BitSet troubled) {
        List<Node> primaries = cluster.primaries();
        Map<Node, long[]> counts = new HashMap<>();
        primaries.forEach(node -> counts.put(node, node.keyCounts(troubled)));
        Spare spare = new Spare(primaries);
        List<Repair> repairs = new ArrayList<>();
        for (int slot : troubled.stream().toArray()) {
            Map<Node, Long> keys = new HashMap<>();
            counts.forEach((node, each) -> keys.put(node, each[repairs.size()]));
            repairs.add(of(slot, primaries, node -> keys.getOrDefault(node, 0L), spare));
        }
        return repairs;
    }

    /** Whether the owner would lose its last slot, and so turn into a replica, while it has keys of another repair. */
    boolean endangers(Collection<Repair> others) {
        return !owner.equals(heir)
                && owner.slotCount() == 1
                && others.stream().anyMatch(other -> other.heir.equals(owner) || other.strays.contains(owner));
    }

    private static Repair of(int slot, List<Node> primaries, ToLongFunction<Node> keys, Spare spare) {
        Comparator<Node> byKeys = Comparator.comparingLong(keys);
        List<Node> claimants =
                primaries.stream().filter(node -> node.slots().get(slot)).toList();
        List<Node> involved = primaries.stream()
                .filter(node ->
                        keys.applyAsLong(node) > 0 || node.self().importing().containsKey(slot))
                .toList();
        Node owner = claimants.stream()
                .max(Comparator.comparing((Node node) -> !isMigrating(node, slot))
                        .thenComparingLong(node -> node.self().epoch())
                        .thenComparing(byKeys))
                .or(() -> involved.stream().max(byKeys))
                .orElseGet(spare::next);
        // Once clients have been sent on for some keys, the way back would hide those for a while. The way on does not.
        String destination = owner.slots().get(slot) ? owner.self().migrating().get(slot) : null;
        Optional<Node> heir = involved.stream()
                .filter(node -> destination != null && !claimants.contains(node))
                .max(Comparator.comparing((Node node) -> node.id().equals(destination))
                        .thenComparing(byKeys));
        List<Node> strays = primaries.stream()
                .filter(node -> !node.equals(owner) && !node.equals(heir.orElse(owner)))
                .filter(node -> keys.applyAsLong(node) > 0 || (claimants.contains(node) && !isMigrating(node, slot)))
                .toList();
        return new Repair(slot, owner, heir.orElse(owner), strays);
    }

    private static boolean isMigrating(Node node, int slot) {
        return node.self().migrating().containsKey(slot);
    }

    /** Hands out slots that nobody has a tie to, in runs, so that the primaries in use get equal shares. */
    private static final class Spare {
        private final List<Node> takers;
        private int at;
        private int given;

        Spare(List<Node> primaries) {
            List<Node> inUse =
                    primaries.stream().filter(node -> node.slotCount() > 0).toList();
            takers = inUse.isEmpty() ? primaries : inUse;
        }

        Node next() {
            while (at < takers.size() - 1 && (takers.get(at).slotCount() + given) * takers.size() >= HashSlot.COUNT) {
                at++;
                given = 0;
            }
            given++;
            return takers.get(at);
        }
    }
}
