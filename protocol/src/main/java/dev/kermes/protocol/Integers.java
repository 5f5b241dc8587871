package dev.kermes.protocol;

/** Integers as Redis spells them: 64 bits, decimal, with no plus sign, leading zero or space. */
public final class Integers {
    /** The length of the longest, {@link Long#MIN_VALUE}. */
    public static final int MAX_LENGTH = 20;

    /** What {@link #parse} returns for other text. One integer has this value too: {@link #isInteger} tells. */
    public static final long INVALID = Long.MIN_VALUE;

    private static final int[] POWERS_OF_TEN = {
        1, 10, 100, 1000, 10_000, 100_000, 1_000_000, 10_000_000, 100_000_000, 1_000_000_000
    };
    private static final Slice SMALLEST = Slice.of(Long.MIN_VALUE);

    private Integers() {}

    public static long parse(Slice text) {
        return parse(text.array(), text.offset(), text.offset() + text.length());
    }

    public static long parse(byte[] bytes, int start, int end) {
        boolean negative = start < end && bytes[start] == '-';
        int at = negative ? start + 1 : start;
        if (at == end || end - at >= MAX_LENGTH || (bytes[at] == '0' && end - start > 1)) {
            return INVALID;
        }
        long value = 0;
        for (; at < end; at++) {
            int digit = bytes[at] - '0';
            if (digit < 0 || digit > 9) {
                return INVALID;
            }
            value = value * 10 + digit;
        }
        // Nineteen digits stay below 2^64, so an overflow shows as a negative value.
        return value < 0 ? INVALID : negative ? -value : value;
    }

    public static boolean isInteger(Slice text) {
        return parse(text) != INVALID || text.equals(SMALLEST);
    }

    /** Writes the number at {@code start}, and returns the offset after it. */
    public static int write(long number, byte[] bytes, int start) {
        if (number < 0 || number > Integer.MAX_VALUE) {
            return writeAny(number, bytes, start);
        }
        // Lengths, counts and most counters: there is no loop to find the length, and the divisions are narrow.
        int rest = (int) number;
        int digits = (33 - Integer.numberOfLeadingZeros(rest)) * 3 / 10;
        int end = start + Math.max(1, rest >= POWERS_OF_TEN[digits] ? digits + 1 : digits);
        int at = end;
        for (; rest >= 10; rest /= 100) {
            int pair = rest % 100;
            bytes[--at] = (byte) ('0' + pair % 10);
            bytes[--at] = (byte) ('0' + pair / 10);
        }
        if (at > start) {
            bytes[start] = (byte) ('0' + rest);
        }
        return end;
    }

    private static int writeAny(long number, byte[] bytes, int start) {
        int first = number < 0 ? start + 1 : start;
        bytes[start] = '-';
        long rest = number < 0 ? number : -number; // The negative range is the larger one.
        int end = first + 1;
        for (long bound = -10; end - first < MAX_LENGTH - 1 && rest <= bound; bound *= 10) {
            end++;
        }
        for (int at = end - 1; at >= first; at--, rest /= 10) {
            bytes[at] = (byte) ('0' - rest % 10);
        }
        return end;
    }
}
