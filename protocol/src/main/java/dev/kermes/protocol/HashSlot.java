package dev.kermes.protocol;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** Which slot of a cluster a key belongs to: the CRC16 (XMODEM) of the key, or of its hash tag, modulo the count. */
public final class HashSlot {
    public static final int COUNT = 16384;

    private static final int POLYNOMIAL = 0x1021;
    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final VarHandle LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.nativeOrder());

    /** At {@code 256 * n + b}: the CRC of the byte b and then n zeros. With these, four bytes take one step. */
    private static final char[] STEPS = steps();

    private HashSlot() {}

    public static int of(byte[] key) {
        return of(key, 0, key.length);
    }

    public static int of(Slice key) {
        return of(key.array(), key.offset(), key.offset() + key.length());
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
        int close = indexOf('}', bytes, open, end);
        return (close < end && close > open + 1 ? crc(bytes, open + 1, close) : crc(bytes, start, end)) & (COUNT - 1);
    }

    private static int indexOf(char wanted, byte[] bytes, int start, int end) {
        int at = start;
        for (; at + Long.BYTES <= end; at += Long.BYTES) {
            long differences = (long) LONGS.get(bytes, at) ^ (wanted * EACH_BYTE);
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
        int crc = 0;
        int at = start;
        for (; at + 4 <= end; at += 4) {
            crc = STEPS[768 + ((crc >>> 8 ^ bytes[at]) & 0xff)]
                    ^ STEPS[512 + ((crc ^ bytes[at + 1]) & 0xff)]
                    ^ STEPS[256 + (bytes[at + 2] & 0xff)]
                    ^ STEPS[bytes[at + 3] & 0xff];
        }
        for (; at < end; at++) {
            crc = (crc << 8 & 0xffff) ^ STEPS[(crc >>> 8 ^ bytes[at]) & 0xff];
        }
        return crc;
    }

    private static char[] steps() {
        char[] steps = new char[4 * 256];
        for (int i = 0; i < steps.length; i++) {
            int crc = i < 256 ? i << 8 : steps[i - 256];
            for (int bit = 0; bit < 8; bit++) {
                crc = (crc & 0x8000) == 0 ? crc << 1 : crc << 1 ^ POLYNOMIAL;
            }
            steps[i] = (char) crc;
        }
        return steps;
    }
}
