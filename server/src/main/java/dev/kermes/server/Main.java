package dev.kermes.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.NameCache;
import dev.kermes.protocol.Version;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.config.Setting;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.Budget;
import dev.kermes.server.process.Daemon;
import dev.kermes.server.process.LogOutput;
import dev.kermes.server.process.OomScore;
import dev.kermes.server.process.PidFile;
import dev.kermes.server.process.Signals;
import dev.kermes.server.process.Supervisor;
import java.io.IOException;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The kermes-server program. */
public final class Main {
    private static final String USAGE = """
            Usage: kermes-server [FILE] [--directive value ...] [-]
                   kermes-server FILE --sentinel, or kermes-sentinel FILE
                   kermes-server --test-mode [--directive value ...]
                   kermes-server --version | --help

            FILE is a redis.conf, and - reads more of one from standard input. Options override both.
            For a sentinel it is a sentinel.conf, in which the sentinel also keeps its state.
            --test-mode serves a test suite: it prints a free port, and lets clients move its clock and cause faults.

              # Serve a folder of data
              kermes-server --port 7000 --dir /var/lib/kermes
              # Use Redis's file, but sync each write
              kermes-server /etc/redis/redis.conf --appendfsync always
              # Keep nothing on disk
              kermes-server --save "" --appendonly no""";

    private Main() {}

    public static void main(String[] arguments) {
        switch (arguments.length == 0 ? "" : arguments[0]) {
            case "-h", "--help" -> System.out.println(USAGE);
            case "-v", "--version" ->
                System.out.println("Kermes server v=" + Version.KERMES + " redis_version=" + Version.REDIS);
            case "--test-mode" -> System.exit(TestMode.serve(List.of(arguments).subList(1, arguments.length)));
            default -> Runtime.getRuntime().halt(serve(List.of(arguments)));
        }
    }

    private static int serve(List<String> arguments) {
        NameCache.turnOff();
        Log log = null;
        try {
            Config config = ConfigReader.read(arguments, System.in);
            log = LogOutput.open(config);
            Supervisor supervisor = new Supervisor(config.supervised.get(), System.getenv(), log);
            if (config.daemonize.get() && !supervisor.isPresent() && !Daemon.isChild()) {
                return spawnDaemon(config, arguments);
            }
            run(config, supervisor, log);
            return 0;
        } catch (BadSetting | IOException e) {
            String reason = BadSetting.reasonOf(e);
            if (log != null) {
                log.warning(reason);
            }
            System.err.println("kermes-server: " + Log.oneLine(reason));
        } catch (RuntimeException | Error bug) {
            if (log != null) {
                log.bug("Internal error", bug);
            }
            System.err.println("kermes-server has stopped on an internal error.");
            Thread.currentThread().getUncaughtExceptionHandler().uncaughtException(Thread.currentThread(), bug);
        }
        return 1;
    }

    /** A pipe can be read only once, so the child gets what came through it as its input. */
    private static int spawnDaemon(Config config, List<String> arguments) throws IOException {
        List<String> again = new ArrayList<>(arguments);
        if (config.file() == null && !again.get(0).startsWith("-") && Files.exists(Path.of(again.get(0)))) {
            again.set(0, "-");
        }
        return Daemon.spawn(Main.class, again, config.pipedText().getBytes(ISO_8859_1));
    }

    private static void run(Config config, Supervisor supervisor, Log log) throws IOException {
        OomScore.follow(config, log);
        supervisor.starting();
        PidFile pidFile = new PidFile(config.locate(config.pidfile), log);
        Host host = new Host(
                Budget.bytes(config.ioThreads.get()), InstantSource.system(), log, FileSystems.getDefault(), true);
        ServerThread server = ServerThread.launch(config, host, listening -> pidFile.write());
        Signals.handle(config, log, options -> keepAskingToStop(server, options));
        boolean started = false;
        try {
            started = server.awaitStart();
            if (started) {
                supervisor.ready();
                if (Daemon.isChild()) {
                    Daemon.detach();
                }
            }
            server.awaitStop();
            supervisor.stopping();
        } finally {
            pidFile.remove(!started);
        }
    }

    /** The server refuses while it cannot keep its data, and whoever sent the signal may not send another. */
    private static void keepAskingToStop(ServerThread server, Setting<ShutdownOptions> options) {
        while (true) {
            server.requestShutdown(options::get);
            LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(5));
        }
    }
}
