package dev.kermes.server.sentinel;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;

/** Numbers in what peers, clients and the config file say. */
final class Numbers {
    private Numbers() {}

    /** A count, an epoch or a time. Negative if the text is anything else. */
    static long parse(String text) {
        return Integers.parse(Slice.of(text));
    }

    /** Keeps a time far enough from overflow that it can be added and multiplied. This is still 35,000 years. */
    static long capMs(long ms) {
        return Math.min(ms, 1L << 50);
    }
}
