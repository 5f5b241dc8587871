package dev.kermes.server.value;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.BloomShape;
import java.nio.ByteBuffer;
import dev.kermes.server.type.hash.HashFields;
import dev.kermes.server.type.stream.StreamVisitor;

/**
 * Takes the contents of a value, whatever its encoding: the way into and out of files, copies and digests. A slice is
 * valid only during the call.
 */
public interface Elements {
    /** A string of this length or more is offered where it lies, since the heap may have no room for a copy. */
    int LONG_BYTES = 256 << 10;

    /** A whole string, a list's element or a set's member. */
    default void element(Slice element) {
        throw new UnsupportedOperationException();
    }

    default void longElement(ByteBuffer element) {
        element(copyOf(element));
    }

    /** The deadline may be {@code HashValue#NEVER}. */
    default void longField(Slice field, ByteBuffer value, long deadlineMs) {
        HashFields.pass(field, copyOf(value), deadlineMs, this);
    }

    /** A field of a hash. */
    default void field(Slice field, Slice value) {
        throw new UnsupportedOperationException();
    }

    /** A field that has a deadline. Whatever stores or copies a hash must keep that. */
    default void expiringField(Slice field, Slice value, long deadlineMs) {
        field(field, value);
    }

    /** What takes a stream. Each step of a walk asks, and must get the same. */
    default StreamVisitor streamParts() {
        throw new UnsupportedOperationException();
    }

    /** A Bloom filter, with all bits clear. They follow in order. */
    default void bloom(BloomShape shape) {
        throw new UnsupportedOperationException();
    }

    /** Some bits of one layer of a Bloom filter. */
    default void bloomBits(long offset, Slice bits) {
        throw new UnsupportedOperationException();
    }

    /** A member of a sorted set. */
    default void scored(Slice member, double score) {
        throw new UnsupportedOperationException();
    }

    private static Slice copyOf(ByteBuffer bytes) {
        byte[] copy = new byte[bytes.limit()];
        bytes.get(0, copy);
        return Slice.of(copy);
    }
}
