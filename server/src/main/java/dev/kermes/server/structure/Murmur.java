package dev.kermes.server.structure;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;

/**
 * MurmurHash64A, which Redis's formats for probabilistic types prescribe. hash4j has only its successor, and
 * Commons Codec takes neither a slice nor a seed of 64 bits.
 */
public final class Murmur {
    public static final long MULTIPLIER = 0xc6a4a7935bd1e995L;

    private Murmur() {}

    public static long hash(Slice bytes, long seed) {
        int whole = bytes.length() & -Long.BYTES;
        long hash = seed ^ (bytes.length() * MULTIPLIER);
        for (int at = 0; at < whole; at += Long.BYTES) {
            long word = Words.get(bytes.array(), bytes.offset() + at);
            hash = (hash ^ (fold(word * MULTIPLIER) * MULTIPLIER)) * MULTIPLIER;
        }
        if (whole < bytes.length()) {
            for (int at = whole; at < bytes.length(); at++) {
                hash ^= (bytes.at(at) & 0xffL) << (Byte.SIZE * (at - whole));
            }
            hash *= MULTIPLIER;
        }
        return fold(fold(hash) * MULTIPLIER);
    }

    private static long fold(long word) {
        return word ^ (word >>> 47);
    }
}
