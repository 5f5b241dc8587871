package dev.kermes.repair;

import org.jspecify.annotations.Nullable;

/**
 * The one byte whose change explains a failed CRC.
 *
 * <p>A CRC is linear: the difference between the expected and the actual one is the CRC of the change alone, which is
 * one byte followed by zeros. Undoing a zero byte at a time therefore brings the difference back to that byte, after as
 * many steps as it lies from the end. Other damage passes for one byte with a chance of 256 times the length, out of
 * the number of CRC values.
 *
 * @param mask the bits that have flipped
 */
public record ChangedByte(long offset, int mask) {
    /** Searches the bytes from {@code start} to {@code end}, under a reflected CRC of 32 or 64 bits. */
    public static @Nullable ChangedByte find(long polynomial, int bits, long difference, long start, long end) {
        // Working at the top of a long makes both widths alike.
        int unused = Long.SIZE - bits;
        long[] undo = new long[256];
        for (int top = 0; top < undo.length; top++) {
            long state = (long) top << 56;
            for (int bit = 0; bit < 8; bit++) {
                state = state < 0 ? ((state ^ (polynomial << unused)) << 1) | (1L << unused) : state << 1;
            }
            undo[top] = state;
        }
        long state = difference << unused;
        for (long offset = end - 1; offset >= start && state != 0; offset--) {
            state = (state << 8) ^ undo[(int) (state >>> 56)];
            if (state >>> unused >>> 8 == 0) {
                return new ChangedByte(offset, (int) (state >>> unused));
            }
        }
        return null;
    }
}
