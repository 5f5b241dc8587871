package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Slice;
import org.jspecify.annotations.Nullable;

/** The checksum of RDB files and DUMP payloads: CRC-64 with Jones's polynomial, reflected, starting from zero. */
public final class Crc64 {
    public static final long POLYNOMIAL = Long.reverse(0xad93d23594c935a9L);

    /** Sixteen tables in a row. Table n holds the effect of a byte that n more bytes follow. */
    private static final long[] TABLES = new long[16 * 256];

    static {
        for (int i = 0; i < TABLES.length; i++) {
            long crc = i < 256 ? i : TABLES[i - 256];
            for (int bit = 0; bit < 8; bit++) {
                crc = crc >>> 1 ^ (POLYNOMIAL & -(crc & 1));
            }
            TABLES[i] = crc;
        }
    }

    private long value;
    private @Nullable Crc64Folder folder;

    public void update(Slice bytes) {
        update(bytes.array(), bytes.offset(), bytes.length());
    }

    public void update(byte[] bytes, int offset, int length) {
        int folded = length < Crc64Folder.MIN_BYTES ? 0 : length - length % Long.BYTES;
        if (folded > 0) {
            folder = folder == null ? new Crc64Folder() : folder;
            Slice shorter = folder.fold(value, bytes, offset, folded);
            value = sum(0, shorter.array(), shorter.offset(), shorter.length());
        }
        value = sum(value, bytes, offset + folded, length - folded);
    }

    public long value() {
        return value;
    }

    private static long sum(long start, byte[] bytes, int offset, int length) {
        long crc = start;
        int at = offset;
        int end = offset + length;
        for (; end - at >= 16; at += 16) {
            crc = lookUp(Rdb.long64(bytes, at + 8), 0) ^ lookUp(Rdb.long64(bytes, at) ^ crc, 8 * 256);
        }
        if (end - at >= 8) {
            crc = lookUp(Rdb.long64(bytes, at) ^ crc, 0);
            at += 8;
        }
        for (; at < end; at++) {
            crc = crc >>> 8 ^ TABLES[((int) crc ^ bytes[at]) & 0xff];
        }
        return crc;
    }

    private static long lookUp(long word, int table) {
        int low = (int) word;
        int high = (int) (word >>> 32);
        return (TABLES[table + 7 * 256 + (low & 0xff)] ^ TABLES[table + 6 * 256 + (low >>> 8 & 0xff)])
                ^ (TABLES[table + 5 * 256 + (low >>> 16 & 0xff)] ^ TABLES[table + 4 * 256 + (low >>> 24)])
                ^ (TABLES[table + 3 * 256 + (high & 0xff)] ^ TABLES[table + 2 * 256 + (high >>> 8 & 0xff)])
                ^ (TABLES[table + 256 + (high >>> 16 & 0xff)] ^ TABLES[table + (high >>> 24)]);
    }
}
