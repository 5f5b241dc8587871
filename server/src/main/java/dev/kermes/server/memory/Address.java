package dev.kermes.server.memory;

/**
 * An address is an arena's number in the upper half of a long and an offset in the lower, so adding to it moves within
 * a block. Zero is no address. The start of a block also packs into {@link #PACKED_BITS} bits.
 */
final class Address {
    static final int PACKED_BITS = 38;
    static final long PACKED_MASK = (1L << PACKED_BITS) - 1;

    /** Blocks start at multiples of 8, below 32 MiB. */
    private static final int OFFSET_BITS = 22;

    static final int MAX_ARENAS = 1 << (PACKED_BITS - OFFSET_BITS);

    private Address() {}

    static long of(int arena, int offset) {
        return (long) arena << 32 | offset;
    }

    static int arena(long address) {
        return (int) (address >>> 32);
    }

    static int offset(long address) {
        return (int) address;
    }

    static long pack(long block) {
        return (long) arena(block) << OFFSET_BITS | offset(block) >>> 3;
    }

    /** Ignores the bits above the packed address. */
    static long unpack(long word) {
        return of((int) ((word & PACKED_MASK) >>> OFFSET_BITS), ((int) word & ((1 << OFFSET_BITS) - 1)) << 3);
    }
}
