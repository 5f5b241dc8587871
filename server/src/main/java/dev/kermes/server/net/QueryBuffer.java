package dev.kermes.server.net;

import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.memory.OffHeapBuffers;
import java.nio.ByteBuffer;

/** The bytes that a client has sent and the server has not run yet, side by side so that they parse in place. */
final class QueryBuffer {
    /** Java's arrays end just short of 2 GiB. */
    static final int MAX_BYTES = Integer.MAX_VALUE - 16;

    static final int KEPT_WHILE_BUSY = 4 << 20;
    private static final byte[] NOTHING = {};

    byte[] bytes = NOTHING;
    int start;
    int end;

    /** Parsed requests point into the bytes, and a command that polls for input must find them where they were. */
    boolean pinned;

    int size() {
        return end - start;
    }

    /** The capacity after {@link #add} of so many bytes. Growing by half keeps the copying linear. */
    int capacityFor(int count) {
        long needed = (long) (pinned ? end : size()) + count;
        boolean fits = count <= bytes.length - end || (needed <= bytes.length && start >= size() / 2);
        return fits ? bytes.length : (int) Math.min(Math.max(needed + needed / 2, 256), MAX_BYTES);
    }

    void add(ByteBuffer received, int offset, int count) {
        if (count > bytes.length - end) {
            int capacity = capacityFor(count);
            byte[] target = capacity == bytes.length ? bytes : new byte[capacity];
            int to = pinned ? start : 0;
            System.arraycopy(bytes, start, target, to, size());
            bytes = target;
            end = to + size();
            start = to;
        }
        received.get(offset, bytes, end, count);
        end += count;
    }

    /**
     * Grows as {@link #add} would, but to no more than {@code usualBytes} at once, and with the bytes outside the heap
     * meanwhile, which then need not hold both arrays. It does nothing while the query buffer is small.
     */
    void growThrough(OffHeapBuffers offHeap, int count, long usualBytes) {
        int capacity = capacityFor(count);
        if (pinned || capacity == bytes.length || size() < KEPT_WHILE_BUSY || offHeap.room() < size()) {
            return;
        }
        long least = size() + count + size() / 16L;
        ByteQueue parked = new ByteQueue();
        parked.setOverflow(offHeap);
        try {
            parked.add(bytes, start, size());
            clear();
            bytes = new byte[(int) Math.min(capacity, Math.max(least, usualBytes))];
            end = parked.moveTo(bytes);
        } finally {
            parked.discard();
        }
    }

    /** Call it only when no parsed request is in use any more. */
    void rewindIfEmpty() {
        if (start == end) {
            start = 0;
            end = 0;
            if (bytes.length > KEPT_WHILE_BUSY) {
                bytes = NOTHING;
            }
        }
    }

    /** Gives back the memory of an idle connection. */
    void trim() {
        if (start == end) {
            clear();
        }
    }

    void clear() {
        bytes = NOTHING;
        start = 0;
        end = 0;
    }
}
