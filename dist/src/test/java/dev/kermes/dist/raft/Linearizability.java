package dev.kermes.dist.raft;

import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Checks a history by Wing and Gong's search, with Lowe's memo: it looks for an order of the operations that the model
 * allows, and in which none comes before one that had ended when it began. A history is linearizable if that of each key
 * is.
 */
final class Linearizability {
    private record Visit(BitSet done, List<String> state) {}

    private final Model model;
    private final List<Operation> operations;
    private final Set<Visit> deadEnds = new HashSet<>();

    private Linearizability(Model model, List<Operation> operations) {
        this.model = model;
        this.operations = operations.stream()
                .sorted(Comparator.comparingLong(Operation::startNs))
                .toList();
    }

    /** By key, the operations that cannot be put in order. The key {@code tokens} is for those of all locks. */
    static Map<String, List<Operation>> violations(Collection<Operation> history) {
        Map<String, List<Operation>> found = new TreeMap<>();
        history.stream().collect(Collectors.groupingBy(Operation::key)).forEach((key, operations) -> {
            Linearizability search = new Linearizability(Model.of(key), operations);
            if (!search.canFinish(new BitSet(), List.of())) {
                found.put(key, search.operations);
            }
        });
        List<Operation> tokens = disorderedTokens(history);
        if (!tokens.isEmpty()) {
            found.put("tokens", tokens);
        }
        return found;
    }

    /** Two grants with the same token, or of which the later has the lower. */
    private static List<Operation> disorderedTokens(Collection<Operation> history) {
        List<Operation> grants = history.stream()
                .filter(operation -> operation.name().equals("acquire") && !operation.allows(Operation.NIL))
                .sorted(Comparator.comparingLong(grant -> Long.parseLong(grant.result())))
                .toList();
        Operation latest = null;
        for (int i = 0; i < grants.size(); i++) {
            Operation grant = grants.get(i);
            if (i > 0 && grant.result().equals(grants.get(i - 1).result())) {
                return List.of(grants.get(i - 1), grant);
            }
            if (latest != null && grant.endNs() < latest.startNs()) {
                return List.of(grant, latest);
            }
            latest = latest == null || grant.startNs() > latest.startNs() ? grant : latest;
        }
        return List.of();
    }

    private boolean canFinish(BitSet done, List<String> state) {
        long firstEndNs = Long.MAX_VALUE;
        for (int i = done.nextClearBit(0); i < operations.size(); i = done.nextClearBit(i + 1)) {
            if (operations.get(i).isKnown()) {
                firstEndNs = Math.min(firstEndNs, operations.get(i).endNs());
            }
        }
        if (firstEndNs == Long.MAX_VALUE) {
            return true; // Those that are left may never have run.
        }
        if (!deadEnds.add(new Visit(done, state))) {
            return false;
        }
        for (int i = done.nextClearBit(0);
                i < operations.size() && operations.get(i).startNs() <= firstEndNs;
                i = done.nextClearBit(i + 1)) {
            List<String> next = model.next(state, operations.get(i));
            BitSet more = (BitSet) done.clone();
            more.set(i);
            if (next != null && canFinish(more, next)) {
                return true;
            }
        }
        return false;
    }
}
