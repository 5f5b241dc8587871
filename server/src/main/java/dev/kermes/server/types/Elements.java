package dev.kermes.server.types;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.BloomShape;

/**
 * Takes the contents of a value, whatever its encoding: the way into and out of files, copies and digests. A slice is
 * valid only during the call.
 */
public interface Elements {
    /** A whole string, a list's element or a set's member. */
    default void element(Slice element) {
        throw new UnsupportedOperationException();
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
    default StreamParts streamParts() {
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
}
