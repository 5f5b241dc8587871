package dev.kermes.shell.io;

import java.io.IOException;
import java.io.InputStream;

/** Bytes that were read and not yet used. It grows only as bytes arrive, and shrinks again once they are used. */
public final class InputBuffer {
    private static final int USUAL_BYTES = 64 << 10;
    private static final int MAX_BYTES = Integer.MAX_VALUE - 8;

    private final InputStream source;
    private byte[] bytes = new byte[USUAL_BYTES];
    private int start;
    private int end;

    public InputBuffer(InputStream source) {
        this.source = source;
    }

    public byte[] bytes() {
        return bytes;
    }

    public int start() {
        return start;
    }

    public int end() {
        return end;
    }

    public int size() {
        return end - start;
    }

    /** Marks the bytes before this offset as used. */
    public void skipTo(int offset) {
        start = offset;
    }

    /** Waits for more bytes, which may move the unused ones. Returns false at the end of the stream. */
    public boolean fill() throws IOException {
        if (size() == MAX_BYTES) {
            throw new IOException("one item is larger than 2 GB");
        }
        if (start > 0 || end == bytes.length) {
            int capacity = (int) Math.min(2L * size(), MAX_BYTES);
            byte[] next = capacity <= USUAL_BYTES && bytes.length == USUAL_BYTES
                    ? bytes
                    : new byte[Math.max(capacity, USUAL_BYTES)];
            System.arraycopy(bytes, start, next, 0, size());
            bytes = next;
            end -= start;
            start = 0;
        }
        // Streams copy through a native buffer of the size that is asked for.
        int count = source.read(bytes, end, Math.min(bytes.length - end, USUAL_BYTES));
        end += Math.max(count, 0);
        return count >= 0;
    }
}
