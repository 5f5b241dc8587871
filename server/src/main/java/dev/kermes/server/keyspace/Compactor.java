package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import java.util.ArrayDeque;

/**
 * Makes memory follow the data. When much of what is reserved lies unused, it has memory choose sparse pages, and walks
 * every key so that the blocks there can move out. It rests during a snapshot, which holds addresses.
 */
public final class Compactor implements Upkeep {
    /** More than the one arena that may be partly unused in any case. */
    private static final long TOLERATED_BYTES = 40 << 20;

    private static final long NOTABLE_BYTES = 8 << 20;

    private final Keyspace keyspace;
    private final Memory memory;
    private final Entry view;

    /** Keys of the current database whose values own blocks of their own. */
    private final ArrayDeque<Slice> collections = new ArrayDeque<>();

    private boolean running;
    private int number;
    private long cursor;
    private boolean tableDone;
    private long valueCursor;
    private long footprintAtStart;

    /** The waste that the last pass could do nothing about. */
    private long stubbornWaste;

    public Compactor(Keyspace keyspace) {
        this.keyspace = keyspace;
        memory = keyspace.memory();
        view = keyspace.newView();
    }

    @Override
    public void tick() {
        if (running || keyspace.snapshot() != null) {
            return;
        }
        memory.trim();
        stubbornWaste = Math.min(stubbornWaste, waste());
        if (waste() > TOLERATED_BYTES + memory.used() / 8 && waste() > stubbornWaste + NOTABLE_BYTES) {
            running = true;
            number = 0;
            footprintAtStart = footprint();
            memory.beginCompaction();
        }
    }

    @Override
    public boolean step() {
        if (!running) {
            return false;
        }
        if (number == keyspace.databaseCount() || keyspace.snapshot() != null) {
            finish();
            return false;
        }
        Database database = keyspace.database(number);
        if (!collections.isEmpty()) {
            compactCollection(database);
        } else if (tableDone) {
            tableDone = false;
            number++;
        } else {
            if (cursor == 0) {
                database.compactOwnBlocks();
            }
            cursor = database.table.compact(cursor, block -> compactEntry(database, block));
            tableDone = cursor == 0;
        }
        return true;
    }

    private long compactEntry(Database database, long block) {
        long moved = memory.relocate(block);
        if (view.point(database, moved).hasDeadline()) {
            database.deadlines.compactChunkOf(moved);
            if (moved != block) {
                database.deadlines.update(moved);
            }
        }
        if (view.encoding().isLarge()) {
            collections.addLast(view.key());
        }
        return moved;
    }

    private void compactCollection(Database database) {
        Slice key = collections.getFirst();
        long block = database.table.find(key, memory.hash(key));
        valueCursor = block == 0 ? 0 : view.point(database, block).value().compact(valueCursor);
        if (valueCursor == 0) {
            collections.removeFirst();
        }
    }

    private void finish() {
        boolean complete = number == keyspace.databaseCount();
        memory.endCompaction();
        stubbornWaste = complete && footprintAtStart - footprint() < NOTABLE_BYTES ? waste() : 0;
        running = false;
        tableDone = false;
        cursor = 0;
        valueCursor = 0;
        collections.clear();
    }

    private long waste() {
        return memory.reserved() - memory.used();
    }

    /** Falls when slabs or arenas are emptied. */
    private long footprint() {
        return memory.reserved() + memory.occupied();
    }
}
