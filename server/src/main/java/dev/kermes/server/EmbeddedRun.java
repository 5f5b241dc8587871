package dev.kermes.server;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.Budget;
import dev.kermes.server.process.LogOutput;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.DirectoryStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** One run of an embedded server, under the defaults that suit a guest in another program's JVM. */
final class EmbeddedRun implements AutoCloseable {
    private static final System.Logger LOGGER = System.getLogger("dev.kermes");
    private static final String SCRATCH_PREFIX = "kermes-scratch-";

    final ServerThread thread;

    private final Config config;
    private final String scratchName;

    /** Returns when the server answers. Throws {@link BadSetting} if it cannot. {@code prepare} runs before it does. */
    EmbeddedRun(Config config, InstantSource clock, Consumer<Server> prepare) {
        this.config = config;
        scratchName = config.appenddirname.show();
        if (config.locate(config.unixsocket) == null) {
            // The others unpack a native library, which newer JVMs warn of.
            DeploymentContext.setUnlessGiven(config.transport, "nio");
        }
        Log log = openLog();
        for (Setting<?> setting : List.of(config.daemonize, config.pidfile, config.supervised, config.oomScoreAdj)) {
            if (!setting.show().equals(setting.defaultText())) {
                log.notice(setting.names().get(0) + " has no effect in an embedded server");
            }
        }
        Host host = new Host(Budget.bytes(config.ioThreads.get()), clock, log, FileSystems.getDefault(), false);
        thread = ServerThread.launch(config, host, prepare);
        thread.port();
    }

    /** Such a server must not meet the files of another run, even if a client has it save. */
    static void keepNoData(Config config) {
        String name = SCRATCH_PREFIX + UUID.randomUUID();
        config.appendonly.set("no");
        config.save.set("");
        config.dbfilename.set(name + ".rdb");
        config.appenddirname.set(name);
    }

    /** Removes a temporary file or folder. A failure is only logged. */
    static void remove(Path tree) {
        try {
            DataFiles.deleteTree(tree);
        } catch (IOException e) {
            LOGGER.log(Level.WARNING, "Cannot remove " + DataFiles.describe(e));
        }
    }

    /** Does no harm if the server has stopped already. */
    @Override
    public void close() {
        thread.close();
        if (scratchName.startsWith(SCRATCH_PREFIX) && Files.isDirectory(config.dir.get())) {
            try (DirectoryStream<Path> left = Files.newDirectoryStream(config.dir.get(), "*" + scratchName + "*")) {
                left.forEach(EmbeddedRun::remove);
            } catch (IOException e) {
                LOGGER.log(Level.WARNING, "Cannot look for files named " + scratchName + ": " + DataFiles.describe(e));
            }
        }
    }

    private Log openLog() {
        if (config.locate(config.logfile) != null || config.syslogEnabled.get()) {
            try {
                return LogOutput.open(config);
            } catch (IOException e) {
                throw new BadSetting(BadSetting.reasonOf(e));
            }
        }
        Log log = new Log(line -> {}, InstantSource.system());
        log.copyTo(EmbeddedRun::log);
        log.setLevel(config.loglevel.get());
        return log;
    }

    private static void log(Log.Level level, String message) {
        LOGGER.log(
                switch (level) {
                    case DEBUG -> Level.TRACE;
                    case VERBOSE -> Level.DEBUG;
                    case NOTICE -> Level.INFO;
                    case WARNING, NOTHING -> Level.WARNING;
                },
                message);
    }
}
