package dev.kermes.server.session;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** Who is interested in each key or channel, in the order that they came. */
public final class KeyRegistry<K, V> {
    /** About what the objects around one interest take, here and with the party. */
    public static final int ENTRY_BYTES = 320;

    private final Map<K, Set<V>> interested = new LinkedHashMap<>();

    public boolean isEmpty() {
        return interested.isEmpty();
    }

    /** Those with someone interested. */
    public Set<K> keys() {
        return Collections.unmodifiableSet(interested.keySet());
    }

    public Set<V> get(K key) {
        return interested.getOrDefault(key, Set.of());
    }

    /** Returns whether the interest is new. */
    public boolean add(K key, V party) {
        return interested.computeIfAbsent(key, absent -> new LinkedHashSet<>(2)).add(party);
    }

    public void remove(K key, V party) {
        Set<V> parties = interested.get(key);
        if (parties != null && parties.remove(party) && parties.isEmpty()) {
            interested.remove(key);
        }
    }
}
