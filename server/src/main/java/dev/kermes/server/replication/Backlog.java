package dev.kermes.server.replication;

import dev.kermes.protocol.Slice;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The newest bytes of the replication stream. All replicas read this one copy, each at its own offset. An offset is the
 * count of the stream's bytes before it, so Redis's name for the byte there is one more.
 */
final class Backlog {
    static final int CHUNK_BYTES = 16 << 10;
    private static final int SMALLEST_RING = 16;

    /** A chunk's place follows from its offset. The length is a power of two. */
    private byte[] @Nullable [] ring = new byte[SMALLEST_RING][];

    private byte @Nullable [] spare;
    private Runnable beforeGrowing = () -> {};
    private long start;
    private long end;

    /** The task runs before each new chunk, and should {@link #trim}. */
    void beforeGrowing(Runnable task) {
        beforeGrowing = task;
    }

    long start() {
        return start;
    }

    long end() {
        return end;
    }

    long size() {
        return end - start;
    }

    /** Forgets all bytes, and goes on from this offset. */
    void reset(long offset) {
        ring = new byte[SMALLEST_RING][];
        spare = null;
        start = offset;
        end = offset;
    }

    void add(Slice bytes) {
        for (int done = 0; done < bytes.length(); ) {
            int at = within(end);
            byte[] chunk = at == 0 || start == end ? grow() : chunk(end);
            int step = Math.min(bytes.length() - done, CHUNK_BYTES - at);
            System.arraycopy(bytes.array(), bytes.offset() + done, chunk, at, step);
            end += step;
            done += step;
        }
    }

    /** Points the view at the first bytes that lie side by side between two offsets, and returns it. */
    Slice peek(long from, long to, Slice view) {
        assert start <= from && from < to && to <= end;
        return view.set(chunk(from), within(from), (int) Math.min(to - from, CHUNK_BYTES - within(from)));
    }

    /** Frees the chunks that end at or before an offset. */
    void trim(long offset) {
        for (long next = start - within(start) + CHUNK_BYTES; next <= offset; next += CHUNK_BYTES) {
            spare = chunk(start);
            ring[place(start, ring.length)] = null;
            start = next;
        }
    }

    private byte[] grow() {
        beforeGrowing.run();
        if ((size() + within(start)) / CHUNK_BYTES >= ring.length) {
            byte[] @Nullable [] larger = new byte[2 * ring.length][];
            for (long offset = start - within(start); offset < end; offset += CHUNK_BYTES) {
                larger[place(offset, larger.length)] = chunk(offset);
            }
            ring = larger;
        }
        byte[] chunk = spare != null ? spare : new byte[CHUNK_BYTES];
        spare = null;
        ring[place(end, ring.length)] = chunk;
        return chunk;
    }

    private byte[] chunk(long offset) {
        return Objects.requireNonNull(ring[place(offset, ring.length)]);
    }

    private static int within(long offset) {
        return (int) offset & (CHUNK_BYTES - 1);
    }

    private static int place(long offset, int ringLength) {
        return (int) (offset / CHUNK_BYTES) & (ringLength - 1);
    }
}
