package dev.kermes.server.persistence;

import static java.nio.file.StandardOpenOption.WRITE;

import dev.kermes.protocol.aof.Manifest.Part;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.commands.Info;
import dev.kermes.server.config.Config;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the AOF: switches it on and off, and rewrites it.
 *
 * <p>A rewrite moves the log to a new increment, and snapshots the data of that moment as the new base. While the AOF is
 * <em>current</em>, the increment is listed at once, so the old files with it stay complete. When the AOF is being
 * switched on, or a sync has failed, the old files are no foundation: nothing is listed until the base is durable.
 */
final class AppendOnly implements Closeable {
    /** With more than this unsynced, a rewrite has it synced in the background first. */
    private static final long QUICK_SYNC_BYTES = 1 << 20;

    private static final long FIRST_RETRY_MS = 1000;
    private static final long LONGEST_RETRY_MS = 3_600_000;

    private final Context context;
    private final Config config;
    private final Jobs jobs;
    private @Nullable AofFolder folder;
    private @Nullable AppendLog log;
    private @Nullable Part increment;
    private boolean enabled;

    /** Whether the manifest on disk leads to the data as it is now. */
    private boolean current;

    /** Why acknowledged writes may be missing from the disk, until a rewrite has put them there. */
    private @Nullable String syncFailure;

    private boolean rewriting;
    private boolean scheduled;
    private boolean presyncing;
    private @Nullable String rewriteFailure;
    private long retryMs = FIRST_RETRY_MS;
    private long failedAtMs;
    private long rewrites;
    private long sizeAfterRewrite;
    private long closedPartsSize;

    AppendOnly(Context context, Jobs jobs) {
        this.context = context;
        this.config = context.config();
        this.jobs = jobs;
    }

    AofFolder folder() throws IOException {
        if (folder == null) {
            folder = AofFolder.open(context);
        }
        return folder;
    }

    boolean isCurrent() {
        return current;
    }

    boolean isRewriting() {
        return rewriting || presyncing;
    }

    /** Starts logging after the load at start. If the data came from elsewhere, it first becomes a durable base. */
    void resume(boolean needsBase) throws IOException {
        folder().adopt();
        enabled = true;
        if (needsBase) {
            rewrite();
            jobs.complete();
            if (!current) {
                throw new IOException("Cannot write the first AOF: " + rewriteFailure);
            }
            return;
        }
        Part last = folder().lastIncrement();
        if (last == null) {
            last = folder().createIncrement();
            folder().list(last);
        }
        switchTo(last);
        current = true;
        measure();
    }

    /** Follows the {@code appendonly} directive, as soon as no transaction is open. */
    void applySettings() throws IOException {
        if (log != null) {
            log.applySettings();
        }
        if (enabled == config.appendonly.get() || context.keys().effects().inTransaction()) {
            return;
        }
        if (enabled) {
            makeDurable();
            enabled = false;
            syncFailure = null;
            invalidate();
        } else {
            folder();
            cancelRewrite(); // One that began with the AOF off has no increment to go on from.
            enabled = true;
            rewriteFailure = null;
            startIfDue();
        }
    }

    /** The files no longer lead to the data. If the AOF is on, a rewrite follows. */
    void invalidate() {
        current = false;
        cancelRewrite();
        closeLog();
    }

    void cancelRewrite() {
        presyncing = false;
        if (rewriting) {
            rewriting = false;
            jobs.cancel();
        }
    }

    /** Returns whether it started now; if not, it will when it can. */
    boolean requestRewrite() {
        scheduled = true;
        startIfDue();
        return !scheduled || presyncing;
    }

    @Nullable
    String rewriteFailure() {
        return rewriteFailure;
    }

    @Nullable
    String writeError() {
        String cause = syncFailure != null || log == null ? syncFailure : log.writeFailure();
        return cause == null ? null : "MISCONF Errors writing to the AOF file: " + cause;
    }

    boolean flush() {
        boolean flushed = log == null || log.flush();
        if (log != null && log.syncFailure() != null) {
            syncFailure = log.syncFailure();
            invalidate();
        }
        return flushed && syncFailure == null;
    }

    /** Puts everything on disk before anything else happens, with a rewrite if need be. Returns whether that worked. */
    boolean makeDurable() {
        if (enabled && !current) {
            jobs.complete();
            if (!current) {
                rewrite();
                jobs.complete();
            }
        }
        return !enabled || (current && log != null && log.makeDurable());
    }

    /** Runs a task that changes the data in ways that the files already hold. */
    void withoutLogging(IoTask task) throws IOException {
        context.keys().effects().setSink(null);
        try {
            task.run();
        } finally {
            context.keys().effects().setSink(log);
        }
    }

