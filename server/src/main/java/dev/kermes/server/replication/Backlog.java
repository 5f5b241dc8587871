package dev.kermes.server.replication;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Overflow;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The newest bytes of the replication stream. All replicas read this one copy, each at its own offset. An offset is the
 * count of the stream's bytes before it, so Redis's name for the byte there is one more.
 */
final class Backlog {
    static final int CHUNK_BYTES = 16 << 10;
    static final int USUAL_HEAP_BYTES = 16 << 20;
    private static final int SMALLEST_RING = 16;

    /** It has one of the two. */
    private record Chunk(@Nullable Slice bytes, Overflow.@Nullable Chunk stored) {}

    private final Overflow overflow;
    private final long heapBytes;
    private final byte[] loaded = new byte[CHUNK_BYTES];

    /** A chunk's place follows from its offset. The length is a power of two. */
    private @Nullable Chunk[] ring = new Chunk[SMALLEST_RING];

    private byte[] newest = {};
    private byte @Nullable [] spare;
    private Runnable beforeGrowing = () -> {};
    private long start;
    private long end;
    private long offHeapBytes;

    /** Once it has {@code heapBytes} on the heap, each full chunk is offered to the overflow. */
    Backlog(Overflow overflow, long heapBytes) {
        this.overflow = overflow;
        this.heapBytes = heapBytes;
    }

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

    long offHeapBytes() {
        return offHeapBytes;
    }

    /** Forgets all bytes, and goes on from this offset. */
    void reset(long offset) {
        trim(end);
        ring = new Chunk[SMALLEST_RING];
        spare = null;
        start = offset;
        end = offset;
    }

    void add(Slice bytes) {
        for (int done = 0; done < bytes.length(); ) {
            int at = within(end);
            if (at == 0 || start == end) {
                grow();
            }
            int step = Math.min(bytes.length() - done, CHUNK_BYTES - at);
            System.arraycopy(bytes.array(), bytes.offset() + done, newest, at, step);
            end += step;
            done += step;
        }
    }

    /** Points the view at the first bytes that lie side by side between two offsets. It is good until the next call. */
    Slice peek(long from, long to, Slice view) {
        assert start <= from && from < to && to <= end;
        Chunk chunk = chunk(from);
        if (chunk.stored != null) {
            chunk.stored.read(loaded);
        }
        byte[] bytes = chunk.bytes == null ? loaded : chunk.bytes.array();
        return view.set(bytes, within(from), (int) Math.min(to - from, CHUNK_BYTES - within(from)));
    }

    /** Frees the chunks that end at or before an offset. */
    void trim(long offset) {
        for (long next = start - within(start) + CHUNK_BYTES; next <= offset; next += CHUNK_BYTES) {
            Chunk chunk = chunk(start);
            if (chunk.stored != null) {
                chunk.stored.free();
                offHeapBytes -= CHUNK_BYTES;
            } else if (chunk.bytes != null) {
                spare = chunk.bytes.array();
            }
            ring[place(start, ring.length)] = null;
            start = next;
        }
    }

    private void grow() {
        beforeGrowing.run();
        if (start < end && size() - offHeapBytes > heapBytes) {
            storeNewest();
        }
        if ((size() + within(start)) / CHUNK_BYTES >= ring.length) {
            @Nullable Chunk[] larger = new Chunk[2 * ring.length];
            for (long offset = start - within(start); offset < end; offset += CHUNK_BYTES) {
                larger[place(offset, larger.length)] = chunk(offset);
            }
            ring = larger;
        }
        newest = spare != null ? spare : new byte[CHUNK_BYTES];
        spare = null;
        ring[place(end, ring.length)] = new Chunk(Slice.of(newest), null);
    }

    private void storeNewest() {
        Overflow.Chunk stored = overflow.store(Slice.of(newest));
        if (stored != null) {
            ring[place(end - 1, ring.length)] = new Chunk(null, stored);
            offHeapBytes += CHUNK_BYTES;
            spare = newest;
        }
    }

    private Chunk chunk(long offset) {
        return Objects.requireNonNull(ring[place(offset, ring.length)]);
    }

    private static int within(long offset) {
        return (int) offset & (CHUNK_BYTES - 1);
    }

    private static int place(long offset, int ringLength) {
        return (int) (offset / CHUNK_BYTES) & (ringLength - 1);
    }
}
