package dev.kermes.protocol.rdb;

/** The id of a stream entry. Both numbers are unsigned. */
public record StreamId(long ms, long sequence) implements Comparable<StreamId> {
    @Override
    public int compareTo(StreamId other) {
        return ms == other.ms ? Long.compareUnsigned(sequence, other.sequence) : Long.compareUnsigned(ms, other.ms);
    }

    @Override
    public String toString() {
        return Long.toUnsignedString(ms) + "-" + Long.toUnsignedString(sequence);
    }
}
