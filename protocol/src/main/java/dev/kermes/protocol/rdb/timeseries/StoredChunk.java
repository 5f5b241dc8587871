package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** A chunk of samples as a file holds it: {@link Gorilla}'s bits, or 16 bytes for each. A value is a double's bits. */
public final class StoredChunk {
    public static final int SAMPLE_BYTES = 16;

    /** Four times the largest CHUNK_SIZE, which late samples can make a chunk exceed. */
    static final int MAX_BYTES = 4 << 20;

    public interface Samples {
        void take(long timestamp, long value);
    }

    private final boolean compressed;
    private final int capacity;
    private final BitWriter bits = new BitWriter();
    private int count;
    private long firstTimestamp;
    private long firstValue;
    private Gorilla last = new Gorilla(0, 0);

    /** An empty one, whose samples may take so many bytes. */
    public StoredChunk(boolean compressed, int capacity) {
        this.compressed = compressed;
        this.capacity = capacity;
    }

    /** Null if it is none. Its samples are not checked. */
    public static @Nullable StoredChunk of(Slice chunk, boolean compressed) {
        return Items.unpack(chunk, in -> read(in, compressed, false));
    }

    /** Without the room that is left. */
    public Slice toChunk() {
        return Items.pack(out -> write(out, bits.bytes(new Slice())));
    }

    /** The bytes that a file gives its samples, which Redis reads in words of eight. */
    public int capacity() {
        return capacityFor(capacity, bits.length());
    }

    /** The same for a chunk that was given some capacity, and has so many bits. */
    public static int capacityFor(int capacity, int bits) {
        return (Math.max(capacity, Math.max((bits + 7) >>> 3, SAMPLE_BYTES)) + 7) & -8;
    }

    public void add(long timestamp, long value) {
        if (count++ == 0) {
            firstTimestamp = timestamp;
            firstValue = value;
            last = new Gorilla(timestamp, value);
        } else if (compressed) {
            last.write(timestamp, value, bits);
        }
        if (!compressed) {
            bits.write(timestamp, Long.SIZE);
            bits.write(value, Long.SIZE);
        }
    }

    /** Returns false if the bits end early or make no sense. */
    public boolean passTo(Samples samples) {
        BitReader in = new BitReader();
        System.arraycopy(bits.bytes(new Slice()).array(), 0, in.start(bits.byteLength()), 0, bits.byteLength());
        Gorilla at = new Gorilla(firstTimestamp, firstValue);
        for (int i = 0; i < count; i++) {
            if (!compressed) {
                at.timestamp = in.read(Long.SIZE);
                at.value = in.read(Long.SIZE);
            } else if ((i > 0 && !at.read(in)) || in.position() > bits.length()) {
                return false;
            }
            samples.take(at.timestamp, at.value);
        }
        return true;
    }

    int count() {
        return count;
    }

    boolean isFull() {
        return bits.byteLength() + SAMPLE_BYTES > capacity;
    }

    /** Returns null for one that is larger than any release makes it. In a file it is {@code padded} to its capacity. */
    static @Nullable StoredChunk read(ModuleInput in, boolean compressed, boolean padded) throws IOException {
        long[] fields = new long[compressed ? 10 : 3];
        for (int i = 0; i < fields.length; i++) {
            fields[i] = in.unsigned();
        }
        long capacity = fields[compressed ? 0 : 2];
        long count = fields[1];
        long bitCount = compressed ? fields[2] : count * SAMPLE_BYTES * Byte.SIZE;
        ModuleInput.StoredString data = in.string();
        in.check(padded ? data.length() == capacity : data.length() <= capacity, "has a chunk of the wrong size");
        if (capacity > MAX_BYTES) {
            return null;
        }
        in.check(
                count >= 0
                        && count <= 1 + Byte.SIZE * capacity
                        && bitCount >= 0
                        && bitCount <= Byte.SIZE * data.length(),
                "has a chunk with more samples than it can hold");
        StoredChunk chunk = new StoredChunk(compressed, (int) capacity);
        chunk.count = (int) count;
        chunk.bits.start(Items.whole(data).array(), (int) bitCount);
        chunk.firstTimestamp = fields[compressed ? 4 : 0];
        if (compressed) {
            chunk.firstValue = fields[3];
            chunk.last = new Gorilla(fields[5], fields[7]);
            chunk.last.interval = fields[6];
            chunk.last.window = (int) ((fields[8] & 0xff) << 8 | (fields[9] & 0xff));
        }
        return chunk;
    }

    void write(ModuleOutput out) {
        byte[] padded = new byte[capacity()];
        System.arraycopy(bits.bytes(new Slice()).array(), 0, padded, 0, bits.byteLength());
        write(out, Slice.of(padded));
    }

    private void write(ModuleOutput out, Slice data) {
        long[] fields = compressed
                ? new long[] {
                    capacity(),
                    count,
                    bits.length(),
                    firstValue,
                    firstTimestamp,
                    last.timestamp,
                    last.interval,
                    last.value,
                    last.window >>> 8,
                    last.window & 0xff
                }
                : new long[] {firstTimestamp, count, capacity()};
        for (long field : fields) {
            out.unsignedItem(field);
        }
        Items.write(data, out);
    }
}
