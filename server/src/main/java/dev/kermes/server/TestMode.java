package dev.kermes.server;

import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.log.Log;
import dev.kermes.server.testing.Faults;
import dev.kermes.server.testing.TestModeCommands;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/**
 * {@code kermes-server --test-mode}: an embedded server in a process of its own, for a test suite in any language. It
 * prints its port, takes TESTMODE, and ends with the process that started it.
 */
final class TestMode implements KermesServer.Role {
    private static final long WATCH_NS = TimeUnit.MILLISECONDS.toNanos(200);
    private static final long NO_RESTART = -1;

    private final DeploymentContext context;
    private volatile long downMs = NO_RESTART;

    private TestMode(List<String> arguments) {
        context = new DeploymentContext(
                () -> ConfigReader.read(arguments), InstantSource.system(), new Seed(List.of()), false, false);
    }

    /** Returns the exit status. */
    static int serve(List<String> arguments) {
        List<ProcessHandle> parents = parents();
        System.setProperty("java.util.logging.SimpleFormatter.format", "kermes-server: %5$s%n");
        try {
            TestMode mode = new TestMode(arguments);
            mode.serve(new KermesServer(mode.context, null, mode), parents);
            return 0;
        } catch (BadSetting | IllegalStateException e) {
            System.err.println("kermes-server: " + Log.oneLine(BadSetting.reasonOf(e)));
            return 1;
        }
    }

    @Override
    public Config config() {
        Config config = context.configOf(0, true);
        if (config.isSentinel()) {
            throw new BadSetting("A sentinel has no --test-mode");
        }
        DeploymentContext.setUnlessGiven(config.loglevel, "warning");
        DeploymentContext.setUnlessGiven(config.replDisklessSyncDelay, "0");
        config.bind.follow(TestMode::requireLoopback);
        return config;
    }

    @Override
    public void prepare(Server server, Faults faults) {
        CommandPath path = server.path;
        new TestModeCommands(context.clock, faults, path.dispatcher, server.loop)
                .register(path.handlers, path.sessions, path.blocking, (crashes, ms) -> {
                    downMs = ms;
                    // In this very turn, so that a client that has the reply cannot reach this run again.
                    if (crashes) {
                        server.loop.stop();
                    } else {
                        server.mode.requestShutdown(() -> ShutdownOptions.of(List.of("NOW", "FORCE")));
                    }
                });
    }

    private void serve(KermesServer server, List<ProcessHandle> parents) {
        Runtime.getRuntime().addShutdownHook(new Thread(server::close));
        Thread watcher = new Thread(
                () -> {
                    while (parents().equals(parents)) {
                        LockSupport.parkNanos(WATCH_NS);
                    }
                    System.exit(0);
                },
                "kermes-parent");
        watcher.setDaemon(true);
        watcher.start();
        System.out.println(server.port());
        for (server.awaitStop(); downMs != NO_RESTART; server.awaitStop()) {
            long startNs = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(downMs);
            downMs = NO_RESTART;
            while (System.nanoTime() - startNs < 0) {
                LockSupport.parkNanos(startNs - System.nanoTime());
            }
            server.start();
        }
    }

    /** A process gets another parent, or none, when its own ends. On Windows the launcher stays, so its parent counts too. */
    private static List<ProcessHandle> parents() {
        Optional<ProcessHandle> parent = ProcessHandle.current().parent();
        Optional<ProcessHandle> beyond =
                Boolean.getBoolean("kermes.launcherWaits") ? parent.flatMap(ProcessHandle::parent) : Optional.empty();
        return Stream.concat(parent.stream(), beyond.stream()).toList();
    }

    private static void requireLoopback(List<String> addresses) {
        for (String address : addresses) {
            if (!address.matches("-?(127(\\.\\d{1,3}){3}|::1|localhost)")) {
                throw new BadSetting("--test-mode listens only on loopback, and not on " + address);
            }
        }
    }
}
