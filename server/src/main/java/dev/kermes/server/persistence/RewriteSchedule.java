package dev.kermes.server.persistence;

import dev.kermes.protocol.files.SystemErrors;
import dev.kermes.server.config.Config;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Decides when the AOF is rewritten unasked: by its growth, and by how the last rewrites went. */
final class RewriteSchedule {
    private static final long FIRST_RETRY_MS = 1000;
    private static final long LONGEST_RETRY_MS = 3_600_000;

    private final PersistenceContext context;
    private @Nullable String failure;
    private boolean lacksRoom;
    private long failuresInARow;
    private long retryMs;
    private long failedAtMs;
    private long baseSize;

    RewriteSchedule(PersistenceContext context) {
        this.context = context;
    }

    /** Why the last rewrite failed, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    /** Whether the last failure was a full disk. */
    boolean lacksRoom() {
        return lacksRoom;
    }

    long failuresInARow() {
        return failuresInARow;
    }

    /** The size that growth is measured from. */
    long baseSize() {
        return baseSize;
    }

    void setBaseSize(long bytes) {
        baseSize = bytes;
    }

    void onFailure(IOException cause) {
        retryMs = failure == null ? FIRST_RETRY_MS : Math.min(2 * retryMs, LONGEST_RETRY_MS);
        failure = WriteErrors.describe(cause);
        lacksRoom = SystemErrors.isDiskFull(cause);
        failuresInARow++;
        failedAtMs = context.clock().millis();
    }

    void forgetFailure() {
        failure = null;
        failuresInARow = 0;
    }

    /** For a rewrite that writes are waiting for, and that therefore never backs off. */
    boolean mayRetry() {
        return hasRested(FIRST_RETRY_MS);
    }

    /** Each failure of such a rewrite leaves one more increment, so they back off. */
    boolean isOutgrown(long size) {
        Config config = context.config();
        long percentage = config.autoAofRewritePercentage.get();
        return percentage > 0
                && size > config.autoAofRewriteMinSize.get()
                && (size - baseSize) * 100.0 >= (double) percentage * baseSize
                && hasRested(retryMs);
    }

    private boolean hasRested(long ms) {
        return failure == null || Math.abs(context.clock().millis() - failedAtMs) >= ms;
    }
}
