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
 * @param newOwner the node that has it in the end, which is another if the slot is half moved
 * @param strays the other nodes that have keys of it, or could get some because they claim it too
 */
record SlotRepair(int slot, ManagedNode owner, ManagedNode newOwner, List<ManagedNode> strays) {
    static List<SlotRepair> plan(ManagedCluster cluster, BitSet troubled) {
        List<ManagedNode> primaries = cluster.primaries();
        Map<ManagedNode, long[]> counts = new HashMap<>();
        primaries.forEach(node -> counts.put(node, node.keyCounts(troubled)));
        Spare spare = new Spare(primaries);
        List<SlotRepair> repairs = new ArrayList<>();
        for (int slot : troubled.stream().toArray()) {
            Map<ManagedNode, Long> keys = new HashMap<>();
            counts.forEach((node, each) -> keys.put(node, each[repairs.size()]));
            repairs.add(of(slot, primaries, node -> keys.getOrDefault(node, 0L), spare));
        }
        return repairs;
    }

    /** Whether the owner would lose its last slot, and so turn into a replica, while it has keys of another repair. */
    boolean endangers(Collection<SlotRepair> others) {
        return !owner.equals(newOwner)
                && owner.slotCount() == 1
                && others.stream().anyMatch(other -> other.newOwner.equals(owner) || other.strays.contains(owner));
    }

    private static SlotRepair of(int slot, List<ManagedNode> primaries, ToLongFunction<ManagedNode> keys, Spare spare) {
        Comparator<ManagedNode> byKeys = Comparator.comparingLong(keys);
        List<ManagedNode> claimants =
                primaries.stream().filter(node -> node.slots().get(slot)).toList();
        List<ManagedNode> involved = primaries.stream()
                .filter(node ->
                        keys.applyAsLong(node) > 0 || node.self().importing().containsKey(slot))
                .toList();
        ManagedNode owner = claimants.stream()
                .max(Comparator.comparing((ManagedNode node) -> !isMigrating(node, slot))
                        .thenComparingLong(node -> node.self().epoch())
                        .thenComparing(byKeys))
                .or(() -> involved.stream().max(byKeys))
                .orElseGet(spare::next);
        // Once clients have been sent on for some keys, the way back would hide those for a while. The way on does not.
        String destination = owner.slots().get(slot) ? owner.self().migrating().get(slot) : null;
        Optional<ManagedNode> newOwner = involved.stream()
                .filter(node -> destination != null && !claimants.contains(node))
                .max(Comparator.comparing((ManagedNode node) -> node.id().equals(destination))
                        .thenComparing(byKeys));
        List<ManagedNode> strays = primaries.stream()
                .filter(node -> !node.equals(owner) && !node.equals(newOwner.orElse(owner)))
                .filter(node -> keys.applyAsLong(node) > 0 || (claimants.contains(node) && !isMigrating(node, slot)))
                .toList();
        return new SlotRepair(slot, owner, newOwner.orElse(owner), strays);
    }

    private static boolean isMigrating(ManagedNode node, int slot) {
        return node.self().migrating().containsKey(slot);
    }

    /** Hands out slots that nobody has a tie to, in runs, so that the primaries in use get equal shares. */
    private static final class Spare {
        private final List<ManagedNode> takers;
        private int at;
        private int given;

        Spare(List<ManagedNode> primaries) {
            List<ManagedNode> inUse =
                    primaries.stream().filter(node -> node.slotCount() > 0).toList();
            takers = inUse.isEmpty() ? primaries : inUse;
        }

        ManagedNode next() {
            while (at < takers.size() - 1 && (takers.get(at).slotCount() + given) * takers.size() >= HashSlot.COUNT) {
                at++;
                given = 0;
            }
            given++;
            return takers.get(at);
        }
    }
}
