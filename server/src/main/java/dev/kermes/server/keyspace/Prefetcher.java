package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Table;
import dev.kermes.server.types.Encoding;

/**
 * Pulls the slots and entries of a batch of keys into the processor's cache. One lookup waits for memory twice in a row;
 * in these loops, the waits of all keys overlap. It is only a hint: each command still does its own lookup.
 */
public final class Prefetcher {
    public static final int BATCH = 32;

    private static final byte[] NOTHING = {};

    private final Keyspace keyspace;
    private final Memory memory;
    private final long[] hashes = new long[BATCH];
    private final long[] addresses = new long[BATCH];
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
    public void add(Request request) {
        requests[count++] = request;
    }

    /** Fetches the keys added since the last call, and then the fields or members named in large collections. */
    public void fetch(int number) {
        int keys = count;
        count = 0;
        if (keys < 2) {
            return;
        }
        Database database = keyspace.database(number);
        for (int i = 0; i < keys; i++) {
            tables[i] = database.table;
            hashes[i] = hash(requests[i], 1);
        }
        int found = fetchItems(keys, Header.USUAL_REACH);
        int names = 0;
        for (int i = 0; i < found; i++) {
            Encoding encoding =
                    requests[i].count() > 2 ? Header.encoding(memory.getLong(addresses[i])) : Encoding.STRING;
            if (encoding.hasTable()) {
                // A guess reads no item, so any layout serves. A member is usually a command's last word.
                tables[names] = new Table(
                        memory,
                        Header.LAYOUT,
                        view.point(database, addresses[i]).address());
                hashes[names++] = hash(requests[i], encoding == Encoding.TABLE_HASH ? 2 : requests[i].count() - 1);
            }
        }
        fetchItems(names, 23);
        word.set(NOTHING, 0, 0);
    }

    /** Returns how many items it found, whose addresses and requests now come first. */
    private int fetchItems(int wanted, int reach) {
        for (int i = 0; i < wanted; i++) {
            addresses[i] = tables[i].firstSlot(hashes[i]);
        }
        memory.prefetch(addresses, wanted, 24);
        int found = 0;
        for (int i = 0; i < wanted; i++) {
            addresses[found] = tables[i].guess(hashes[i]);
            requests[found] = requests[i];
            found += addresses[found] == 0 ? 0 : 1;
        }
        memory.prefetch(addresses, found, reach);
        return found;
    }

    private long hash(Request request, int index) {
        return memory.hash(request.argument(index, word));
    }
}
