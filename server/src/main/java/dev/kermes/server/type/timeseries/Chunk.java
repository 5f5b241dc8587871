package dev.kermes.server.type.timeseries;

import dev.kermes.server.memory.Memory;

/**
 * The block of some samples in order, of which there is at least one: a header, and {@link SampleCodec}'s bits. It is
 * full when its samples would fill its capacity in a file, so it is saved as one chunk, the same that Redis would have.
 * The block itself only has room for what it holds.
 */
final class Chunk {
    static final int FIRST_TIMESTAMP = 0;

    // The state of the codec after the last sample.
    static final int LAST_TIMESTAMP = 8;
    static final int INTERVAL = 16;
    static final int LAST_VALUE = 24;
    static final int STEP = 32;

    /** Gorilla's window in the low two bytes, and the codec's modes above it. */
    static final int MODES = 40;

    static final int COUNT = 48;
    static final int BITS = 52;

    // In a file.
    static final int CAPACITY = 56;
    static final int STORED_BITS = 60;

    static final int DATA = 64;

    private Chunk() {}

    static long firstTimestamp(Memory memory, long chunk) {
        return memory.getLong(chunk, FIRST_TIMESTAMP);
    }

    static long lastTimestamp(Memory memory, long chunk) {
        return memory.getLong(chunk, LAST_TIMESTAMP);
    }

    static int count(Memory memory, long chunk) {
        return memory.getInt(chunk, COUNT);
    }

    static int capacity(Memory memory, long chunk) {
        return memory.getInt(chunk, CAPACITY);
    }

    static int dataBytes(Memory memory, long chunk) {
        return (memory.getInt(chunk, BITS) + 7) >>> 3;
    }
}