    interface IoTask {
        void run() throws IOException;
    }

    void tick() {
        if (log != null) {
            log.tick();
        }
        startIfDue();
    }

    void describe(Info.Fields fields) {
        fields.put("aof_enabled", enabled);
        fields.put("aof_rewrite_in_progress", isRewriting());
        fields.put("aof_rewrite_scheduled", !isRewriting() && (scheduled || (enabled && !current)));
        fields.put("aof_last_bgrewrite_status", rewriteFailure == null ? "ok" : "err");
        fields.put("aof_rewrites", rewrites);
        fields.put("aof_last_write_status", writeError() == null ? "ok" : "err");
        if (enabled) {
            fields.put("aof_current_size", size());
            fields.put("aof_base_size", sizeAfterRewrite);
        }
    }

    @Override
    public void close() throws IOException {
        closeLog();
        if (folder != null) {
            folder.close();
        }
    }

    private void startIfDue() {
        if (!jobs.canStart() || !(scheduled || presyncing || isDue())) {
            return;
        }
        if (log != null && !presyncing && (log.isSyncing() || log.dirtyBytes() > QUICK_SYNC_BYTES)) {
            presyncing = true;
            log.startSync();
        }
        if (log == null || !log.isSyncing() || log.dirtyBytes() > 8 * QUICK_SYNC_BYTES) {
            context.log().notice("Background append only file rewriting started");
            rewrite();
        }
    }

    private boolean isDue() {
        if (!enabled || (rewriteFailure != null && Math.abs(context.clock().millis() - failedAtMs) < retryMs)) {
            return false;
        }
        long percentage = config.autoAofRewritePercentage.get();
        return !current
                || (percentage > 0
                        && size() > config.autoAofRewriteMinSize.get()
                        && (size() - sizeAfterRewrite) * 100.0 >= (double) percentage * sizeAfterRewrite);
    }

    private void rewrite() {
        scheduled = false;
        presyncing = false;
        try {
            if (enabled) {
                beginIncrement();
            }
            boolean isRdb = config.aofUseRdbPreamble.get();
            Part base = folder().nextBase(isRdb);
            rewriting = true;
            jobs.start(folder().file(base), isRdb ? new String[] {RdbEncoder.AOF_BASE} : null, e -> finish(base, e));
        } catch (IOException e) {
            fail(e);
        }
    }

    private void beginIncrement() throws IOException {
        if (current && log != null) {
            // Were the new file on disk before the old, a power cut would leave a hole in the middle.
            if (!log.makeDurable()) {
                throw new IOException("the present file cannot be completed");
            }
            if (log.size() == 0) {
                return;
            }
        }
        Part next = folder().createIncrement();
        if (current) {
            folder().list(next);
        }
        switchTo(next);
    }

    private void finish(Part base, @Nullable IOException cause) {
        AofFolder files = Objects.requireNonNull(folder);
        if (!rewriting) {
            files.discard(base);
            return;
        }
        rewriting = false;
        try {
            if (cause != null) {
                throw cause;
            }
            if (!current && log != null && !log.makeDurable()) {
                files.discard(base);
                throw new IOException("the new increment cannot be written");
            }
            files.replaceAll(base, increment == null ? List.of() : List.of(increment));
            current = log != null;
            measure();
        } catch (IOException e) {
            fail(e);
            return;
        }
        syncFailure = null;
        rewriteFailure = null;
        retryMs = FIRST_RETRY_MS;
        rewrites++;
        context.log().notice("Background AOF rewrite finished successfully");
    }

    private void fail(IOException cause) {
        // Each failure of a current AOF leaves one more increment, so those back off. The others hold up writes.
        retryMs = current && rewriteFailure != null ? Math.min(2 * retryMs, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
        rewriteFailure = DataFiles.describe(cause);
        failedAtMs = context.clock().millis();
        context.log().warning("Background AOF rewrite failed: " + rewriteFailure);
        if (!current) {
            closeLog();
        }
    }

    private void switchTo(Part part) throws IOException {
        AppendLog next = new AppendLog(context, DataFiles.open(folder().file(part), WRITE));
        closedPartsSize = size();
        closeLog();
        log = next;
        increment = part;
        context.keys().effects().setSink(next);
    }

    private void closeLog() {
        if (log != null) {
            context.keys().effects().setSink(null);
            log.close();
            log = null;
        }
        if (increment != null && folder != null && !folder.mayBeListed(increment)) {
            folder.discard(increment);
        }
        increment = null;
    }

    private long size() {
        return closedPartsSize + (log == null ? 0 : log.size());
    }

    private void measure() throws IOException {
        sizeAfterRewrite = folder().size();
        closedPartsSize = sizeAfterRewrite - (log == null ? 0 : log.size());
    }
}
