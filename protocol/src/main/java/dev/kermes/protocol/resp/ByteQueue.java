package dev.kermes.protocol.resp;

import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.function.BooleanSupplier;

/** Bytes waiting to be sent. They are held in chunks, so that growing copies nothing and draining frees memory. */
public final class ByteQueue {
    private static final int FIRST_CHUNK = 256;
    private static final int LARGEST_CHUNK = 64 << 10;

    private final ArrayDeque<Slice> full = new ArrayDeque<>(2);
    private final BooleanSupplier mayGrow;
    private final int largestChunk;
    private long fullBytes;
    private boolean discarding;

    // The chunk being filled. RespWriter encodes straight into it.
    byte[] tail = new byte[FIRST_CHUNK];
    int tailEnd;
    private int tailStart;

    public ByteQueue() {
        this(() -> true);
    }

    /** {@code mayGrow} is asked before each new chunk. If it refuses, the queue starts to {@link #discard}. */
    public ByteQueue(BooleanSupplier mayGrow) {
        this(mayGrow, LARGEST_CHUNK);
    }

    /** A queue that is drained before it outgrows its largest chunk stops allocating. */
    public ByteQueue(BooleanSupplier mayGrow, int largestChunk) {
        this.largestChunk = largestChunk;
        this.mayGrow = mayGrow;
    }

    public long size() {
        return discarding ? 0 : fullBytes + tailEnd - tailStart;
    }

    public boolean isEmpty() {
        return size() == 0;
    }

    public int fullChunks() {
        return full.size();
    }

    public long bytesInLastChunk() {
        return size() - fullBytes;
    }

    /** Drops what is queued, and all that is added from now on. */
    public void discard() {
        truncate(0);
        discarding = true;
    }

    public boolean isDiscarding() {
        return discarding;
    }

    public void add(Slice bytes) {
        add(bytes.array(), bytes.offset(), bytes.length());
    }

    public void add(byte[] bytes, int offset, int length) {
        for (int done = 0; done < length && !discarding; ) {
            int step = Math.min(length - done, reserve(1));
            System.arraycopy(bytes, offset + done, tail, tailEnd, step);
            tailEnd += step;
            done += step;
        }
    }

    public void add(ByteBuffer bytes, int offset, int length) {
        for (int done = 0; done < length && !discarding; ) {
            int step = Math.min(length - done, reserve(1));
            bytes.get(offset + done, tail, tailEnd, step);
            tailEnd += step;
            done += step;
        }
    }

    /** Points {@code view} at the first bytes that lie side by side, and returns it. */
    public Slice peek(Slice view) {
        Slice first = full.peekFirst();
        return first == null
                ? view.set(tail, tailStart, (int) size())
                : view.set(first.array(), first.offset(), first.length());
    }

    /** Removes at most the bytes that {@link #peek} showed. */
    public void skip(int count) {
        Slice first = full.peekFirst();
        if (first == null) {
            tailStart += count;
            if (tailStart == tailEnd) {
                tailStart = 0;
                tailEnd = 0;
            }
            return;
        }
        fullBytes -= count;
        if (first.set(first.array(), first.offset() + count, first.length() - count)
                        .length()
                == 0) {
            full.removeFirst();
        }
    }

    public void drainTo(OutputStream out) throws IOException {
        Slice view = new Slice();
        while (!isEmpty()) {
            peek(view);
            out.write(view.array(), view.offset(), view.length());
            skip(view.length());
        }
    }

    public void moveTo(ByteQueue other) {
        for (Slice piece = new Slice(); !isEmpty(); skip(piece.length())) {
            other.add(peek(piece));
        }
    }

    /** Moves as many bytes as fit to the start of an array, and returns how many. */
    public int moveTo(byte[] target) {
        int count = (int) Math.min(size(), target.length);
        Slice piece = new Slice();
        for (int done = 0; done < count; ) {
            int step = Math.min(peek(piece).length(), count - done);
            System.arraycopy(piece.array(), piece.offset(), target, done, step);
            skip(step);
            done += step;
        }
        return count;
    }

    /** Takes back the newest bytes, until {@code size} are left. */
    public void truncate(long size) {
        tailEnd = tailStart + (int) Math.max(0, Math.min(size - fullBytes, tailEnd - tailStart));
        while (fullBytes > size) {
            Slice last = full.removeLast();
            fullBytes -= last.length();
            if (fullBytes < size) {
                full.addLast(last.part(0, (int) (size - fullBytes)));
                fullBytes = size;
            }
        }
    }

    /** The bytes that the queue holds on to, queued or not. */
    public long footprint() {
        return fullBytes + tail.length;
    }

    /** Gives back the chunk that an empty queue keeps for reuse. */
    public void trim() {
        if (isEmpty() && tail.length > FIRST_CHUNK) {
            startChunk(FIRST_CHUNK);
        }
    }

    /** Makes room for a few bytes side by side in {@link #tail}, and returns how many fit there. */
    int reserve(int count) {
        if (tail.length - tailEnd < count) {
            grow();
        }
        return tail.length - tailEnd;
    }

    /** Leaves a place for bytes that are not known yet. {@link #fill} it before the queue is drained. */
    Slice leaveGap() {
        Slice gap = new Slice();
        if (!discarding) {
            seal();
            full.addLast(gap);
        }
        return gap;
    }

    void fill(Slice gap, byte[] bytes, int length) {
        if (!discarding) {
            gap.set(bytes, 0, length);
            fullBytes += length;
        }
    }

    private void grow() {
        if (!discarding && !mayGrow.getAsBoolean()) {
            discard();
        }
        if (discarding) {
            tailStart = 0;
            tailEnd = 0;
        } else {
            seal();
            startChunk(Math.min(4 * tail.length, largestChunk));
        }
    }

    private void seal() {
        if (tailEnd > tailStart) {
            full.addLast(new Slice().set(tail, tailStart, tailEnd - tailStart));
            fullBytes += tailEnd - tailStart;
            tailStart = tailEnd;
        }
    }

    private void startChunk(int capacity) {
        tail = new byte[capacity];
        tailStart = 0;
        tailEnd = 0;
    }
}
