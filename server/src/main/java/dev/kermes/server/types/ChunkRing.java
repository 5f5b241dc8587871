package dev.kermes.server.types;

import dev.kermes.server.memory.Memory;

/**
 * The blocks of a chain's chunks, in order: a ring of slots, each a block's address and the length in use. Chunks are
 * named by number and not linked, so a walk can resume at a number however the list has changed or moved.
 */
final class ChunkRing {
    static final int HEADER_BYTES = 20;

    private static final int CAPACITY = 8;
    private static final int HEAD = 12;
    private static final int COUNT = 16;

    private static final int SLOT_BYTES = 12;
    private static final int SLOT_LENGTH = 8;
    private static final int LEAST_CAPACITY = 4;

    /** A chunk's block. It is good until slots are added, removed or moved. */
    private final class Slot extends Cell {
        private final long slot;

        Slot(long slot) {
            super(memory, limits);
            this.slot = slot;
        }

        @Override
        public long address() {
            return memory.getLong(slot);
        }

        @Override
        public int length() {
            return memory.getInt(slot + SLOT_LENGTH);
        }

        @Override
        public void resize(int length) {
            memory.putLong(slot, memory.resize(address(), Math.min(length, length()), length));
            memory.putInt(slot + SLOT_LENGTH, length);
        }

        @Override
        public Encoding encoding() {
            return Encoding.PACKED_LIST;
        }

        @Override
        public void setEncoding(Encoding encoding) {
            throw new UnsupportedOperationException();
        }
    }

    private final Memory memory;
    private final Limits limits;
    private final long header;

    /** The header is the start of the cell. */
    ChunkRing(Cell cell) {
        memory = cell.memory();
        limits = cell.limits();
        header = cell.address();
    }

    /**
     * Moves a cell's bytes to the only chunk of a new ring, whose header starts the cell's new {@code cellBytes}. If it
     * fails, nothing changed.
     */
    static ChunkRing wrap(Cell cell, int cellBytes) {
        Memory memory = cell.memory();
        int length = cell.length();
        long slots = memory.allocate((long) LEAST_CAPACITY * SLOT_BYTES);
        long block = 0;
        try {
            block = memory.allocate(Math.max(length, 1));
            memory.copy(cell.address(), block, length);
            cell.resize(cellBytes);
        } catch (RuntimeException e) {
            memory.free(slots);
            if (block != 0) {
                memory.free(block);
            }
            throw e;
        }
        ChunkRing ring = new ChunkRing(cell);
        ring.adopt(slots, LEAST_CAPACITY);
        memory.putInt(ring.header + COUNT, 1);
        memory.putLong(slots, block);
        memory.putInt(slots + SLOT_LENGTH, length);
        return ring;
    }

    /** The reverse of {@link #wrap}, for a ring of one chunk in this cell. If it fails, nothing changed. */
    void unwrap(Cell cell) {
        long slots = memory.getLong(header);
        long block = memory.getLong(slot(0));
        int length = memory.getInt(slot(0) + SLOT_LENGTH);
        cell.resize(length);
        memory.copy(block, cell.address(), length);
        memory.free(block);
        memory.free(slots);
    }

    int count() {
        return memory.getInt(header + COUNT);
    }

    Chunk get(int number) {
        return new Chunk(new Slot(slot(number)));
    }

    /** Adds an empty chunk, which takes so many bytes of elements without fail. */
    Chunk add(int number, int bytes) {
        int count = count();
        if (count == capacity()) {
            moveTo(memory.allocate(2L * count * SLOT_BYTES), 2 * count);
        }
        long block = memory.allocate((long) Chunk.HEADER_BYTES + bytes);
        if (number < count - number) {
            turn(-1);
            for (int i = 0; i < number; i++) {
                move(i + 1, i);
            }
        } else {
            for (int i = count; i > number; i--) {
                move(i - 1, i);
            }
        }
        memory.putInt(header + COUNT, count + 1);
        memory.putLong(slot(number), block);
        memory.putInt(slot(number) + SLOT_LENGTH, 0);
        return get(number);
    }

    /** Leaves a hole for {@link #move} to fill or {@link #close} to remove. */
    void free(int number) {
        memory.free(memory.getLong(slot(number)));
    }

    /** Puts a chunk in a hole, which leaves one where it was. */
    void move(int from, int to) {
        memory.putLong(slot(to), memory.getLong(slot(from)));
        memory.putInt(slot(to) + SLOT_LENGTH, memory.getInt(slot(from) + SLOT_LENGTH));
    }

    /** Removes a run of holes. */
    void close(int first, int holes) {
        if (holes == 0) {
            return;
        }
        int count = count() - holes;
        if (first < count - first) {
            for (int i = first - 1; i >= 0; i--) {
                move(i, i + holes);
            }
            turn(holes);
        } else {
            for (int i = first; i < count; i++) {
                move(i + holes, i);
            }
        }
        memory.putInt(header + COUNT, count);
        int enough = Math.max(4 * Integer.highestOneBit(count), LEAST_CAPACITY);
        long smaller = enough < capacity() ? memory.tryAllocate((long) enough * SLOT_BYTES) : 0;
        if (smaller != 0) {
            moveTo(smaller, enough);
        }
    }

    /** As {@link Value#compact}. */
    long compact(long cursor) {
        memory.putLong(header, memory.relocate(memory.getLong(header)));
        // A step moves about as many bytes as one over a thousand small blocks.
        int budget = 256 << 10;
        long number = Math.max(cursor, 0);
        for (; number < count() && budget > 0; number++) {
            long slot = slot((int) number);
            memory.putLong(slot, memory.relocate(memory.getLong(slot)));
            budget -= Math.max(memory.getInt(slot + SLOT_LENGTH), 256);
        }
        return number < count() ? number : 0;
    }

    void release() {
        for (int number = count() - 1; number >= 0; number--) {
            free(number);
        }
        memory.free(memory.getLong(header));
    }

    /** A power of two. */
    private int capacity() {
        return memory.getInt(header + CAPACITY);
    }

    private long slot(int number) {
        int place = (memory.getInt(header + HEAD) + number) & (capacity() - 1);
        return memory.getLong(header) + (long) place * SLOT_BYTES;
    }

    private void turn(int slots) {
        memory.putInt(header + HEAD, (memory.getInt(header + HEAD) + slots) & (capacity() - 1));
    }

    private void moveTo(long slots, int capacity) {
        long old = memory.getLong(header);
        int unwrapped = Math.min(count(), capacity() - memory.getInt(header + HEAD));
        memory.copy(slot(0), slots, unwrapped * SLOT_BYTES);
        memory.copy(old, slots + (long) unwrapped * SLOT_BYTES, (count() - unwrapped) * SLOT_BYTES);
        memory.free(old);
        adopt(slots, capacity);
    }

    private void adopt(long slots, int capacity) {
        memory.putLong(header, slots);
        memory.putInt(header + CAPACITY, capacity);
        memory.putInt(header + HEAD, 0);
    }
}
