package dev.kermes.shell.benchmark;

import java.nio.ByteBuffer;

/** Writes the numbers that stand in for placeholders. */
final class Digits {
    static final int COUNT = 12;
    static final long LIMIT = 1_000_000_000_000L;

    private Digits() {}

    static void put(ByteBuffer into, int at, long number) {
        int low = (int) (number % 100_000_000);
        into.putInt(at, four((int) (number / 100_000_000)));
        into.putLong(at + 4, (long) four(low / 10_000) << 32 | four(low % 10_000));
    }

    /** Both pairs of digits are split at once, one in each half of the int. Below 100, x * 103 >> 10 is x / 10. */
    private static int four(int number) {
        int pairs = (number / 100) << 16 | (number % 100);
        int tens = ((pairs * 103) >>> 10) & 0x000f_000f;
        return tens << 8 | (pairs - tens * 10) | 0x3030_3030;
    }
}
