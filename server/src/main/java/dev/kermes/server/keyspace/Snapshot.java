package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.value.Elements;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The data of one moment, written out in steps while commands go on changing it. */
/*
 * Every entry carries one epoch bit, and outside a snapshot all have the keyspace's. Starting a snapshot flips the
 * keyspace's bit, which marks every entry as owed; new entries get the new bit. An owed entry is written out and stamped
 * exactly once: by the walk over the tables, or by the "before" hook when a command is about to change it. The walk
 * meets every entry that stays in its table, and an entry cannot leave without passing the hook, so at the end nothing
 * is owed. That is why a snapshot that nobody wants any more must still finish its walk.
 *
 * The tables are bound to their numbers at the start, so SWAPDB does not matter, and a flushed one is freed only at the end.
 *
 * A large collection is written over many steps, as the one "open" value. Its bytes must lie together in the file, so
 * whatever the hook writes meanwhile is marked as an aside. A command that would change a large owed collection can ask
 * `mustWaitFor`, which moves that collection to the front. If it cannot wait, the hook writes the rest at once.
 */
public final class Snapshot {
    /** Where the entries go. */
    public interface Output {
        /** Starts an entry, and returns what takes its elements. An aside interrupts one that is not complete yet. */
        Elements begin(int database, Entry entry, boolean aside);

        /** Ends the entry that was begun last with this {@code aside}. */
        void end(boolean aside);

        /** Whether it has taken enough for one step. */
        boolean isFull();
    }

    /** A collection with more elements is written in steps of so many. */
    private static final int STEP_ELEMENTS = 1024;

    private static final int STEP_ENTRIES = 128;

    /** An owed entry that needs a step of its own, by key: its block may be gone by the time its turn comes. */
    private record Queued(Database database, Slice key) {}

    private static final class Open {
        final Entry entry;
        final Elements to;
        long cursor;

        Open(Entry entry, Elements to) {
            this.entry = entry;
            this.to = to;
        }
    }

    private final Keyspace keyspace;
    private final Memory memory;
    private final List<Database> databases;
    private final long epoch;
    private final Entry view;
    private final ArrayDeque<Queued> queue = new ArrayDeque<>();
    private final LongConsumer collector = this::collect;
    private long[] batch = new long[2 * STEP_ENTRIES];
    private int batchSize;
    private @Nullable Output output;
    private @Nullable Open open;
    private int walking;
    private long cursor;
    private long written;
    private boolean outOfHeap;

    Snapshot(Keyspace keyspace, Database[] databases, long epoch, Output output) {
        this.keyspace = keyspace;
        this.memory = keyspace.memory();
        this.databases = List.of(databases);
        this.epoch = epoch;
        this.output = output;
        view = keyspace.newView();
    }

    /** The keys written so far. */
    public long written() {
        return written;
    }

    /** Writes nothing more. Steps must still be taken until the end, but they are quick. */
    public void abandon() {
        output = null;
        open = null;
    }

    public boolean isAbandoned() {
        return output == null;
    }

    /** Whether it has given up by itself, because the heap had no room for a copy of a key or an element. */
    public boolean ranOutOfHeap() {
        return outOfHeap;
    }

    /** Does some tens of microseconds of work. Returns false once the snapshot is complete. */
    public boolean step() {
        if (open != null) {
            advance(open);
        } else if (!queue.isEmpty()) {
            openNext();
        } else if (walking < databases.size()) {
            walk(databases.get(walking));
        } else {
            keyspace.writes.endSnapshot();
            return false;
        }
        return true;
    }

    /** Whether changing this key now would mean writing a large collection in one go. If so, its turn comes soon. */
    public boolean mustWaitFor(int number, Slice key) {
        Database database = keyspace.database(number);
        long block = database.index.find(key, keyspace.hash(key));
        if (block == 0 || output == null) {
            return false;
        }
        if (open != null && open.entry.block() == block) {
            return true;
        }
        if (!isOwed(block) || !takesSteps(view.point(database, block))) {
            return false;
        }
        Queued wanted = new Queued(database, key.copy());
        if (!queue.contains(wanted)) {
            queue.addLast(wanted);
        }
        return true;
    }

    /** The "before" hook. */
    void preserve(Entry entry) {
        if (isOwed(entry.block())) {
            writeWhole(entry);
        }
        while (open != null && open.entry.block() == entry.block()) {
            advance(open);
        }
    }

    boolean needs(Database database) {
        return databases.contains(database);
    }

    private void walk(Database database) {
        batchSize = 0;
        cursor = database.index.scan(cursor, STEP_ENTRIES, collector);
        memory.prefetch(batch, batchSize, Header.USUAL_REACH);
        for (int i = 0; i < batchSize; i++) {
            if (isOwed(batch[i])) {
                view.point(database, batch[i]);
                if (output != null && (takesSteps(view) || output.isFull())) {
                    queue.addLast(new Queued(database, view.key()));
                } else {
                    writeWhole(view);
                }
            }
        }
        if (cursor == 0) {
            walking++;
        }
    }

    private void collect(long block) {
        if (batchSize == batch.length) {
            batch = Arrays.copyOf(batch, 2 * batchSize);
        }
        batch[batchSize++] = block;
    }

    private void openNext() {
        Queued next = queue.removeFirst();
        long block = next.database().index.find(next.key(), keyspace.hash(next.key()));
        if (block != 0 && isOwed(block)) {
            Entry entry = keyspace.newView().point(next.database(), block);
            stamp(entry);
            try {
                if (output != null) {
                    open = new Open(entry, output.begin(databases.indexOf(next.database()), entry, false));
                }
            } catch (OutOfMemoryError e) {
                onOutOfHeap();
            }
        }
    }

    private void advance(Open value) {
        try {
            value.cursor = value.entry.value().export(value.cursor, STEP_ELEMENTS, value.to);
        } catch (OutOfMemoryError e) {
            onOutOfHeap();
        }
        if (value.cursor == 0 && output != null) {
            output.end(false);
            open = null;
        }
    }

    private void writeWhole(Entry entry) {
        stamp(entry);
        Output to = output;
        if (to != null) {
            boolean aside = open != null;
            try {
                entry.value().exportAll(to.begin(databases.indexOf(entry.database()), entry, aside));
                to.end(aside);
            } catch (OutOfMemoryError e) {
                onOutOfHeap();
            }
        }
    }

    /** The output has part of an entry, so it must never become the file. */
    private void onOutOfHeap() {
        outOfHeap = true;
        abandon();
    }

    private static boolean takesSteps(Entry entry) {
        return entry.encoding().isLarge() && entry.value().size() > STEP_ELEMENTS;
    }

    private boolean isOwed(long block) {
        return (memory.getLong(block) & Header.EPOCH) != epoch;
    }

    private void stamp(Entry entry) {
        memory.putLong(entry.block(), entry.word() ^ Header.EPOCH);
        written++;
    }
}
