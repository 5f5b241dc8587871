package dev.kermes.server.scripting;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import java.util.Arrays;

/** A string being built for a script, which may not outgrow the script's memory. */
final class Bytes {
    private static final int FIRST_CAPACITY = 128;
    private static final int KEPT_CAPACITY = 16 << 10;

    private final ScriptWatchdog watchdog;
    private byte[] array = new byte[FIRST_CAPACITY];
    private int length;

    Bytes(ScriptWatchdog watchdog) {
        this.watchdog = watchdog;
    }

    int length() {
        return length;
    }

    /** Valid until the next change. */
    Slice slice() {
        return new Slice().set(array, 0, length);
    }

    void clear() {
        length = 0;
        if (array.length > KEPT_CAPACITY) {
            array = new byte[FIRST_CAPACITY];
        }
    }

    Bytes add(int b) {
        reserve(1);
        array[length++] = (byte) b;
        return this;
    }

    Bytes add(Slice bytes) {
        reserve(bytes.length());
        System.arraycopy(bytes.array(), bytes.offset(), array, length, bytes.length());
        length += bytes.length();
        return this;
    }

    Bytes add(String text) {
        return add(Slice.of(text));
    }

    Bytes addDecimal(long number) {
        reserve(Integers.MAX_LENGTH);
        length = Integers.write(number, array, length);
        return this;
    }

    /** A line of RESP that announces so many items or bytes. */
    Bytes addHeader(char type, int count) {
        reserve(Integers.MAX_LENGTH);
        array[length] = (byte) type;
        length = Integers.write(count, array, length + 1);
        return endLine();
    }

    Bytes endLine() {
        reserve(2);
        array[length++] = '\r';
        array[length++] = '\n';
        return this;
    }

    /** The low {@code size} bytes of the number, and zeros for those beyond its eight. */
    Bytes addBinary(long number, int size, boolean bigEndian) {
        for (int i = 0; i < size; i++) {
            int place = bigEndian ? size - 1 - i : i;
            add(place < Long.BYTES ? (int) (number >>> (Byte.SIZE * place)) : 0);
        }
        return this;
    }

    /** The inverse of {@link #addBinary}. */
    static long readBinary(Slice bytes, int start, int size, boolean bigEndian) {
        long number = 0;
        for (int i = 0; i < size; i++) {
            number = number << Byte.SIZE | (bytes.at(start + (bigEndian ? i : size - 1 - i)) & 0xff);
        }
        return number;
    }

    private void reserve(int count) {
        if (count > array.length - length) {
            grow((long) length + count);
        }
    }

    private void grow(long needed) {
        watchdog.requireRoom(needed);
        array = Arrays.copyOf(array, (int) Math.min(needed + needed / 2, Integer.MAX_VALUE - 16));
    }
}
