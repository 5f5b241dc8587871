package dev.kermes.server.persistence;

import java.io.IOException;
import java.nio.file.Path;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The one place for a running snapshot, which saving and rewriting take in turns. */
final class Jobs {
    private final Context context;
    private @Nullable SnapshotJob job;

    Jobs(Context context) {
        this.context = context;
    }

    boolean isRunning() {
        return job != null;
    }

    /** A snapshot starts only between transactions, and only from whole data. */
    boolean canStart() {
        return job == null
                && !context.keys().effects().inTransaction()
                && !context.keys().isLoading();
    }

    boolean isBehind() {
        return job != null && job.isBehind();
    }

    void start(Path target, String @Nullable [] marks, Consumer<@Nullable IOException> onDone) {
        assert job == null;
        job = new SnapshotJob(context, target, marks, onDone);
    }

    boolean step() {
        if (job != null && job.isDone()) {
            complete();
        }
        return job != null && job.step();
    }

    /** Finishes the running job, if there is one, before anything else happens. */
    void complete() {
        SnapshotJob last = job;
        job = null;
        if (last != null) {
            last.complete();
        }
    }

    void cancel() {
        if (job != null) {
            job.abandon();
            complete();
        }
    }
}
