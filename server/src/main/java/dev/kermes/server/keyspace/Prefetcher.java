package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Table;

/**
 * Pulls the slots and entries of a batch of keys into the processor's cache. One lookup waits for memory twice in a row;
 * in these loops, the waits of all keys overlap. It is only a hint: each command still does its own lookup.
 */
public final class Prefetcher {
    public static final int BATCH = 32;

    private final Keyspace keyspace;
    private final Memory memory;
    private final long[] hashes = new long[BATCH];
    private final long[] addresses = new long[BATCH];
    private int count;

    public Prefetcher(Keyspace keyspace) {
        this.keyspace = keyspace;
        memory = keyspace.memory();
    }

    public void add(Slice key) {
        hashes[count++] = memory.hash(key);
    }

    /** Fetches the keys added since the last call. */
    public void fetch(int database) {
        int keys = count;
        count = 0;
        if (keys < 2) {
            return;
        }
        Table table = keyspace.database(database).table;
        for (int i = 0; i < keys; i++) {
            addresses[i] = table.firstSlot(hashes[i]);
        }
        memory.prefetch(addresses, keys, 24);
        int found = 0;
        for (int i = 0; i < keys; i++) {
            addresses[found] = table.guess(hashes[i]);
            found += addresses[found] == 0 ? 0 : 1;
        }
        memory.prefetch(addresses, found, Header.USUAL_REACH);
    }
}
