package dev.kermes.server.type.hyperloglog;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;
import dev.kermes.server.memory.Memory;
import java.util.Arrays;
import java.util.StringJoiner;

/**
 * A working copy of a HyperLogLog's sparse form, which is a row of runs of equal registers:
 *
 * <pre>
 * 00nnnnnn            n + 1 zeros
 * 01nnnnnn nnnnnnnn   n + 1 zeros
 * 1vvvvvnn            n + 1 registers that hold v + 1
 * </pre>
 *
 * The same registers can be spelled in many ways. To get Redis's bytes, {@link #raise} splits and joins runs just where
 * Redis does. The bytes are a client's, and may be anything.
 */
final class SparseRegisters {
    /** What {@link #raise} did. */
    enum Outcome {
        UNCHANGED,
        RAISED,
        NEEDS_DENSE
    }

    /** Takes one run. */
    interface Visitor {
        void run(int first, int count, int value);
    }

    private static final int LONG_ZEROS = 0x40;
    private static final int VALUED = 0x80;
    private static final int MAX_SHORT_ZEROS = 64;
    private static final int MAX_VALUED = 4;
    private static final int MAX_VALUE = 32;

    /** No sound form is longer. */
    private static final int MAX_BYTES = 2 * Registers.COUNT;

    /** How many steps the search for runs to join takes. */
    private static final int JOIN_STEPS = 5;

    private static final long EACH_BYTE = 0x0101010101010101L;
    private static final long EACH_PAIR = 0x0001000100010001L;

    /** The registers that a run covers, by its first byte. A long run of zeros adds its second byte. */
    private static final int[] COUNTS = new int[256];

    static {
        Arrays.setAll(
                COUNTS, b -> 1 + (b >= VALUED ? b % MAX_VALUED : b >= LONG_ZEROS ? (b - LONG_ZEROS) << Byte.SIZE : b));
    }

    private final byte[] bytes = new byte[MAX_BYTES + 1];
    private final Slice view = new Slice();
    private int length;

    /** The run at which the last search ended, the one before it, and its first register. */
    private int at;

    private int previous;
    private int first;

    void clear() {
        length = putRun(0, Registers.COUNT, 0);
        rewind();
    }

    void load(Memory memory, long address, int byteCount) {
        if (byteCount > MAX_BYTES) {
            throw new HyperLogLog.Corrupt();
        }
        memory.read(address, bytes, 0, byteCount);
        length = byteCount;
        bytes[length] = 0; // Completes a run that is cut off.
        rewind();
    }

    Slice bytes() {
        return view.set(bytes, 0, length);
    }

    /** Shows the runs that lie within the registers, and then refuses them unless they add up. */
    void forEach(Visitor visitor) {
        int index = 0;
        for (int run = 0; run < length; run += widthAt(run)) {
            int count = countAt(run);
            if (index + count > Registers.COUNT) {
                throw new HyperLogLog.Corrupt();
            }
            visitor.run(index, count, valueAt(run));
            index += count;
        }
        if (index < Registers.COUNT) {
            throw new HyperLogLog.Corrupt();
        }
    }

    /** The runs in the notation of PFDEBUG DECODE. */
    String describe() {
        StringJoiner runs = new StringJoiner(" ");
        for (int run = 0; run < length; run += widthAt(run)) {
            String kind = valueAt(run) > 0 ? "v:" + valueAt(run) + "," : widthAt(run) == 1 ? "z:" : "Z:";
            runs.add(kind + countAt(run));
        }
        return runs.toString();
    }

