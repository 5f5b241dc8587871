package dev.kermes.server.structure;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * MurmurHash64A and MurmurHash2, which Redis's formats for probabilistic types prescribe. hash4j has only their successor, and
 * Commons Codec takes neither a slice nor a seed of 64 bits.
 */
public final class Murmur {
    public static final long MULTIPLIER = 0xc6a4a7935bd1e995L;

    public static final int MULTIPLIER_32 = 0x5bd1e995;

    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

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

    /** MurmurHash2, as an unsigned number. */
    public static long hash32(Slice bytes, int seed) {
        int whole = bytes.length() & -Integer.BYTES;
        int hash = seed ^ bytes.length();
        for (int at = 0; at < whole; at += Integer.BYTES) {
            int word = (int) INTS.get(bytes.array(), bytes.offset() + at) * MULTIPLIER_32;
            hash = (hash * MULTIPLIER_32) ^ ((word ^ (word >>> 24)) * MULTIPLIER_32);
        }
        if (whole < bytes.length()) {
            hash ^= (int) Words.getPart(bytes.array(), bytes.offset() + whole, bytes.length() - whole);
            hash *= MULTIPLIER_32;
        }
        hash = (hash ^ (hash >>> 13)) * MULTIPLIER_32;
        return Integer.toUnsignedLong(hash ^ (hash >>> 15));
    }

    private static long fold(long word) {
        return word ^ (word >>> 47);
    }
}
