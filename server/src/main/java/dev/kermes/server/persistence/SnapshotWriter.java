package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.AtomicFile;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.rdb.Crc64;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.InterruptedIOException;
import java.io.UncheckedIOException;
import java.nio.channels.Channels;
import java.nio.file.Path;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Takes a snapshot's bytes to their target on another thread, through a few blocks that go back and forth. Asides collect in a
 * file of their own and join the rest at the end.
 */
final class SnapshotWriter {
    static final int BLOCK_BYTES = 128 << 10;
    private static final int BLOCKS = 8;

    private enum Kind {
        MAIN,
        ASIDE,
        COMMIT,
        ABORT
    }

    private record Message(Kind kind, Slice bytes) {}

    private final PersistenceContext context;
    private final Path near;
    private final SnapshotTarget target;
    private final boolean isRdb;
    private final @Nullable Crc64 crc;
    private final BlockingQueue<Message> filled = new LinkedBlockingQueue<>();
    private final BlockingQueue<Slice> spare = new LinkedBlockingQueue<>();
    private final CompletableFuture<@Nullable IOException> outcome = new CompletableFuture<>();
    private volatile boolean failed;
    private volatile @Nullable String abortReason;
    private int blocksMade;
    private @Nullable AtomicFile asides;

    /** The file for asides is named after {@code near}. */
    SnapshotWriter(PersistenceContext context, Path near, SnapshotTarget target, boolean isRdb) {
        this.context = context;
        this.near = near;
        this.target = target;
        this.isRdb = isRdb;
        crc = isRdb && context.config().rdbchecksum.get() ? new Crc64() : null;
        context.background().execute(this::run);
    }

    /** Moves up to a block from the queue. Returns false if the disk is behind and it may not wait. */
    boolean take(ByteQueue queue, boolean aside, boolean mayWait) {
        Slice block = spare.poll();
        if (block == null && blocksMade < BLOCKS) {
            blocksMade++;
            block = Slice.of(new byte[BLOCK_BYTES]);
        }
        if (block == null && !mayWait) {
            return false;
        }
        byte[] bytes = (block == null ? next(spare) : block).array();
        filled.add(new Message(aside ? Kind.ASIDE : Kind.MAIN, new Slice().set(bytes, 0, queue.moveTo(bytes))));
        return true;
    }

    /** Says that no more bytes come. With a reason to abort, the target stays as it was. */
    void end(@Nullable String abortReason) {
        this.abortReason = abortReason;
        filled.add(new Message(abortReason == null ? Kind.COMMIT : Kind.ABORT, new Slice()));
    }

    /** Whether writing has failed. It still takes bytes, and drops them, until {@link #end}. */
    boolean hasFailed() {
        return failed;
    }

    boolean isDone() {
        return outcome.isDone();
    }

    /** Waits for the end, and returns why the target was not replaced, or null if it was. */
    @Nullable
    IOException await() {
        return outcome.join();
    }

    private void run() {
        IOException failure = null;
        Message message = new Message(Kind.MAIN, new Slice());
        Closeable spill = this::deleteAsides;
        try (target;
                spill) {
            for (message = next(filled); message.bytes.length() > 0; message = next(filled)) {
                if (message.kind == Kind.ASIDE) {
                    asides = asides == null ? new AtomicFile(near) : asides;
                    asides.write(message.bytes);
                } else {
                    write(message.bytes);
                }
                giveBack(message);
            }
            if (message.kind == Kind.ABORT) {
                throw new InterruptedIOException(abortReason);
            }
            commit();
        } catch (IOException | RuntimeException | OutOfMemoryError e) {
            failure = e instanceof IOException io ? io : new IOException(e);
            failed = true;
        }
        for (; message.kind == Kind.MAIN || message.kind == Kind.ASIDE; message = next(filled)) {
            giveBack(message);
        }
        outcome.complete(failure);
        context.wakeLoop().run();
    }

    private void commit() throws IOException {
        try (InputStream in = asides == null
                ? InputStream.nullInputStream()
                : Channels.newInputStream(DataFiles.open(asides.temporary()))) {
            byte[] bytes = new byte[BLOCK_BYTES];
            for (int count = in.read(bytes); count > 0; count = in.read(bytes)) {
                write(new Slice().set(bytes, 0, count));
            }
        }
        if (isRdb) {
            target.write(RdbWriter.trailer(crc));
        }
        target.commit();
    }

    private void write(Slice bytes) throws IOException {
        if (crc != null) {
            crc.update(bytes);
        }
        target.write(bytes);
    }

    private void deleteAsides() throws IOException {
        if (asides != null) {
            asides.close();
        }
    }

    private void giveBack(Message message) {
        if (message.bytes.length() > 0) {
            spare.add(message.bytes);
        }
        context.wakeLoop().run();
    }

    private static <T> T next(BlockingQueue<T> queue) {
        try {
            return queue.take();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new UncheckedIOException(new InterruptedIOException("Interrupted while writing a snapshot"));
        }
    }
}
