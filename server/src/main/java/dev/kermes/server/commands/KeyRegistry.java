package dev.kermes.server.commands;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Who is interested in each key or channel, in the order that they came. */
final class KeyRegistry<K, V> {
    /** About what the objects around one interest take, here and with the party. */
    static final int ENTRY_BYTES = 320;

    private final Map<K, Set<V>> interested = new LinkedHashMap<>();

    boolean isEmpty() {
        return interested.isEmpty();
    }

    /** Those with someone interested. */
    Set<K> keys() {
        return Collections.unmodifiableSet(interested.keySet());
    }

    Set<V> get(K key) {
        return interested.getOrDefault(key, Set.of());
    }

    /** Returns whether the interest is new. */
    boolean add(K key, V party) {
        return interested.computeIfAbsent(key, absent -> new LinkedHashSet<>(2)).add(party);
    }

    void remove(K key, V party) {
        Set<V> parties = interested.get(key);
        if (parties != null && parties.remove(party) && parties.isEmpty()) {
            interested.remove(key);
        }
    }
}
