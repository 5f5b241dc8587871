package dev.kermes.server.type.vectorset;

import java.util.Arrays;

/** A binary heap of longs, with the least on top. */
final class LongHeap {
    private long[] values;
    private int size;

    LongHeap(int expected) {
        values = new long[expected];
    }

    int size() {
        return size;
    }

    long least() {
        return values[0];
    }

    void add(long value) {
        if (size == values.length) {
            values = Arrays.copyOf(values, 2 * size + 1);
        }
        int at = size++;
        while (at > 0 && value < values[(at - 1) >>> 1]) {
            values[at] = values[(at - 1) >>> 1];
            at = (at - 1) >>> 1;
        }
        values[at] = value;
    }

    long removeLeast() {
        long least = values[0];
        replaceLeast(values[--size]);
        return least;
    }

    void replaceLeast(long value) {
        int at = 0;
        for (int child = 1; child < size; child = 2 * at + 1) {
            child += child + 1 < size && values[child + 1] < values[child] ? 1 : 0;
            if (value <= values[child]) {
                break;
            }
            values[at] = values[child];
            at = child;
        }
        values[at] = value;
    }
}
