package dev.kermes.server.persistence;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.files.SystemErrors;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Chooses which files the data comes from: at start, and for DEBUG RELOAD and DEBUG LOADAOF. */
final class Recovery {
    interface Load {
        void with(DataLoader loader) throws IOException;
    }

    private final PersistenceContext context;
    private final Config config;
    private final Keyspace keys;
    private final CommandExecutor executor;
    private final SnapshotJobs jobs;
    private final AppendOnly aof;
    private final RdbSaver saver;
    private final FullSyncLoader fullSyncLoader;
    private @Nullable DataLoader loader;
    private List<TornTail> tails = List.of();
    private long loadedKeys;
    private long expiredKeys;

    /** The properties that tell where in the replication stream the data stood when it was loaded, if any do. */
    Map<String, String> streamPoint = Map.of();

    Recovery(
            PersistenceContext context,
            CommandExecutor executor,
            SnapshotJobs jobs,
            AppendOnly aof,
            RdbSaver saver,
            FullSyncLoader fullSyncLoader) {
        this.fullSyncLoader = fullSyncLoader;
        this.context = context;
        this.config = context.config();
        this.keys = context.keys();
        this.executor = executor;
        this.jobs = jobs;
        this.aof = aof;
        this.saver = saver;
    }

    /** Returns false if the server was told to stop meanwhile. */
    boolean loadAtStart(BooleanSupplier poll) throws IOException {
        if (!Files.isDirectory(context.dir())) {
            throw new IOException("Cannot keep data in " + context.dir() + ": there is no such folder");
        }
        boolean appendOnly = config.appendonly.get();
        if (saver.hasRules()) {
            claimRdb();
        }
        AofFolder.Contents files = appendOnly ? aof.folder().contents() : null;
        boolean fromAof = files != null && !files.parts().isEmpty();
        Path rdb = context.rdbFile();
        boolean fromRdb = !fromAof && !Files.notExists(rdb, NOFOLLOW_LINKS);
        long startNs = System.nanoTime();
        try {
            if (fromRdb) {
                streamPoint = properties(rdb);
                // Where a stream may go on from the file, expired keys must go by that stream.
                boolean dropExpired = !streamPoint.containsKey("repl-id");
                load(poll, from -> from.loadRdb(rdb, dropExpired));
            } else if (files != null && fromAof) {
                refuseIfRdbIsNewer(files);
                load(poll, from -> tails = from.loadAof(files));
                streamPoint = AofOffsetFile.take(context, files);
                saver.backup.readMarker();
            }
        } catch (InterruptedIOException stopped) {
            return false;
        }
        if (fromRdb || fromAof) {
            context.log()
                    .notice(String.format(
                            Locale.ROOT,
                            "DB loaded from %s: %.3f seconds",
                            fromRdb ? "disk" : "append only file",
                            (System.nanoTime() - startNs) / 1e9));
        }
        if (appendOnly) {
            resumeAof(fromRdb);
        } else if (Files.isDirectory(AofFolder.path(context))) {
            context.log().notice(AofFolder.path(context) + " is not loaded, because appendonly is off");
        }
        saver.markSaved();
        return true;
    }

    /** Replaces the data with the RDB file's. Unless that has just been saved, the AOF then has to start afresh. */
    void reloadRdb(boolean justSaved) throws IOException {
        checkRdb();
        reload(from -> from.loadRdb(context.rdbFile(), false));
        if (!justSaved) {
            aof.invalidate();
        }
    }

    /**
     * Loads the RDB file on top of the data. Unless it {@code merges}, a key or a library that is in both ends the load,
     * and what came before stays. Returns whether all was loaded; if not, the log says why.
     */
    boolean addRdb(boolean merges) {
        jobs.complete();
        int database = keys.selected();
        List<Slice> libraries = merges ? context.functions().sources() : List.of();
        try {
            checkRdb();
            aof.invalidate();
            aof.withoutLogging(() -> load(() -> true, from -> {
                if (merges) {
                    context.functions().clear();
                }
                from.replacesKeys = merges;
                try {
                    from.loadRdb(context.rdbFile(), false);
                } finally {
                    libraries.forEach(this::loadUnlessReplaced);
                }
            }));
            return true;
        } catch (IOException e) {
            context.log().warning("Error trying to load the RDB dump: " + DataFiles.describe(e));
            return false;
        } finally {
            keys.context().setLoading(false);
            keys.context().select(database);
            loader = null;
        }
    }

