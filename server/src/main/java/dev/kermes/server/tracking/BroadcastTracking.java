package dev.kermes.server.tracking;

import dev.kermes.protocol.Slice;
import dev.kermes.server.session.KeyRegistry;
import dev.kermes.server.session.TrackingState;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;

/** Gathers the changed keys under each prefix that a client tracks, so that one message names many. */
final class BroadcastTracking {
    /** In place of a client's id, for a key that several have changed, or the server itself. */
    static final long NOBODY = 0;

    private final KeyRegistry<Slice, TrackingState> listeners = new KeyRegistry<>();

    /** How many interests there are in prefixes of each length. A key is looked up once for each length. */
    private final NavigableMap<Integer, Integer> lengths = new TreeMap<>();

    /** By prefix, the keys with who changed them. */
    private final Map<Slice, Map<Slice, Long>> changes = new LinkedHashMap<>();

    private long bytes;

    /** About what the gathered keys take on the heap. */
    long bytes() {
        return bytes;
    }

    int prefixCount() {
        return listeners.keys().size();
    }

    void add(Slice prefix, TrackingState tracker) {
        if (listeners.add(prefix, tracker)) {
            tracker.prefixes.add(prefix);
            tracker.bytes += (long) KeyRegistry.ENTRY_BYTES + prefix.length();
            lengths.merge(prefix.length(), 1, Integer::sum);
        }
    }

    void remove(TrackingState tracker) {
        for (Slice prefix : tracker.prefixes) {
            listeners.remove(prefix, tracker);
            lengths.computeIfPresent(prefix.length(), (length, count) -> count == 1 ? null : count - 1);
        }
    }

    void onChange(Slice key, long client) {
        if (lengths.isEmpty()) {
            return;
        }
        for (int length : lengths.headMap(key.length(), true).keySet()) {
            if (!listeners.get(key.part(0, length)).isEmpty()) {
                Slice kept = key.copy();
                Map<Slice, Long> keys = changes.computeIfAbsent(kept.part(0, length), prefix -> new LinkedHashMap<>());
                bytes += keys.containsKey(kept) ? 0 : (long) KeyRegistry.ENTRY_BYTES + kept.length();
                keys.merge(kept, client, (earlier, later) -> earlier.equals(later) ? later : NOBODY);
            }
        }
    }

    void deliver(BiConsumer<TrackingState, List<Slice>> send) {
        changes.forEach((prefix, keys) -> {
            for (TrackingState tracker : listeners.get(prefix)) {
                send.accept(
                        tracker,
                        keys.entrySet().stream()
                                .filter(key -> !tracker.skipsOwnChanges || key.getValue() != tracker.session.id)
                                .map(Map.Entry::getKey)
                                .filter(tracker.session.user::mayRead)
                                .toList());
            }
        });
        clear();
    }

    void clear() {
        changes.clear();
        bytes = 0;
    }
}
