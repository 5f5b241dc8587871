package dev.kermes.server.types;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;

/**
 * A small collection inside its cell: a count, then strings side by side, each after its length. A string is named by
 * its position, which holds until something before it changes.
 */
final class Packed {
    static final int NOT_FOUND = -1;

    /** The position of the first string. */
    static final int FIRST = 4;

    /** However the limits are set, no more is packed. */
    private static final int MAX_BYTES = 1 << 28;

    private final Cell cell;
    private final Memory memory;
    private long address;
    private int end;

    Packed(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
        refresh();
    }

    int count() {
        return end == FIRST ? 0 : memory.getInt(address);
    }

    /** The position after the last string. */
    int end() {
        return end;
    }

    boolean hasRoomFor(long bytes) {
        return end + bytes < MAX_BYTES;
    }

    int next(int at) {
        int length = length(at);
        return at + Lengths.width(length) + length;
    }

    int skip(int at, int strings) {
        int position = at;
        for (int i = 0; i < strings; i++) {
            position = next(position);
        }
        return position;
    }

    int length(int at) {
        return Lengths.read(memory, address + at);
    }

    /** The address of a string's bytes, until the next change. */
    long bytesAt(int at) {
        return address + at + Lengths.width(length(at));
    }

    Slice get(int at) {
        return memory.read(bytesAt(at), length(at));
    }

    /** Looks at the first of every {@code stride} strings. */
    int find(Slice wanted, int stride) {
        for (int at = FIRST; at < end; at = skip(at, stride)) {
            if (length(at) == wanted.length() && memory.matches(bytesAt(at), wanted)) {
                return at;
            }
        }
        return NOT_FOUND;
    }

    /** Replaces {@code removed} strings at a position with the given ones. If it fails, nothing changed. */
    void splice(int at, int removed, Slice... added) {
        int count = count() - removed + added.length;
        int bytes = 0;
        for (Slice string : added) {
            bytes += Lengths.width(string.length()) + string.length();
        }
        long to = cell.length() == 0
                ? cell.splice(0, 0, FIRST + bytes) + FIRST
                : cell.splice(at, skip(at, removed) - at, bytes);
        for (Slice string : added) {
            to = Lengths.write(memory, to, string.length());
            memory.write(to, string);
            to += string.length();
        }
        refresh();
        memory.putInt(address, count);
    }

    private void refresh() {
        address = cell.address();
        end = Math.max(cell.length(), FIRST);
    }
}
