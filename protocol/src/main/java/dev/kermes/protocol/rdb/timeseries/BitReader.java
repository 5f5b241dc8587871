package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Words;

/** Reads what {@link BitWriter} packs. It checks no end, so its array has room for a sample to run past that. */
public final class BitReader {
    /** At least so many bits of a {@link #peek} are right. */
    public static final int PEEKED_BITS = 56;

    private static final int SPARE_BYTES = 48;

    private byte[] bytes = {};
    private int position;

    /** Starts again, and returns the array for the caller to put so many bytes in. */
    public byte[] start(int length) {
        if (bytes.length < length + SPARE_BYTES) {
            bytes = new byte[Math.max(length, bytes.length) + SPARE_BYTES];
        }
        position = 0;
        return bytes;
    }

    public byte[] array() {
        return bytes;
    }

    /** In bits. */
    public int position() {
        return position;
    }

    public void seek(int position) {
        this.position = position;
    }

    public long peek() {
        return peekAt(position);
    }

    public long peekAt(int bit) {
        return Words.get(bytes, bit >>> 3) >>> (bit & 7);
    }

    public void skip(int width) {
        position += width;
    }

    /** From no bits to 64. */
    public long read(int width) {
        return width > PEEKED_BITS ? take(Integer.SIZE) | take(width - Integer.SIZE) << Integer.SIZE : take(width);
    }

    private long take(int width) {
        long number = peek() & ((1L << width) - 1);
        position += width;
        return number;
    }
}
