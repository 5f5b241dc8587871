package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Table;
import dev.kermes.server.types.ValueType;

/**
 * Pulls the slots and entries of a batch of keys into the processor's cache. One lookup waits for memory twice in a row;
 * in these loops, the waits of all keys overlap. It is only a hint: each command still does its own lookup.
 */
public final class Prefetcher {
    public static final int BATCH = 32;

    static final int SLOT_REACH = 24;
    private static final int MEMBER_REACH = 23;
    private static final byte[] NOTHING = {};

    private final Keyspace keyspace;
    private final Memory memory;
    private final long[] hashes = new long[BATCH];
    private final long[] addresses = new long[BATCH];
    private final long[] items = new long[BATCH];
    private final int[] keyOfRequest = new int[BATCH];
    private final int[] databases = new int[BATCH];
    private final Request[] requests = new Request[BATCH];
    private final Table[] tables = new Table[BATCH];
    private final Slice word = new Slice();
    private final Entry view;
    private int count;

    public Prefetcher(Keyspace keyspace) {
        this.keyspace = keyspace;
        memory = keyspace.memory();
        view = keyspace.newView();
    }

    /** Takes a request whose first argument is a key. */
    public void add(int database, Request request) {
        databases[count] = database;
        requests[count++] = request;
    }

    /** Fetches the keys added since the last call, and then the fields or members named in large collections. */
    public void fetch() {
        int keys = count;
        count = 0;
        if (keys < 2) {
            return;
        }
        int distinct = 0;
        for (int i = 0; i < keys; i++) {
            hashes[distinct] = keyspace.hash(requests[i].argument(1, word));
            requests[i].setNote(hashes[distinct]);
            tables[distinct] = keyspace.database(databases[i]).index.part(hashes[distinct]);
            // Pipelines often work on one key many times in a row.
            distinct += distinct > 0 && hashes[distinct] == hashes[distinct - 1] ? 0 : 1;
            keyOfRequest[i] = distinct - 1;
        }
        fetchItems(distinct, Header.USUAL_REACH);
        fetchItems(findMembers(keys), MEMBER_REACH);
        word.set(NOTHING, 0, 0);
    }

    /** Lines up the tables and hashes of the members that the requests name, and returns how many. */
    private int findMembers(int keys) {
        int names = 0;
        int viewed = -1;
        Table table = null;
        for (int i = 0; i < keys; i++) {
            if (requests[i].count() > 2 && keyOfRequest[i] != viewed) {
                viewed = keyOfRequest[i];
                boolean hasTable = items[viewed] != 0
                        && Header.encoding(memory.getLong(items[viewed])).hasTable();
                // A guess reads no item, so any layout serves.
                table = hasTable
                        ? new Table(
                                memory,
                                Header.LAYOUT,
                                view.point(keyspace.database(databases[i]), items[viewed])
                                        .address())
                        : null;
            }
            if (requests[i].count() > 2 && table != null) {
                tables[names] = table;
                // A field follows its key, and a member is usually the last word.
                hashes[names++] = hash(requests[i], view.type() == ValueType.HASH ? 2 : requests[i].count() - 1);
            }
        }
        return names;
    }

    private void fetchItems(int wanted, int reach) {
        for (int i = 0; i < wanted; i++) {
            addresses[i] = tables[i].firstSlot(hashes[i]);
        }
        memory.prefetch(addresses, wanted, SLOT_REACH);
        int found = 0;
        for (int i = 0; i < wanted; i++) {
            items[i] = tables[i].guess(hashes[i]);
            addresses[found] = items[i];
            found += items[i] == 0 ? 0 : 1;
        }
        memory.prefetch(addresses, found, reach);
    }

    private long hash(Request request, int index) {
        return memory.hash(request.argument(index, word));
    }
}
