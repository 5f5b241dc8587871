package dev.kermes.server.type.set;

import dev.kermes.server.memory.Memory;
import dev.kermes.server.value.Cell;

/** Distinct integers inside a cell, in ascending order. The first byte gives the width of each: 2, 4 or 8 bytes. */
final class PackedIntegers {
    /** However the limits are set, no more are packed. */
    static final int MAX_COUNT = 1 << 25;

    private final Cell cell;
    private final Memory memory;
    private long first;
    private int width;
    private int count;

    PackedIntegers(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
        first = cell.address() + 1;
        width = cell.length() == 0 ? 0 : memory.getByte(cell.address());
        count = width == 0 ? 0 : (cell.length() - 1) >> Integer.numberOfTrailingZeros(width);
    }

    int count() {
        return count;
    }

    long get(int index) {
        return read(index, width);
    }

    /** The number's index. If it is absent, the complement of the index that it would have. */
    int find(long number) {
        int low = 0;
        int high = count;
        while (low < high) {
            int middle = (low + high) >>> 1;
            long found = get(middle);
            if (found == number) {
                return middle;
            } else if (found < number) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return ~low;
    }

    /** If it fails, nothing changed. */
    void insert(int index, long number) {
        int needed = widthOf(number);
        if (needed <= width) {
            cell.splice(1 + index * width, 0, width);
            first = cell.address() + 1;
        } else {
            cell.resize(1 + (count + 1) * needed);
            first = cell.address() + 1;
            int oldWidth = width;
            width = needed;
            memory.putByte(cell.address(), width);
            for (int i = count - 1; i >= 0; i--) {
                write(i < index ? i : i + 1, read(i, oldWidth));
            }
        }
        write(index, number);
        count++;
    }

    /** Takes in another's numbers in one pass, unless there would be more than {@code most}. Says whether it did. */
    boolean addAll(PackedIntegers other, long most) {
        long[] union = new long[count + other.count];
        int size = 0;
        for (int i = 0, j = 0; i < count || j < other.count; size++) {
            long own = i < count ? get(i) : Long.MAX_VALUE;
            long added = j < other.count ? other.get(j) : Long.MAX_VALUE;
            union[size] = Math.min(own, added);
            i += own <= added ? 1 : 0;
            j += added <= own ? 1 : 0;
        }
        if (size > most) {
            return false;
        }
        int needed = Math.max(widthOf(union[0]), widthOf(union[size - 1]));
        cell.resize(1 + size * needed);
        first = cell.address() + 1;
        width = needed;
        memory.putByte(cell.address(), width);
        for (count = 0; count < size; count++) {
            write(count, union[count]);
        }
        return true;
    }

    void remove(int index) {
        cell.splice(1 + index * width, width, 0);
        first = cell.address() + 1;
        count--;
    }

    private static int widthOf(long number) {
        return number == (short) number ? Short.BYTES : number == (int) number ? Integer.BYTES : Long.BYTES;
    }

    private long read(int index, int bytes) {
        int unused = Long.SIZE - Byte.SIZE * bytes;
        return memory.getLong(first, index * bytes) << unused >> unused;
    }

    private void write(int index, long number) {
        long at = first + (long) index * width;
        switch (width) {
            case Short.BYTES -> memory.putShort(at, (int) number);
            case Integer.BYTES -> memory.putInt(at, (int) number);
            default -> memory.putLong(at, number);
        }
    }
}
