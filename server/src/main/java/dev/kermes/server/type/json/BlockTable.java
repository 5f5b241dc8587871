package dev.kermes.server.type.json;

import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.memory.Steps;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** The blocks of one document, which know each other only by their ids here. A change to them can be taken back. */
/*
 * The table is a header and a slot for each id from 1 on. A slot has the address of its block, or the complement of the
 * next free id. So moving, copying and freeing a document are loops over the table, whatever its shape.
 *
 * While a change can be undone, no old byte is lost: a block that is rewritten gets a new place, a word that is
 * overwritten is logged, and blocks are freed only by `commit`. A block that the change itself made needs none of that,
 * and the lowest bit of its slot says so.
 */
final class BlockTable {
    enum Mode {
        /** Changes are final. Blocks that nothing else knows yet need no more, since a failure frees them all. */
        DIRECT,
        UNDOABLE,
        /** Changes are final, only remove data, and must do without new memory. */
        SHRINKING
    }

    static final int ID_BITS = 24;
    static final int ID_MASK = (1 << ID_BITS) - 1;

    private static final int LAST_ID = 0;
    private static final int FIRST_FREE = 4;
    private static final int BLOCKS = 8;
    private static final int BYTES = 16;
    private static final int HEADER_BYTES = 24;
    private static final long NEW = 1;

    /** A block may be long, and moving it copies it. */
    private static final int STEP_BLOCKS = 256;

    // A record of the log is two words: one of these with an id or an old word, and an address.
    private static final long ALLOCATED = 0;
    private static final long REPLACED = 1;
    private static final long FREED = 2;
    private static final long WRITTEN = 3;
    private static final long[] NO_LOG = {};

    final Memory memory;

    /** The bytes read from leaves that a long name has made large, since a search last counted them. */
    long longNameBytes;

    private long table;
    private int lastId;
    private int firstFree;
    private int blocks;
    private long bytes;
    private Mode mode = Mode.DIRECT;
    private long[] log = NO_LOG;
    private int logged;

    /** The address is 0 while there are no blocks. */
    BlockTable(Memory memory, long table) {
        this.memory = memory;
        this.table = table;
        if (table != 0) {
            lastId = memory.getInt(table + LAST_ID);
            firstFree = memory.getInt(table + FIRST_FREE);
            blocks = memory.getInt(table + BLOCKS);
            bytes = memory.getLong(table + BYTES);
        }
    }

    static CommandException tooLarge() {
        return new CommandException("ERR the document would be too large");
    }

    long table() {
        return table;
    }

    long footprint() {
        return table == 0 ? 0 : bytes + memory.capacity(table);
    }

    /** The bytes of the blocks, without the table. */
    long bytes() {
        return bytes;
    }

    /** Whether free slots take so much that the document should be built anew. */
    boolean isSparse() {
        return (long) (lastId - blocks) * Long.BYTES > bytes / 8 + 64;
    }

    Mode mode() {
        return mode;
    }

    void setMode(Mode mode) {
        this.mode = mode;
    }

    long address(int id) {
        return memory.getLong(slot(id)) & ~NEW;
    }

    int allocate(long size) {
        if (firstFree == 0) {
            if (lastId == ID_MASK) {
                throw tooLarge();
            }
            long needed = tableBytes(lastId + 1);
            if (table == 0) {
                table = memory.allocate(needed);
            } else if (needed > memory.capacity(table)) {
                table = memory.resize(table, tableBytes(lastId), needed);
            }
        }
        makeRoomInLog();
        long block = counted(memory.allocate(size));
        int id = firstFree != 0 ? firstFree : ++lastId;
        firstFree = firstFree != 0 ? (int) ~memory.getLong(slot(id)) : 0;
        blocks++;
        memory.putLong(slot(id), mode == Mode.UNDOABLE ? block | NEW : block);
        log(ALLOCATED, id, 0);
        return id;
    }

    /** Returns where to write all the bytes of a block anew. */
    long rewrite(int id, int size) {
        long old = address(id);
        if (isProtected(id)) {
            makeRoomInLog();
            memory.putLong(slot(id), counted(memory.allocate(size)) | NEW);
            log(REPLACED, id, old);
            return address(id);
        }
        int spare = memory.capacity(old) - size;
        long block = spare < 0 ? memory.allocate(size) : spare >= Long.BYTES + size / 16 ? memory.tryAllocate(size) : 0;
        if (block == 0) {
            return old;
        }
        memory.putLong(slot(id), counted(block) | (memory.getLong(slot(id)) & NEW));
        freeBlock(old);
        return block;
    }

