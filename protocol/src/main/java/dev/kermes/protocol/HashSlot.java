package dev.kermes.protocol;

/** Which slot of a cluster a key belongs to: the CRC16 (XMODEM) of the key, or of its hash tag, modulo the count. */
public final class HashSlot {
    public static final int COUNT = 16384;

    private static final long EACH_BYTE = 0x0101010101010101L;

    private HashSlot() {}

    public static int of(byte[] key) {
        return of(key, 0, key.length);
    }

    public static int of(Slice key) {
        return of(key.array(), key.offset(), key.offset() + key.length());
    }

    /** All 16 bits, of all the bytes. */
    public static int crc16(byte[] bytes) {
        return crc(bytes, 0, bytes.length);
    }

    /** The slot of every key that starts so, or -1 unless the start has a whole hash tag. */
    public static int ofAllStartingWith(Slice start) {
        String text = start.toString();
        int open = text.indexOf('{');
        return open >= 0 && text.indexOf('}', open) > open + 1 ? of(start) : -1;
    }

    /** The tag is what stands between the first opening brace and the next closing one, unless that is nothing. */
    private static int of(byte[] bytes, int start, int end) {
        int open = indexOf('{', bytes, start, end);
        int close = open == end ? end : indexOf('}', bytes, open, end);
        return (close < end && close > open + 1 ? crc(bytes, open + 1, close) : crc(bytes, start, end)) & (COUNT - 1);
    }

    private static int indexOf(char wanted, byte[] bytes, int start, int end) {
        int at = start;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            long differences = Words.get(bytes, at) ^ (wanted * EACH_BYTE);
            if (((differences - EACH_BYTE) & ~differences & (EACH_BYTE << 7)) != 0) {
                break; // One of these eight is zero.
            }
        }
        while (at < end && bytes[at] != wanted) {
            at++;
        }
        return at;
    }

    private static int crc(byte[] bytes, int start, int end) {
        // Zeros in front change nothing, so the odd bytes come first, as the end of a word.
        int odd = (end - start) % Long.BYTES;
        long crc = odd == 0 ? 0 : remainder(Long.reverseBytes(Words.getPart(bytes, start, odd)) >>> (-Byte.SIZE * odd));
        for (int at = start + odd; at < end; at += Long.BYTES) {
            crc = remainder(Long.reverseBytes(Words.get(bytes, at)) ^ (crc << 48));
        }
        return (int) crc;
    }

    /*
     * The polynomial x^16 + x^12 + x^5 + 1 has so few terms that shifts beat a table. With a = x^-4 + x^-11 + x^-16, the
     * quotient is the word over 1 + a, which within 64 bits is the word times (1 + a)(1 + a^2)(1 + a^4)(1 + a^8). Squaring
     * a doubles each of its shifts.
     */
    private static long remainder(long word) {
        long quotient = word ^ (word >>> 4) ^ (word >>> 11) ^ (word >>> 16);
        quotient ^= (quotient >>> 8) ^ (quotient >>> 22) ^ (quotient >>> 32);
        quotient ^= (quotient >>> 16) ^ (quotient >>> 44);
        quotient ^= quotient >>> 32;
        return (quotient ^ (quotient << 5) ^ (quotient << 12)) & 0xffff;
    }
}
