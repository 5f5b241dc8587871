package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Slice;
import java.util.Arrays;

/**
 * Folds long input into a short one with the same {@link Crc64}, by additions alone.
 *
 * <p>The CRC's polynomial divides x^2813 plus the seven terms x^(2813 - d), with d as in {@link #push}; a birthday
 * search found them. It then also divides the eighth power of that sum, which is the same sum with bytes for bits. So
 * the CRC stays the same if a byte is cleared and added to the seven bytes that lie those distances after it. Doing
 * that from the front leaves zeros, which do not count, and the last {@link #REACH} bytes.
 */
final class Crc64Folder {
    /** The longest distance, rounded up to whole words. */
    private static final int REACH = 2816;

    private static final int LONGEST = 2813;
    private static final int STEP = 8192;

    /** Below this, folding saves nothing. */
    static final int MIN_BYTES = 4 * REACH;

    /** The last bytes that were cleared, then room for the next. */
    private final byte[] work = new byte[REACH + STEP];

    /** Returns bytes whose CRC from zero is that of the input from {@code crc}. The length is in whole words. */
    Slice fold(long crc, byte[] bytes, int offset, int length) {
        Arrays.fill(work, 0, REACH, (byte) 0);
        Rdb.setLong64(work, REACH - LONGEST, crc); // From here it reaches the input's first word, and no other.
        int rest = offset + length - REACH;
        for (int at = offset; at < rest; at += STEP) {
            int count = Math.min(STEP, rest - at);
            push(bytes, at, count, work, REACH);
            System.arraycopy(work, count, work, 0, REACH);
        }
        Arrays.fill(work, REACH, 2 * REACH, (byte) 0);
        push(bytes, rest, REACH, work, 2 * REACH);
        return new Slice().set(work, 2 * REACH, REACH);
    }

    private static void push(byte[] bytes, int offset, int count, byte[] work, int target) {
        for (int i = 0; i < count; i += Long.BYTES) {
            int at = REACH + i;
            long word = (Rdb.long64(bytes, offset + i) ^ Rdb.long64(work, at - 688))
                    ^ (Rdb.long64(work, at - 1684) ^ Rdb.long64(work, at - 1787))
                    ^ (Rdb.long64(work, at - 1944) ^ Rdb.long64(work, at - 2511))
                    ^ (Rdb.long64(work, at - 2644) ^ Rdb.long64(work, at - LONGEST));
            Rdb.setLong64(work, target + i, word);
        }
    }
}
