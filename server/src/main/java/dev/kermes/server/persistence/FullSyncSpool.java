package dev.kermes.server.persistence;

import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.memory.HeapShares;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * An RDB file on its way to replicas, which each read it at their own position. It is either a saved file, or a snapshot
 * that is still being written, by another thread.
 *
 * <p>Such a snapshot passes through a ring in memory. While the ring is half full the walk rests, so replicas that keep
 * up set the pace and no disk is needed. Once one is too slow for that, or writers' old values fill the ring, the rest
 * goes to a file with no name. Either way, nobody waits for a replica.
 */
public final class FullSyncSpool {
    private static final int RING_BYTES = HeapShares.forQueue(8 << 20);

    /** Each byte taken earns the walk this much rest, so the slowest pace is 10 MB a second. */
    private static final long REST_NS_PER_BYTE = 100;

    private static final long LONGEST_REST_NS = TimeUnit.SECONDS.toNanos(1);

    private final Path overflow;
    private byte[] ring = {};
    private @Nullable FileChannel file;
    private long fileStart = Long.MAX_VALUE;
    private long size;
    private long released;
    private long restUntilNs = System.nanoTime() + LONGEST_REST_NS;
    private boolean complete;
    private @Nullable String failure;

    FullSyncSpool(Path overflow) {
        this.overflow = overflow;
    }

    /** The bytes so far. */
    public synchronized long size() {
        return size;
    }

    public synchronized boolean isComplete() {
        return complete;
    }

    /** Why it will never be complete, or null. */
    public synchronized @Nullable String failure() {
        return failure;
    }

    /** Fills the start of an array from a position below the size, and returns the count of bytes. */
    public int read(long position, byte[] into) throws IOException {
        FileChannel from;
        long offset;
        int count;
        synchronized (this) {
            count = (int) Math.min(into.length, size - position);
            if (position < fileStart || file == null) {
                int at = (int) (position % RING_BYTES);
                count = (int) Math.min(Math.min(count, RING_BYTES - at), fileStart - position);
                System.arraycopy(ring, at, into, 0, count);
                return count;
            }
            from = file;
            offset = position - fileStart;
        }
        count = from.read(ByteBuffer.wrap(into, 0, count), offset);
        if (count <= 0) {
            throw new EOFException("the snapshot's file has been cut short");
        }
        return count;
    }

    /** No replica needs the bytes before this position any more. */
    public synchronized void release(long position) {
        long nowNs = System.nanoTime();
        long earnedNs = Math.max(0, restUntilNs - nowNs) + (position - released) * REST_NS_PER_BYTE;
        restUntilNs = nowNs + Math.min(earnedNs, LONGEST_REST_NS);
        released = position;
    }

    /** Frees it. A snapshot that is still being written ends. */
    public synchronized void discard() {
        fail("no replica wants it any more");
        try {
            if (file != null) {
                file.close();
            }
        } catch (IOException e) {
            // Nothing in it is needed.
        }
    }

    synchronized void fail(String cause) {
        failure = failure == null ? cause : failure;
    }

    /** Its bytes are those of this file, even if another takes its name. */
    synchronized void takeFrom(Path saved) {
        try {
            if (failure == null) {
                file = DataFiles.open(saved, READ);
                fileStart = 0;
                size = file.size();
                complete = true;
            }
        } catch (IOException e) {
            fail(DataFiles.describe(e));
        }
    }

    SnapshotTarget asTarget() {
        return new SnapshotTarget() {
            @Override
            public void write(Slice bytes) throws IOException {
                FileChannel to = keep(bytes);
                if (to != null) {
                    DataFiles.write(to, bytes.array(), bytes.offset(), bytes.length());
                }
                synchronized (FullSyncSpool.this) {
                    size += bytes.length();
                }
            }

            @Override
            public void commit() {
                synchronized (FullSyncSpool.this) {
                    complete = true;
                }
            }

            @Override
            public boolean isAhead() {
                synchronized (FullSyncSpool.this) {
                    boolean waitsForRoom = failure == null && file == null && size - released > RING_BYTES / 2;
                    return waitsForRoom && System.nanoTime() - restUntilNs < 0;
                }
            }

            @Override
            public boolean isUnwanted() {
                return failure() != null;
            }

            @Override
            public void close() {}
        };
    }

    /** Puts the bytes in the ring, or returns the file that is to take them. */
    private synchronized @Nullable FileChannel keep(Slice bytes) throws IOException {
        if (failure != null) {
            throw new IOException(failure);
        }
        if (file == null && size + bytes.length() - released > RING_BYTES) {
            file = DataFiles.open(overflow, CREATE_NEW, READ, WRITE, DELETE_ON_CLOSE);
            fileStart = size;
        }
        if (file == null) {
            if (ring.length < Math.min(size + bytes.length(), RING_BYTES)) {
                ring = Arrays.copyOf(ring, (int) Math.min(4 * (size + bytes.length()), RING_BYTES));
            }
            int at = (int) (size % RING_BYTES);
            int first = Math.min(bytes.length(), RING_BYTES - at);
            System.arraycopy(bytes.array(), bytes.offset(), ring, at, first);
            System.arraycopy(bytes.array(), bytes.offset() + first, ring, 0, bytes.length() - first);
        }
        return file;
    }
}
