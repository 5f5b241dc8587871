package dev.kermes.protocol.json;

import dev.kermes.protocol.Slice;
import java.util.Arrays;

/** An array of bytes that grows as they are added. */
public final class Bytes {
    private final Slice view = new Slice();
    private byte[] array;
    private int length;

    public Bytes(int capacity) {
        array = new byte[capacity];
    }

    public int length() {
        return length;
    }

    /** Good until more is added. */
    public byte[] array() {
        return array;
    }

    /** The bytes from an offset on, until the next call. */
    public Slice from(int start) {
        return view.set(array, start, length - start);
    }

    public byte[] toArray() {
        return array.length == length ? array : Arrays.copyOf(array, length);
    }

    public void add(int b) {
        setLength(length + 1L);
        array[length - 1] = (byte) b;
    }

    public void add(Slice bytes) {
        add(bytes.array(), bytes.offset(), bytes.offset() + bytes.length());
    }

    public void add(byte[] bytes, int start, int end) {
        int at = length;
        setLength((long) length + end - start);
        System.arraycopy(bytes, start, array, at, end - start);
    }

    /** Drops the last bytes, or adds room for the caller to fill. */
    public void setLength(long newLength) {
        if (newLength > array.length) {
            if (newLength > Integer.MAX_VALUE) {
                throw new OutOfMemoryError("No array holds " + newLength + " bytes");
            }
            array = Arrays.copyOf(array, (int) Math.max(newLength, Math.min(2L * array.length, 1 << 30)));
        }
        length = (int) newLength;
    }
}
