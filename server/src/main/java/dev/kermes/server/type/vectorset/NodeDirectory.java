package dev.kermes.server.type.vectorset;

import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import java.nio.MappedByteBuffer;

/**
 * The addresses of a graph's nodes, by their numbers, which have no gaps. They stand in pages, so that growing copies
 * little. The header is the address of the list of pages, and the count.
 */
final class NodeDirectory {
    static final int HEADER_BYTES = 12;

    private static final int COUNT = 8;
    private static final int PAGE_BITS = 12;
    private static final int PAGE = 1 << PAGE_BITS;

    private final Memory memory;
    private final long header;

    NodeDirectory(Memory memory, long header) {
        this.memory = memory;
        this.header = header;
    }

    int count() {
        return memory.getInt(header, COUNT);
    }

    long get(int number) {
        return memory.getLong(slot(number));
    }

    /** The same for several, in a loop that is short enough for its waits to overlap. An export must not use it. */
    void getAll(int[] numbers, int count, long[] nodes) {
        long pages = memory.getLong(header);
        MappedByteBuffer list = memory.buffer(pages);
        for (int i = 0; i < count; i++) {
            long page = list.getLong((int) pages + (numbers[i] >>> PAGE_BITS) * Long.BYTES);
            nodes[i] = memory.buffer(page).getLong((int) page + (numbers[i] & (PAGE - 1)) * Long.BYTES);
        }
    }

    void set(int number, long node) {
        memory.putLong(slot(number), node);
    }

    /** Adds a number whose address is 0. If it fails, nothing changed. */
    void append() {
        int number = count();
        int place = number % PAGE;
        if (place == 0) {
            addPage(number / PAGE);
        } else if (place * Long.BYTES == memory.capacity(memory.getLong(pageSlot(number)))) {
            resize(pageSlot(number), place, Math.min(2 * place, PAGE));
        }
        memory.putInt(header + COUNT, number + 1);
        set(number, 0);
    }

    /** With {@code shrinks}, it may move to smaller blocks. It never fails. */
    void removeLast(boolean shrinks) {
        int number = count() - 1;
        int place = number % PAGE;
        memory.putInt(header + COUNT, number);
        if (place == 0) {
            memory.free(memory.getLong(pageSlot(number)));
        } else if (shrinks && 4 * place * Long.BYTES <= memory.capacity(memory.getLong(pageSlot(number)))) {
            resize(pageSlot(number), place, 2 * place);
        }
        if (number == 0) {
            memory.free(memory.getLong(header));
        }
    }

    /** Lets memory relocate a node, and the blocks that begin with its number. */
    void compact(int number) {
        if (number == 0) {
            relocate(header);
        }
        if (number % PAGE == 0) {
            relocate(pageSlot(number));
        }
        relocate(slot(number));
    }

    /** Without the nodes. */
    long footprint() {
        int last = count() - 1;
        return last < 0
                ? 0
                : memory.capacity(memory.getLong(header))
                        + (long) (last / PAGE) * PAGE * Long.BYTES
                        + memory.capacity(memory.getLong(pageSlot(last)));
    }

    private void addPage(int index) {
        long page = memory.allocate(Long.BYTES);
        try {
            if (index == 0) {
                memory.putLong(header, memory.allocate(Long.BYTES));
            } else {
                resize(header, index, index + 1);
            }
        } catch (OutOfSpace e) {
            memory.free(page);
            throw e;
        }
        memory.putLong(pageSlot(index * PAGE), page);
    }

    private void resize(long pointer, int kept, int slots) {
        memory.putLong(pointer, memory.resize(memory.getLong(pointer), kept * Long.BYTES, (long) slots * Long.BYTES));
    }

    private void relocate(long pointer) {
        memory.putLong(pointer, memory.relocate(memory.getLong(pointer)));
    }

    private long pageSlot(int number) {
        return memory.getLong(header) + (long) (number >>> PAGE_BITS) * Long.BYTES;
    }

    private long slot(int number) {
        return memory.getLong(pageSlot(number)) + (long) (number & (PAGE - 1)) * Long.BYTES;
    }
}