    void putInt(int id, long offset, int value) {
        long address = address(id) + offset;
        if (isProtected(id)) {
            makeRoomInLog();
            log(WRITTEN, memory.getInt(address), address);
        }
        memory.putInt(address, value);
    }

    void free(int id) {
        if (mode == Mode.UNDOABLE) {
            makeRoomInLog();
            log(FREED, id, 0);
        } else {
            freeNow(id);
        }
    }

    /** Makes the changes final. It never fails, and may move the table. */
    void commit() {
        for (int i = 0; i < logged; i += 2) {
            long kind = log[i] >>> Integer.SIZE;
            int id = (int) log[i];
            if (kind == FREED) {
                freeNow(id);
            } else if (kind != WRITTEN) {
                memory.putLong(slot(id), address(id));
            }
            if (kind == REPLACED) {
                freeBlock(log[i + 1]);
            }
        }
        settle();
    }

    /** Takes back the changes that can be. It never fails, and may move the table. */
    void undo() {
        for (int i = logged - 2; i >= 0; i -= 2) {
            long kind = log[i] >>> Integer.SIZE;
            int low = (int) log[i];
            if (kind == ALLOCATED) {
                freeNow(low);
            } else if (kind == REPLACED) {
                freeBlock(address(low));
                memory.putLong(slot(low), log[i + 1]);
            } else if (kind == WRITTEN) {
                memory.putInt(log[i + 1], low);
            }
        }
        settle();
    }

    /** Frees everything at once. */
    void discard() {
        commit();
        if (table != 0) {
            Steps.finish(this::release);
            table = 0;
            lastId = 0;
            firstFree = 0;
            blocks = 0;
            bytes = 0;
        }
    }

    /** One step of freeing everything. */
    long release(long cursor) {
        long next = forSomeIds(cursor, id -> memory.free(address(id)));
        if (next == 0) {
            memory.free(table);
        }
        return next;
    }

    /** One step of letting memory move everything, the table included. */
    long compact(long cursor) {
        table = memory.relocate(table);
        return forSomeIds(cursor, id -> memory.putLong(slot(id), memory.relocate(address(id))));
    }

    BlockTable copy() {
        BlockTable copy = new BlockTable(memory, table == 0 ? 0 : memory.duplicate(table));
        int id = 1;
        try {
            for (; id <= lastId; id++) {
                if (isUsed(id)) {
                    memory.putLong(copy.slot(id), memory.duplicate(address(id)));
                }
            }
        } catch (OutOfSpace e) {
            copy.lastId = id - 1;
            Steps.finish(copy::release);
            throw e;
        }
        return copy;
    }

    private long forSomeIds(long cursor, IntConsumer action) {
        long last = Math.min(cursor + STEP_BLOCKS, lastId);
        for (long id = cursor + 1; id <= last; id++) {
            if (isUsed((int) id)) {
                action.accept((int) id);
            }
        }
        return last == lastId ? 0 : last;
    }

    private void settle() {
        logged = 0;
        if (table != 0 && blocks == 0) {
            memory.free(table);
            table = 0;
            lastId = 0;
            firstFree = 0;
        } else if (table != 0) {
            table = memory.resize(table, tableBytes(lastId), tableBytes(lastId));
            memory.putInt(table + LAST_ID, lastId);
            memory.putInt(table + FIRST_FREE, firstFree);
            memory.putInt(table + BLOCKS, blocks);
            memory.putLong(table + BYTES, bytes);
        }
    }

    private void freeNow(int id) {
        freeBlock(address(id));
        blocks--;
        if (id == lastId) {
            lastId--;
        } else {
            memory.putLong(slot(id), ~(long) firstFree);
            firstFree = id;
        }
    }

    private long counted(long block) {
        bytes += memory.capacity(block);
        return block;
    }

    private void freeBlock(long block) {
        bytes -= memory.capacity(block);
        memory.free(block);
    }

    private boolean isUsed(int id) {
        return memory.getLong(slot(id)) > 0;
    }

    private boolean isProtected(int id) {
        return mode == Mode.UNDOABLE && (memory.getLong(slot(id)) & NEW) == 0;
    }

    /** It comes before the change, since the heap can run out too. */
    private void makeRoomInLog() {
        if (mode == Mode.UNDOABLE && logged == log.length) {
            log = Arrays.copyOf(log, Math.max(2 * logged, 8));
        }
    }

    private void log(long kind, int low, long address) {
        if (mode == Mode.UNDOABLE) {
            log[logged++] = kind << Integer.SIZE | Integer.toUnsignedLong(low);
            log[logged++] = address;
        }
    }

    private long slot(int id) {
        return table + tableBytes(id - 1);
    }

    private static int tableBytes(int ids) {
        return HEADER_BYTES + ids * Long.BYTES;
    }
}
