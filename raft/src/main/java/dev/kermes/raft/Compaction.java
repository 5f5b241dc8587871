package dev.kermes.raft;

import dev.kermes.raft.node.Node;
import dev.kermes.raft.node.NodeContext;
import dev.kermes.raft.store.Checkpoint;
import dev.kermes.server.config.Config;
import dev.kermes.server.persistence.SnapshotFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Replaces the start of the log with a snapshot. A leader saves data that is not committed yet, so the file is published
 * only when the log has caught up with it.
 */
final class Compaction {
    private static final long REST_AFTER_FAILURE_NS = TimeUnit.SECONDS.toNanos(10);

    /** One snapshot on its way. */
    private static final class Attempt {
        final Path file;
        final CompletableFuture<Checkpoint> checkpoint;
        final CompletableFuture<Boolean> result;
        final boolean wasRequested;
        boolean saved;

        @Nullable
        CompletableFuture<Long> publishedBytes;

        Attempt(Path file, CompletableFuture<Checkpoint> checkpoint, @Nullable CompletableFuture<Boolean> request) {
            this.file = file;
            this.checkpoint = checkpoint;
            result = request != null ? request : new CompletableFuture<>();
            wasRequested = request != null;
        }
    }

    private final Config config;
    private final RaftSettings settings;
    private final NodeContext context;
    private final Node node;
    private final SnapshotFiles files;
    private @Nullable Attempt attempt;
    private @Nullable CompletableFuture<Boolean> request;
    private long snapshotBytes;
    private long readBytesAtSnapshot;
    private long restsUntilNs = System.nanoTime();
    private boolean failed;

    Compaction(Config config, RaftSettings settings, NodeContext context, Node node, SnapshotFiles files) {
        this.config = config;
        this.settings = settings;
        this.context = context;
        this.node = node;
        this.files = files;
    }

    /** For a snapshot that starts after this call, and after which no log is kept for lagging followers. */
    CompletableFuture<Boolean> request() {
        if (request == null) {
            request = new CompletableFuture<>();
        }
        return request;
    }

    boolean isRunning() {
        return attempt != null;
    }

    boolean hasFailed() {
        return failed;
    }

    /** The data is about to be replaced with that of a snapshot of so many bytes. */
    void reset(long bytes) {
        snapshotBytes = bytes;
        readBytesAtSnapshot = 0;
        cancel();
    }

    void cancel() {
        if (attempt != null && attempt.publishedBytes == null) {
            Attempt cancelled = attempt;
            attempt = null;
            files.cancelSave();
            discard(cancelled, new IOException("the data has been replaced meanwhile"));
        }
    }

    /** {@code proposer} is null on a follower. */
    void step(LogApplier applier, @Nullable Proposer proposer) {
        if (attempt != null) {
            advance(attempt);
        } else if ((request != null || isDue(applier)) && files.canSave()) {
            if (proposer != null) {
                proposer.submit(true);
            }
            long number = proposer == null ? applier.position().number() : proposer.numberOfData();
            if (number >= 0) {
                begin(applier, number);
            }
        }
    }

    private boolean isDue(LogApplier applier) {
        boolean grown =
                applier.readBytes() - readBytesAtSnapshot > Math.max(config.raftCompactMinSize.get(), snapshotBytes)
                        || applier.index() - snapshot().index() > settings.mostEntries;
        return grown && System.nanoTime() - restsUntilNs >= 0;
    }

    private void begin(LogApplier applier, long number) {
        Attempt begun = new Attempt(context.folder().newSnapshotFile(), applier.positionOf(number), request);
        attempt = begun;
        request = null;
        long readBytes = applier.readBytes();
        files.save(begun.file, failure -> {
            if (failure == null) {
                begun.saved = true;
                readBytesAtSnapshot = readBytes;
            } else if (begun.equals(attempt)) {
                fail(begun, failure);
            }
        });
    }

    private void advance(Attempt running) {
        if (running.publishedBytes == null) {
            if (running.saved
                    && running.checkpoint.isDone()
                    && running.checkpoint.join().index() <= node.confirmedIndex()) {
                publish(running, running.checkpoint.join());
            }
        } else if (running.publishedBytes.isDone()) {
            try {
                snapshotBytes = running.publishedBytes.join();
                attempt = null;
                failed = false;
                running.result.complete(true);
                context.wake().run();
            } catch (CompletionException e) {
                fail(running, e);
            }
        }
    }

    /** The log since the snapshot before stays, so that a follower who is a little behind needs no copy. */
    private void publish(Attempt running, Checkpoint checkpoint) {
        long purgeIndex =
                running.wasRequested ? checkpoint.index() : Math.min(snapshot().index(), checkpoint.index());
        running.publishedBytes = Node.inBackground(context.threads(), () -> {
            long bytes = Files.size(running.file);
            node.compact(running.file, checkpoint, purgeIndex);
            context.log().verbose("Took a snapshot of " + bytes + " bytes, at index " + checkpoint.index());
            return bytes;
        });
        var unused = running.publishedBytes.whenComplete(
                (bytes, failure) -> context.wake().run());
    }

    private void fail(Attempt failing, Exception failure) {
        attempt = null;
        failed = true;
        restsUntilNs = System.nanoTime() + REST_AFTER_FAILURE_NS;
        context.log().warning("Cannot take a snapshot, so the Raft log keeps growing: " + Node.reasonOf(failure));
        discard(failing, failure);
    }

    private void discard(Attempt ended, Exception reason) {
        ended.result.completeExceptionally(reason);
        var unused = Node.inBackground(context.threads(), () -> Files.deleteIfExists(ended.file));
    }

    private Checkpoint snapshot() {
        return Objects.requireNonNull(context.folder().snapshot());
    }
}
