package dev.kermes.server.types;

import dev.kermes.server.memory.Memory;

/**
 * Elements of a list side by side in a cell: all of a packed list, or one part of a {@link Chain}. The cell holds their
 * count (2 bytes), the length of a gap (2), the gap, and the elements.
 *
 * <p>The gap lets the left end move without moving the elements. It is opened and closed in proportion to their bytes,
 * so pushes and pops there cost O(1) on average and a short list wastes nothing. An address holds until the next change.
 */
final class Chunk {
    static final int HEADER_BYTES = 4;

    private static final int GAP = 2;
    private static final int WIDEST_GAP = 0xffff;

    /** The limit in bytes when the setting counts elements. */
    private static final int COUNTED_BYTES = 8 << 10;

    private final Cell cell;
    private final Memory memory;
    private long address;
    private int length;

    Chunk(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
        refresh();
    }

    int count() {
        return length == 0 ? 0 : memory.getShort(address);
    }

    long first() {
        return length == 0 ? address : address + HEADER_BYTES + memory.getShort(address + GAP);
    }

    long end() {
        return address + length;
    }

    /** The bytes of the elements. */
    int bytes() {
        return (int) (end() - first());
    }

    /** Whether {@code list-max-listpack-size} allows so many more elements and bytes. */
    boolean hasRoomFor(int elements, int bytes) {
        return bytes <= maxBytes() - bytes() && elements <= maxCount() - count();
    }

    /** Whether it is within half of the limit, so that a list packed again does not at once become a chain. */
    boolean isSmall() {
        return cell.limits().listMaxListpackSize < 0
                ? bytes() <= maxBytes() / 2
                : count() <= maxCount() / 2 && bytes() <= maxBytes();
    }

    /** The address of an element, or the end for an index of {@link #count}. */
    long seek(int index) {
        int count = count();
        long at = index <= count / 2 ? first() : end();
        if (index <= count / 2) {
            for (int i = 0; i < index; i++) {
                at = ListElement.next(memory, at);
            }
        } else {
            for (int i = count; i > index; i--) {
                at = ListElement.previous(memory, at);
            }
        }
        return at;
    }

    void insert(int index, ListElement element) {
        long at = seek(index);
        element.write(memory, splice(at, at, element.size(), 1));
    }

    /** Returns false, and changes nothing, if the chunk would outgrow its limit. */
    boolean replace(int index, ListElement element) {
        long at = seek(index);
        long next = ListElement.next(memory, at);
        if (!hasRoomFor(0, element.size() - (int) (next - at))) {
            return false;
        }
        element.write(memory, splice(at, next, element.size(), 0));
        return true;
    }

    /** Copies another chunk's elements from an index on to the end of this one. */
    void append(Chunk other, int index) {
        long from = other.seek(index);
        int bytes = (int) (other.end() - from);
        memory.copy(from, splice(end(), end(), bytes, other.count() - index), bytes);
    }

    void remove(int index, int elements) {
        splice(seek(index), seek(index + elements), 0, -elements);
    }

    /** Removes up to {@code most} equal elements, those nearest to an end, and returns how many. */
    int removeEqual(ListElement element, End from, long most) {
        long at = from == End.LEFT ? first() : startOfLast(element, most);
        long kept = at; // Where the next run of kept elements belongs.
        long run = at;
        int removed = 0;
        while (at < end() && removed < most) {
            long next = ListElement.next(memory, at);
            if (element.isAt(memory, at)) {
                if (kept < run) {
                    memory.copy(run, kept, (int) (at - run));
                }
                kept += at - run;
                run = next;
                removed++;
            }
            at = next;
        }
        if (removed > 0) {
            splice(kept, run, 0, -removed);
        }
        return removed;
    }

    /** Where the last {@code most} equal elements begin; the end if there is none. */
    private long startOfLast(ListElement element, long most) {
        long first = first();
        long start = end();
        int found = 0;
        for (long at = end(); at > first && found < most; ) {
            at = ListElement.previous(memory, at);
            if (element.isAt(memory, at)) {
                start = at;
                found++;
            }
        }
        return start;
    }

    /** Replaces the bytes between two addresses with room for {@code added}, and returns that room's address. */
    private long splice(long from, long to, int added, int countChange) {
        int count = count() + countChange;
        int removed = (int) (to - from);
        int before = (int) (from - first());
        int bytes = bytes() - removed + added;
        int gap = length == 0 ? 0 : memory.getShort(address + GAP);
        if (length == 0) {
            cell.resize(HEADER_BYTES + added);
        } else if (before > 0) {
            cell.splice((int) (from - address), removed, added);
        } else if (added <= gap + removed) {
            gap += removed - added;
        } else {
            // Room for more elements like this one, but for no more than the chunk may take.
            int more = Math.min(maxCount() - count, Math.min(bytes / 8, maxBytes() - bytes) / added);
            int spare = Math.max(more, 0) * added;
            cell.splice(HEADER_BYTES, gap + removed, spare + added);
            gap = spare;
        }
        if (gap > Math.min(bytes / 4, WIDEST_GAP)) {
            cell.splice(HEADER_BYTES, gap, 0);
            gap = 0;
        }
        refresh();
        memory.putShort(address, count);
        memory.putShort(address + GAP, gap);
        return address + HEADER_BYTES + gap + before;
    }

    private int maxBytes() {
        long setting = cell.limits().listMaxListpackSize;
        return (setting < 0 ? 2048 << (int) Math.min(-setting, 5) : COUNTED_BYTES) - HEADER_BYTES;
    }

    private int maxCount() {
        long setting = cell.limits().listMaxListpackSize;
        return setting < 0 ? Integer.MAX_VALUE : (int) Math.max(setting, 1);
    }

    private void refresh() {
        address = cell.address();
        length = cell.length();
    }
}
