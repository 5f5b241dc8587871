package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;

/** The id of a stream entry. Both numbers are unsigned. */
public record StreamId(long ms, long sequence) implements Comparable<StreamId> {
    public static final StreamId MIN = new StreamId(0, 0);
    public static final StreamId MAX = new StreamId(-1, -1);

    /** It wraps around, as does {@link #previous}. */
    public StreamId next() {
        return new StreamId(sequence == -1 ? ms + 1 : ms, sequence + 1);
    }

    public StreamId previous() {
        return new StreamId(sequence == 0 ? ms - 1 : ms, sequence - 1);
    }

    public Slice text() {
        if (ms < 0 || sequence < 0) {
            return Slice.of(toString());
        }
        byte[] bytes = new byte[2 * Integers.MAX_LENGTH];
        int dash = Integers.write(ms, bytes, 0);
        bytes[dash] = '-';
        return new Slice().set(bytes, 0, Integers.write(sequence, bytes, dash + 1));
    }

    @Override
    public int compareTo(StreamId other) {
        return ms == other.ms ? Long.compareUnsigned(sequence, other.sequence) : Long.compareUnsigned(ms, other.ms);
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(sequence);
    }
}
