package dev.kermes.server.tracking;

import dev.kermes.protocol.Slice;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** The clients that have read each key since it last changed, by id, with the key that was first read in front. */
final class TrackingTable {
    private static final int KEY_BYTES = 128;
    private static final int READER_BYTES = 64;

    private Map<Slice, Set<Long>> byKey = new LinkedHashMap<>();
    private long reads;
    private long keyBytes;

    int keyCount() {
        return byKey.size();
    }

    long readCount() {
        return reads;
    }

    /** About what it takes on the heap. */
    long bytes() {
        return keyBytes + reads * READER_BYTES;
    }

    void add(Slice key, long client) {
        Set<Long> clients = byKey.get(key);
        if (clients == null) {
            byKey.put(key.copy(), Set.of(client)); // Most keys have one reader, and this set is a tenth the size.
            keyBytes += (long) KEY_BYTES + key.length();
        } else if (clients.contains(client)) {
            return;
        } else {
            Set<Long> more = clients.size() == 1 ? new HashSet<>(clients) : clients;
            more.add(client);
            byKey.put(key, more);
        }
        reads++;
    }

    Set<Long> remove(Slice key) {
        Set<Long> clients = byKey.isEmpty() ? null : byKey.remove(key);
        if (clients == null) {
            return Set.of();
        }
        keyBytes -= (long) KEY_BYTES + key.length();
        reads -= clients.size();
        return clients;
    }

    Slice oldest() {
        return byKey.keySet().iterator().next();
    }

    void clear() {
        byKey = new LinkedHashMap<>();
        reads = 0;
        keyBytes = 0;
    }
}
