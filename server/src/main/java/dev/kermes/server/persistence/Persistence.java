package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.rdb.RdbDialect;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.command.StoredFunctions;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.metrics.LatencyEvents;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.BitSet;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** The server's files: puts this package together, and is all that the rest of the server sees of it. */
public final class Persistence implements Storage, Upkeep, Closeable {
    /**
     * What persistence uses of the rest of the server.
     *
     * @param poll answers waiting clients during a load, and returns false if the server is to stop
     * @param wake ends the sleep of the server's thread, from any other
     */
    public record Dependencies(
            CommandExecutor executor,
            StoredFunctions functions,
            LatencyEvents latency,
            BooleanSupplier poll,
            Runnable wake,
            Runnable stop) {}

    public final FullSyncSource fullSyncSource;
    public final FullSyncLoader fullSyncLoader;
    public final SnapshotFiles snapshotFiles;

    private final ExecutorService background = Executors.newCachedThreadPool(task -> new Thread(task, "kermes-disk"));
    private final PersistenceContext context;
    private final SnapshotJobs jobs;
    private final AppendOnly aof;
    private final RdbSaver saver;
    private final Recovery recovery;
    private final Dependencies server;
    private boolean shutDown;

    public Persistence(
            Config config, Keyspace keys, Dependencies server, FileSystem files, InstantSource clock, Log log) {
        this.server = server;
        Path dir = files.getPath(config.dir.get().toString());
        context = new PersistenceContext(
                config,
                keys,
                server.functions(),
                clock,
                log,
                dir,
                background,
                server.wake(),
                new AofStats(server.latency()),
                new ModuleAux(keys.memory()),
                new MissingModules(log));
        jobs = new SnapshotJobs(context);
        aof = new AppendOnly(context, jobs);
        saver = new RdbSaver(context, jobs, aof::isCurrent);
        fullSyncSource = new FullSyncSource(context, jobs, saver);
        fullSyncLoader = new FullSyncLoader(context, aof, saver, fullSyncSource, server.poll());
        recovery = new Recovery(context, server.executor(), jobs, aof, saver, fullSyncLoader);
        snapshotFiles = new SnapshotFiles(context, jobs, recovery, server.poll());
        keys.setBeforeFlush(this::beforeFlush);
    }

    public void register(Handlers handlers, Info info, ServerStats stats) {
        context.aofStats().register(handlers, info, stats);
        new PersistenceCommands(this, jobs, aof, saver, recovery).register(handlers);
        new DumpCommands(context).register(handlers);
        Digest.register(handlers);
        info.add("Persistence", this::describe);
        info.add("Memory", fields -> fields.put("mem_aof_buffer", aof.queuedBytes()));
        stats.onReset(saver::resetStats);
        stats.onReset(aof::resetStats);
    }

    /** Loads the data, and starts keeping it. Returns false if the server was told to stop meanwhile. */
    public boolean start() throws IOException {
        if (!recovery.loadAtStart(server.poll())) {
            return false;
        }
        Config config = context.config();
        for (var setting : List.of(config.appendonly, config.aofChecksums, config.aofTimestampEnabled)) {
            setting.follow(value -> applySettings());
        }
        return true;
    }

    /** In place of {@link #start}, for a server whose data comes from {@link #snapshotFiles} and a log of its own. */
    public void startEmpty() {
        saver.markSaved();
    }

    /** The properties that tell where in the replication stream the data that was loaded stands, if any do. */
    public Map<String, String> streamPointAtStart() {
        return recovery.streamPoint;
    }

    /** A value as DUMP gives it. */
    public Slice dump(Entry entry) {
        return dump(entry, RdbDialect.REDIS);
    }

    /** The same in another dialect, if that has its own way to store the value. */
    public Slice dump(Entry entry, RdbDialect dialect) {
        return RdbEncoder.dump(entry, context.config().rdbcompression.get(), dialect);
    }

    /** Puts the data on disk and stops the loop. If the data cannot be kept, the server goes on, unless forced. */
    public boolean shutDown(ShutdownOptions options) {
        return shutDown(options.saves(saver.hasRules()), options.forces());
    }

    /** Returns whether the server is stopping. */
    boolean shutDown(boolean save, boolean force) {
        Log log = context.log();
        if (shutDown) {
            return true;
        }
        log.notice("User requested shutdown...");
        // Half-loaded data must never replace the files that it came from.
        if (!context.keys().context().isLoading()) {
            saver.cancel();
            fullSyncSource.cancel();
            saver.backup.writeMarker();
            boolean inScript = context.keys().effects().inTransaction();
            boolean kept = inScript ? aof.abandonTransaction(force) : aof.makeAcknowledgedDurable();
            aof.cancelRewrite();
            if (save && !inScript) {
                log.notice("Saving the final RDB snapshot before exiting.");
                if (!saver.saveNow()) {
                    log.warning("Error trying to save the DB, " + (force ? "but exiting anyway." : "can't exit."));
                    kept = false;
                }
            }
            if (!kept && !force) {
                log.warning("Errors trying to shut down the server: the data is not all on disk, so it keeps running.");
                return false;
            }
            if (!saver.streamPoint().isEmpty() && aof.isCurrent() && aof.makeDurable()) {
                AofOffsetFile.write(context, aof, saver.streamPoint());
            }
        }
        shutDown = true;
        log.notice("Kermes is now ready to exit, bye bye...");
        server.stop().run();
        return true;
    }

    @Override
    public @Nullable String writeError() {
        if (shutDown) {
            return "ERR The server is shutting down";
        }
        String error = aof.writeError();
        return error != null ? error : saver.writeError();
    }

    @Override
    public boolean flush() {
        saver.backup.writeMarker();
        return aof.flush();
    }

    @Override
    public boolean isDurable(long position) {
        return aof.isDurable(position);
    }

    @Override
    public void syncSoon() {
        aof.syncSoon();
    }

    @Override
    public void tick() {
        try {
            applySettings(); // CONFIG SET inside a transaction has to wait until here.
        } catch (BadSetting e) {
            context.log().warning(e.reason());
            context.config().appendonly.set("no");
        }
        saver.backup.writeMarker();
        aof.tick();
        saver.tick();
    }

    @Override
    public boolean step() {
        return jobs.step();
    }

    @Override
    public void close() throws IOException {

        try (aof;
                saver) {
            saver.cancel();
            fullSyncSource.cancel();
            aof.invalidate();
            awaitBackground();
        }
    }

    private void beforeFlush(BitSet databases) {
        AofBackup.Place replayed = recovery.replayedPlace();
        aof.onFlush(() -> DatabaseSizes.of(context.keys()), databases, replayed);
        if (replayed == null) {
            saver.backup.onFlush(databases);
        }
    }

    private void awaitBackground() {
        background.shutdown();
        try {
            if (!background.awaitTermination(1, TimeUnit.MINUTES)) {
                context.log().warning("A file operation is still running");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void applySettings() {
        try {
            aof.applySettings();
        } catch (IOException e) {
            throw new BadSetting("Unable to turn on AOF: " + DataFiles.describe(e));
        }
    }

    private void describe(Info.Fields fields) {
        recovery.describe(fields);
        jobs.describe(fields);
        saver.describe(fields);
        aof.describe(fields);
    }
}
