package dev.kermes.shell.pipe;

import dev.kermes.protocol.Slice;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Decides which requests can be on their way together, so that no redirect puts a key's commands out of order.
 *
 * <p>A slot's keys leave a node and do not come back. So once a node turns a request away, it also turns away each later
 * one that has all the same keys, and they can be sent again in their order. That does not hold for a later request with
 * only some of those keys, which may not have left; nor at the node that the keys are coming to, where a request with
 * several keys can fail just before its last key arrives. Such a later request must wait for the next window.
 *
 * @param <N> a node
 */
final class SendWindow<N> {
    private final Map<Integer, N> nodes = new HashMap<>();

    /** For each key of a request with several, the keys that a later request must have. If none, no later request may. */
    private final Map<Slice, Set<Slice>> companions = new HashMap<>();

    /** Takes in a request if it can go. It {@code asks} if it is sent to a node that is taking its slot. */
    boolean admit(PipeRequest request, N node, boolean asks) {
        if (request.slot() == PipeRequest.NO_SLOT) {
            return true;
        }
        N earlier = nodes.putIfAbsent(request.slot(), node);
        if (earlier != null && !earlier.equals(node)) {
            return false;
        } else if (companions.isEmpty() && request.keys().size() == 1) {
            return true;
        }
        Set<Slice> keys = new HashSet<>(request.keys());
        Set<Slice> checked = null;
        for (Slice key : keys) {
            Set<Slice> needed = companions.get(key);
            if (needed != null && !needed.equals(checked) && (needed.isEmpty() || !keys.containsAll(needed))) {
                return false;
            }
            checked = needed;
        }
        if (keys.size() > 1) {
            keys.forEach(key -> companions.put(key, asks ? Set.of() : keys));
        }
        return true;
    }
}
