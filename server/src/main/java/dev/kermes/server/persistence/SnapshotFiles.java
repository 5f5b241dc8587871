package dev.kermes.server.persistence;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Saves and loads RDB files for a part of the server that keeps its own log, and chooses their names. */
public final class SnapshotFiles {
    private final PersistenceContext context;
    private final SnapshotJobs jobs;
    private final Recovery recovery;
    private final BooleanSupplier poll;
    private boolean saving;

    SnapshotFiles(PersistenceContext context, SnapshotJobs jobs, Recovery recovery, BooleanSupplier poll) {
        this.context = context;
        this.jobs = jobs;
        this.recovery = recovery;
        this.poll = poll;
    }

    /** False while another snapshot is running, or the data is not whole. */
    public boolean canSave() {
        return jobs.canStart();
    }

    /** Saves the data as it is now, in steps. {@code onDone} gets the failure, or null once the file is synced. */
    public void save(Path file, Consumer<@Nullable IOException> onDone) {
        saving = true;
        jobs.start(file, Map.of(), failure -> {
            saving = false;
            onDone.accept(failure);
        });
    }

    public void cancelSave() {
        if (saving) {
            jobs.cancel();
        }
    }

    /**
     * Replaces the data with a file's, expired keys included, and answers clients meanwhile. After a failure the data
     * stays marked as loading.
     *
     * @throws java.io.InterruptedIOException if the server was told to stop
     */
    public void load(Path file) throws IOException {
        jobs.cancel();
        context.keys().flushAll();
        context.functions().clear();
        context.moduleAux().clear();
        recovery.load(poll, from -> from.loadRdb(file, false));
    }
}
