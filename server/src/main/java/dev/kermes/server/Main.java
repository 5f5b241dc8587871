package dev.kermes.server;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import dev.kermes.protocol.Version;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.Budget;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;

/** The kermes-server program. */
public final class Main {
    private static final String USAGE = """
            Usage: kermes-server [FILE | -] [--directive value ...]
                   kermes-server --version | --help

            FILE is a redis.conf, and - reads one from standard input. Options override it.

              kermes-server --port 7000 --dir /var/lib/kermes
              kermes-server /etc/redis/redis.conf --appendfsync always
              kermes-server --appendonly no --save ""          (keep nothing on disk)""";

    private Main() {}

    public static void main(String[] arguments) {
        switch (arguments.length == 0 ? "" : arguments[0]) {
            case "-h", "--help" -> System.out.println(USAGE);
            case "-v", "--version" ->
                System.out.println("Kermes server v=" + Version.KERMES + " redis_version=" + Version.REDIS);
            // Halting skips the hook that signals start, and gives them this status too.
            default -> Runtime.getRuntime().halt(serve(List.of(arguments)));
        }
    }

    private static int serve(List<String> arguments) {
        Log log = null;
        try {
            Config config = ConfigReader.read(arguments, System.in);
            Log opened = new Log(logLines(config), InstantSource.system());
            log = isSet(config.logfile.get()) ? opened : null;
            run(config, opened);
            return 0;
        } catch (BadSetting | IOException e) {
            String reason = e instanceof IOException io ? DataFiles.describe(io) : ((BadSetting) e).reason();
            System.err.println("kermes-server: " + Log.oneLine(reason));
            if (log != null) {
                log.warning(reason);
            }
        } catch (RuntimeException | Error bug) {
            System.err.println("kermes-server has stopped on an internal error.");
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), bug);
        }
        return 1;
    }

    private static void run(Config config, Log log) throws IOException {
        Path pidfile = config.dir.get().resolve(config.pidfile.get());
        boolean hasPidfile = isSet(config.pidfile.get());
        KermesServer server = KermesServer.launch(
                config, new Host(Budget.bytes(), InstantSource.system(), log, FileSystems.getDefault(), true));
        Runtime.getRuntime().addShutdownHook(new Thread(() -> stopOnSignal(server, log)));
        server.port();
        try {
            if (hasPidfile) {
                Files.writeString(pidfile, ProcessHandle.current().pid() + "\n");
            }
        } catch (IOException e) {
            log.warning("Failed to write PID file: " + DataFiles.describe(e));
            hasPidfile = false;
        }
        server.awaitStop();
        if (hasPidfile) {
            Files.deleteIfExists(pidfile);
        }
    }

    /** Never returns: the JVM lives while a hook runs, and the main thread halts it once the data is safe. */
    private static void stopOnSignal(KermesServer server, Log log) {
        log.warning("Received a signal, scheduling shutdown...");
        while (true) {
            server.requestShutdown(false);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(5));
        }
    }

    private static Consumer<String> logLines(Config config) throws IOException {
        if (!isSet(config.logfile.get())) {
            return new PrintStream(System.out, true, UTF_8)::println;
        }
        Path file = config.dir.get().resolve(config.logfile.get());
        Files.writeString(file, "", CREATE, APPEND);
        // Opened for each line, so that the file can be rotated.
        return line -> {
            try {
                Files.writeString(file, line + "\n", CREATE, APPEND);
            } catch (IOException e) {
                System.err.println(line);
            }
        };
    }

    private static boolean isSet(Path path) {
        return !path.toString().isEmpty();
    }
}