    void reloadAof() throws IOException {
        if (!aof.makeDurable()) {
            throw new IOException("the AOF cannot be brought up to date");
        }
        jobs.complete();
        AofFolder.Contents files = aof.folder().contents();
        if (files.parts().isEmpty()) {
            throw new IOException("there is no AOF");
        }
        reload(from -> tails = from.loadAof(files));
        for (TornTail tail : tails) {
            tail.setAside(context.log());
        }
    }

    /** Where in the AOF the running command stands, if it is being replayed. */
    AofBackup.@Nullable Place replayedPlace() {
        return loader == null ? null : loader.place();
    }

    void describe(Info.Fields fields) {
        fields.put("loading", keys.context().isLoading());
        fields.put("async_loading", fullSyncLoader.loadingBeside);
        fields.put("rdb_last_load_keys_expired", expiredKeys);
        fields.put("rdb_last_load_keys_loaded", loadedKeys);
        if (loader != null) {
            loader.describe(fields);
        }
    }

    /** A damaged file must show before the data is touched. */
    private void checkRdb() throws IOException {
        try (FileWindow file = FileWindow.open(context.rdbFile())) {
            RdbReader reader = RdbReader.open(file);
            while (reader.next(RdbVisitor.NOBODY)) {
                // Reading is the check.
            }
            DataLoader.checkEnd(file, reader);
        }
    }

    private void loadUnlessReplaced(Slice library) {
        try {
            context.functions().load(library);
        } catch (CommandException refusal) {
            context.log().notice("A function library gives way to one in the file: " + refusal.error());
        }
    }

    /** With no room for its lock file, nobody else has the lock either. Each save tries again. */
    private void claimRdb() throws IOException {
        try {
            saver.claim();
        } catch (IOException e) {
            if (!SystemErrors.isDiskFull(e)) {
                throw e;
            }
        }
    }

    private void resumeAof(boolean fromRdb) throws IOException {
        if (fromRdb) {
            aof.beginFromSnapshot();
        } else {
            aof.resume(tails);
        }
        if (aof.writeError() != null) {
            context.log().warning("Only reads are served until the disk has room. Writes get " + aof.writeError());
        }
    }

    private void reload(Load load) throws IOException {
        jobs.complete();
        int database = keys.selected();
        try {
            aof.withoutLogging(() -> {
                keys.flushAll();
                context.functions().clear();
                context.moduleAux().clear();
                load(() -> true, load);
            });
            saver.markSaved();
        } catch (IOException e) {
            // Going on would log new writes on top of files that no longer match the data.
            throw new DataLost(e);
        } finally {
            keys.context().select(database); // The command that asked for this has changed nothing that needs logging.
        }
    }

    /** The data in memory is incomplete, and only the files are whole. */
    static final class DataLost extends IOException {
        DataLost(IOException cause) {
            super(cause.getMessage(), cause);
        }
    }

    void load(BooleanSupplier poll, Load load) throws IOException {
        loader = new DataLoader(context, executor, poll);
        keys.context().setLoading(true);
        load.with(loader);
        // After a failure the keyspace stays marked as loading, so that nothing serves or saves it.
        keys.context().setLoading(false);
        loadedKeys = loader.loadedKeys;
        expiredKeys = loader.expiredKeys;
        loader = null;
    }

    /** Redis's default is no AOF, so someone who has used it meanwhile would not expect an older AOF to win. */
    private void refuseIfRdbIsNewer(AofFolder.Contents files) throws IOException {
        Path rdb = context.rdbFile();
        if (config.appendonly.isGiven() || !Files.exists(rdb)) {
            return;
        }
        for (Path part : files.parts()) {
            if (!Files.exists(part) || Files.getLastModifiedTime(part).compareTo(Files.getLastModifiedTime(rdb)) >= 0) {
                return;
            }
        }
        if (!properties(rdb).containsKey(RdbEncoder.SAVED_WITH_AOF)) {
            throw new IOException(rdb + " is newer than the AOF " + files.name() + ", and was not saved with it. To"
                    + " load the AOF, start with --appendonly yes; to load the snapshot, move the AOF away");
        }
    }

    private static Map<String, String> properties(Path rdb) throws IOException {
        Map<String, String> found = new HashMap<>();
        RdbVisitor collector = new RdbVisitor() {
            @Override
            public void onAux(Slice name, Slice value) {
                found.put(name.toString(), value.toString());
            }
        };
        try (FileWindow file = FileWindow.open(rdb)) {
            RdbReader reader = RdbReader.open(file);
            while (reader.next(collector) && reader.lastRecord() == RdbReader.RecordKind.AUX) {
                // The properties come first.
            }
        } catch (FileFault unreadable) {
            return Map.of();
        }
        return found;
    }
}
