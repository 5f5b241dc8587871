package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.BitWriter;
import dev.kermes.protocol.rdb.timeseries.Gorilla;
import dev.kermes.protocol.rdb.timeseries.StoredChunk;
import dev.kermes.server.memory.Memory;

/** Encodes a new {@link Chunk}, or more samples for one, and keeps count of what they would take in a file. */
final class ChunkBuilder {
    private final SampleCodec codec = new SampleCodec();
    private final BitWriter bits = new BitWriter();
    private final Slice view = new Slice();
    private long firstTimestamp;
    private int capacity;
    private int storedBits;
    private int storedWindow;

    /** The bytes of a chunk that is resumed, which come before those here. */
    private int keptBytes;

    void start(boolean compressed, int capacity) {
        this.capacity = capacity;
        codec.start(compressed, 0);
        bits.start(0, 0);
        storedBits = 0;
        storedWindow = Gorilla.FIRST_WINDOW;
        keptBytes = 0;
    }

    void resume(Memory memory, long chunk, boolean compressed) {
        long modes = memory.getLong(chunk, Chunk.MODES);
        int length = memory.getInt(chunk, Chunk.BITS);
        firstTimestamp = Chunk.firstTimestamp(memory, chunk);
        codec.compressed = compressed;
        codec.timestamp = Chunk.lastTimestamp(memory, chunk);
        codec.interval = memory.getLong(chunk, Chunk.INTERVAL);
        codec.value = memory.getLong(chunk, Chunk.LAST_VALUE);
        codec.step = memory.getLong(chunk, Chunk.STEP);
        codec.setModes(modes >>> Short.SIZE);
        codec.count = Chunk.count(memory, chunk);
        capacity = Chunk.capacity(memory, chunk);
        storedBits = memory.getInt(chunk, Chunk.STORED_BITS);
        storedWindow = (int) modes & 0xffff;
        keptBytes = length >>> 3;
        bits.start((length & 7) == 0 ? 0 : memory.getByte(chunk, Chunk.DATA + keptBytes), length & 7);
    }

    /**
     * Takes over the whole batches before a timestamp from the start of a chunk, without encoding them again. It leaves
     * the reader at the first other batch.
     */
    void takeBefore(long timestamp, ChunkReader reader) {
        int length = 0;
        while (reader.fill() && reader.lastTimestamp() < timestamp) {
            for (int i = 0; i < reader.size; i++) {
                long value = Double.doubleToRawLongBits(reader.values[i]);
                measure(reader.timestamps[i], value);
                codec.pass(reader.timestamps[i], value);
            }
            codec.copyFrom(reader.codec);
            length = reader.bits.position();
        }
        bits.start(reader.bits.array(), length);
    }

    void add(long timestamp, double value) {
        long valueBits = Double.doubleToLongBits(value);
        measure(timestamp, valueBits);
        codec.write(timestamp, valueBits, bits);
    }

    int count() {
        return codec.count;
    }

    int storedBits() {
        return storedBits;
    }

    boolean isOverfull() {
        return storedBits > capacity * Byte.SIZE;
    }

    int blockBytes() {
        return Chunk.DATA + keptBytes + bits.byteLength();
    }

    long toNewBlock(Memory memory) {
        long chunk = memory.allocate(blockBytes());
        writeTo(memory, chunk);
        return chunk;
    }

    /** The block must have {@link #blockBytes}. */
    void writeTo(Memory memory, long chunk) {
        memory.putLong(chunk, Chunk.FIRST_TIMESTAMP, firstTimestamp);
        memory.putLong(chunk, Chunk.LAST_TIMESTAMP, codec.timestamp);
        memory.putLong(chunk, Chunk.INTERVAL, codec.interval);
        memory.putLong(chunk, Chunk.LAST_VALUE, codec.value);
        memory.putLong(chunk, Chunk.STEP, codec.step);
        memory.putLong(chunk, Chunk.MODES, codec.modes() << Short.SIZE | storedWindow);
        memory.putLong(
                chunk, Chunk.COUNT, (long) (keptBytes * Byte.SIZE + bits.length()) << Integer.SIZE | codec.count);
        memory.putLong(
                chunk,
                Chunk.CAPACITY,
                (long) storedBits << Integer.SIZE | StoredChunk.capacityFor(capacity, storedBits));
        memory.write(chunk + Chunk.DATA + keptBytes, bits.bytes(view));
    }

    private void measure(long timestamp, long value) {
        if (codec.count == 0) {
            firstTimestamp = timestamp;
            codec.timestamp = timestamp;
        }
        if (!codec.compressed) {
            storedBits += StoredChunk.SAMPLE_BYTES * Byte.SIZE;
        } else if (codec.count > 0) {
            long xor = value ^ codec.value;
            int window = Gorilla.windowFor(xor, storedWindow);
            storedBits += Gorilla.bits(timestamp - codec.timestamp - codec.interval, xor, storedWindow, window);
            storedWindow = window;
        }
    }
}
