package dev.kermes.server.types;

import dev.kermes.server.memory.Memory;
import java.util.function.LongBinaryOperator;

/**
 * A string as bits, where bit 0 is the highest of the first byte. Bits past the end read as 0, and are not written: grow
 * the {@link Text} first. A view is good until the string changes its length.
 */
public final class Bitmap {
    /** What an absent key reads as. */
    public static Bitmap empty(Memory memory) {
        return new Bitmap(memory, 0, 0);
    }

    private final Memory memory;
    private final long address;
    private final int length;

    Bitmap(Memory memory, long address, int length) {
        this.memory = memory;
        this.address = address;
        this.length = length;
    }

    /** In bytes. */
    public int length() {
        return length;
    }

    /** From 1 to 64 bits, as the low bits of the result. */
    public long get(long offset, int width) {
        int skipped = (int) (offset & 7);
        long bits = ordered(offset >> 3) << skipped;
        if (skipped + width > Long.SIZE) {
            bits |= ordered((offset >> 3) + Long.BYTES) >>> (Long.SIZE - skipped);
        }
        return bits >>> (Long.SIZE - width);
    }

    /** Stores the low bits of a value. */
    public void set(long offset, int width, long value) {
        long end = offset + width;
        assert end <= 8L * length;
        for (long bit = offset; bit < end; bit = (bit | 7) + 1) {
            long next = Math.min((bit | 7) + 1, end);
            int below = (int) (-next & 7);
            int mask = ((1 << (int) (next - bit)) - 1) << below;
            int part = (int) (value >>> (end - next)) << below;
            long at = address + (bit >> 3);
            memory.putByte(at, (memory.getByte(at) & ~mask) | (part & mask));
        }
    }

    /** How many bits are set from {@code first} up to, but without, {@code end}. */
    public long count(long first, long end) {
        if (first >= end) {
            return 0;
        }
        int firstWord = (int) (first >> 6);
        int lastWord = (int) ((end - 1) >> 6);
        long count = Long.bitCount(ordered(8L * lastWord) & (-1L << -end));
        for (int word = firstWord; word < lastWord; word++) {
            count += Long.bitCount(memory.getLong(address + 8L * word));
        }
        return count - Long.bitCount(ordered(8L * firstWord) & ~(-1L >>> first));
    }

    /** The first bit of this value from {@code first} up to, but without, {@code end}; -1 if there is none. */
    public long find(boolean set, long first, long end) {
        long flip = set ? 0 : -1;
        long mask = -1L >>> first;
        for (long bit = first & -Long.SIZE; bit < end; bit += Long.SIZE) {
            long matches = (word(bit >> 3) ^ flip) & Long.reverseBytes(mask);
            if (matches != 0) {
                long found = bit + Long.numberOfLeadingZeros(Long.reverseBytes(matches));
                return found < end ? found : -1;
            }
            mask = -1;
        }
        return -1;
    }

    /** Starts with the bytes of another bitmap, which is no longer than this. */
    public void copy(Bitmap other) {
        if (other.length > 0) {
            memory.copy(other.address, address, other.length);
        }
    }

    /** Combines every word with that of another bitmap, by an operator that works bit by bit. */
    public void combine(Bitmap other, LongBinaryOperator operator) {
        // Where the other has ended, an operator such as OR has nothing to do.
        boolean zerosMatter = operator.applyAsLong(0, 0) != 0 || operator.applyAsLong(-1, 0) != -1;
        int end = zerosMatter ? length : Math.min(length, other.length);
        int at = 0;
        for (; at <= end - Long.BYTES; at += Long.BYTES) {
            memory.putLong(address + at, operator.applyAsLong(memory.getLong(address + at), other.word(at)));
        }
        for (long rest = operator.applyAsLong(word(at), other.word(at)); at < end; at++, rest >>>= 8) {
            memory.putByte(address + at, (int) rest);
        }
    }

    /** Eight bytes, with the first bit highest. */
    private long ordered(long index) {
        return Long.reverseBytes(word(index));
    }

    /** Eight bytes as memory reads them: the first is lowest. */
    private long word(long index) {
        if (index <= length - Long.BYTES) {
            return memory.getLong(address + index);
        }
        long word = 0;
        for (long at = length - 1L; at >= index; at--) {
            word = (word << 8) | memory.getByte(address + at);
        }
        return word;
    }
}