    /** Makes a register hold at least this value, unless the form would have to grow beyond so many bytes. */
    Outcome raise(int index, int value, long maxBytes) {
        if (value > MAX_VALUE) {
            return Outcome.NEEDS_DENSE;
        }
        seek(index);
        int old = valueAt(at);
        if (old >= value) {
            return Outcome.UNCHANGED;
        }
        int before = index - first;
        int after = countAt(at) - before - 1;
        int growth = width(before) + 1 + width(after) - widthAt(at);
        if (growth > 0 && length + growth > Math.min(maxBytes, MAX_BYTES)) {
            return Outcome.NEEDS_DENSE;
        }
        shift(Math.min(at + widthAt(at), length), growth);
        putRun(putRun(putRun(at, before, old), 1, value), after, old);
        // The search goes on from the run before this one, which joining leaves in its place.
        first -= at > previous ? countAt(previous) : 0;
        at = previous;
        join(previous);
        return Outcome.RAISED;
    }

    /** Registers that come in ascending order are found in one pass. */
    private void seek(int index) {
        if (index < first || (at == previous && index < first + countAt(at))) {
            rewind();
        }
        int run = at;
        int last = previous;
        int start = first;
        while (run < length) {
            int eight = run + Long.BYTES <= length ? countOfEight(run) : Registers.COUNT;
            if (index >= start + eight) {
                start += eight;
                run += Long.BYTES;
                last = run - 1;
                continue;
            }
            int lead = bytes[run] & 0xff;
            boolean wide = lead >> 6 == 1;
            int count = wide ? COUNTS[lead] + (bytes[run + 1] & 0xff) : COUNTS[lead];
            if (index < start + count) {
                at = run;
                previous = last;
                first = start;
                return;
            }
            start += count;
            last = run;
            run += wide ? 2 : 1;
        }
        throw new HyperLogLog.Corrupt();
    }

    /** The registers in eight runs of one byte each, all at once. With a wider run among them, too many to skip. */
    private int countOfEight(int run) {
        long word = Words.get(bytes, run);
        long valued = (word >>> 7) & EACH_BYTE;
        if (((word >>> 6) & EACH_BYTE & ~valued) != 0) {
            return Registers.COUNT;
        }
        long counts = word & ((0x3f * EACH_BYTE) ^ (0x3c * valued));
        long pairs = (counts + (counts >>> 8)) & (0xff * EACH_PAIR);
        return Long.BYTES + (int) ((pairs * EACH_PAIR) >>> 48);
    }

    private void rewind() {
        at = 0;
        previous = 0;
        first = 0;
    }

    private void join(int from) {
        int run = from;
        for (int step = 0; step < JOIN_STEPS && run + 1 < length; step++) {
            int value = valueAt(run);
            if (value > 0 && value == valueAt(run + 1) && countAt(run) + countAt(run + 1) <= MAX_VALUED) {
                putRun(run, countAt(run) + countAt(run + 1), value);
                shift(run + 2, -1);
            } else {
                run += widthAt(run);
            }
        }
    }

    /** Moves the bytes from an offset on. */
    private void shift(int from, int distance) {
        System.arraycopy(bytes, from, bytes, from + distance, length - from);
        length += distance;
        bytes[length] = 0;
    }

    /** Writes nothing for an empty run. Returns the offset after it. */
    private int putRun(int run, int count, int value) {
        if (count > MAX_SHORT_ZEROS) {
            bytes[run] = (byte) (LONG_ZEROS | (count - 1) >> Byte.SIZE);
            bytes[run + 1] = (byte) (count - 1);
        } else if (count > 0) {
            bytes[run] = (byte) (value == 0 ? count - 1 : VALUED | (value - 1) << 2 | (count - 1));
        }
        return run + width(count);
    }

    private static int width(int count) {
        return count > MAX_SHORT_ZEROS ? 2 : Math.min(count, 1);
    }

    private int widthAt(int run) {
        return bytes[run] >= LONG_ZEROS ? 2 : 1;
    }

    private int countAt(int run) {
        return COUNTS[bytes[run] & 0xff] + (widthAt(run) == 2 ? bytes[run + 1] & 0xff : 0);
    }

    private int valueAt(int run) {
        return bytes[run] < 0 ? ((bytes[run] >> 2) & (MAX_VALUE - 1)) + 1 : 0;
    }
}
