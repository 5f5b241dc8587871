package dev.kermes.server.sentinel;

import dev.kermes.protocol.Slice;
import dev.kermes.server.admin.Shutdown;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigWriter;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.log.Log.Level;
import dev.kermes.server.net.Dialer;
import dev.kermes.server.pubsub.PubSub;
import dev.kermes.server.session.Session;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.IntSupplier;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** Makes a server a sentinel: it gives the state machine the server's sockets, clock, log, channels and config file. */
public final class SentinelMode implements Upkeep, AutoCloseable {
    /** What a sentinel needs of the server's thread. */
    public record Loop(Dialer dialer, Executor executor, IntSupplier port, Runnable stop, Runnable crash) {}

    private static final int LOOKUP_THREADS = 8;
    private static final int MAX_LOOKUPS = 1024;

    private final Config config;
    private final PubSub pubSub;
    private final Loop loop;
    private final InstantSource clock;
    private final Log log;
    private final Path file;
    private final Sentinel sentinel;
    private final NotificationScripts scripts;
    private final ThreadPoolExecutor lookups = new ThreadPoolExecutor(
            LOOKUP_THREADS, LOOKUP_THREADS, 1, TimeUnit.MINUTES, new ArrayBlockingQueue<>(MAX_LOOKUPS), task -> {
                Thread thread = new Thread(task, "kermes-lookup");
                thread.setDaemon(true); // A lookup cannot be interrupted.
                return thread;
            });

    /** Throws {@link BadSetting} if the config file does not describe a sentinel. */
    public SentinelMode(Config config, PubSub pubSub, Loop loop, InstantSource clock, Log log) {
        this.config = config;
        this.pubSub = pubSub;
        this.loop = loop;
        this.clock = clock;
        this.log = log;
        file = Objects.requireNonNull(config.file());
        log.setRole('X');
        lookups.allowCoreThreadTimeOut(true);
        SentinelEnvironment environment = new ServerEnvironment();
        sentinel = new Sentinel(environment);
        scripts = new NotificationScripts(environment, sentinel.clock, config.dir.get());
        StateFile.read(sentinel, config.sentinel.lines(), scripts::isProgram);
        config.sentinel.rewriteWith(() -> StateFile.write(sentinel));
        config.requirepass.follow(password -> sentinel.ownPassword = password);
    }

    public void register(Handlers handlers, Info info, Blocking blocking) {
        new SentinelCommands(sentinel).register(handlers, scripts);
        new SettingCommands(sentinel, scripts, config, blocking).register(handlers);
        handlers.addForSession("SHUTDOWN", (args, session, reply) -> shutDown(args, session));
        info.add("Stats", Descriptions::addDataCounts);
        info.add("Sentinel", fields -> Descriptions.addTo(fields, sentinel, scripts));
        info.keepOnly(Set.of("Server", "Clients", "Stats", "CPU", "Sentinel"));
    }

    /** Call this once the port is its own. A sentinel that could not keep its votes does not start. */
    public void start() {
        String failure = write();
        if (failure != null) {
            throw new BadSetting("A sentinel keeps its state in its config file, which it cannot write: " + failure);
        }
        log.notice("Sentinel ID is " + sentinel.id);
        sentinel.groups.values().forEach(Group::announceMonitoring);
    }

    @Override
    public void tick() {
        sentinel.tick();
        scripts.tick();
    }

    public void shutDown() {
        sentinel.saveIfBehind();
        log.warning("Sentinel is now ready to exit, bye bye...");
        loop.stop.run();
    }

    @Override
    public void close() {
        lookups.shutdownNow();
    }

    private void shutDown(Args args, Session session) {
        if (args.count() == 2 && args.is(1, "ABORT")) {
            throw new CommandException("ERR No shutdown in progress.");
        }
        var unused = Shutdown.parse(args);
        shutDown();
        session.closeAfterReply();
    }

    /** Returns why it failed, or null. */
    private @Nullable String write() {
        try {
            ConfigWriter.rewrite(config, file, false);
            return null;
        } catch (IOException | BadSetting e) {
            return BadSetting.reasonOf(e);
        }
    }

    private static @Nullable String resolve(String host) {
        try {
            return NetUtil.toAddressString(InetAddress.getByName(host));
        } catch (UnknownHostException e) {
            return null;
        }
    }

    private final class ServerEnvironment implements SentinelEnvironment {
        private final RandomGenerator random = new SecureRandom();

        private boolean cannotSave;

        @Override
        public long clockMs() {
            return clock.millis();
        }

        @Override
        public RandomGenerator random() {
            return random;
        }

        @Override
        public int port() {
            return config.tlsReplication.get() && config.tlsPort.get() != 0
                    ? config.tlsPort.get().intValue()
                    : loop.port.getAsInt();
        }

        @Override
        public Socket connect(String ip, int port, Listener listener) {
            return new RespConnection(loop.dialer, ip, port, listener);
        }

        @Override
        public void lookUp(String host, Consumer<@Nullable String> answer) {
            try {
                lookups.execute(() -> {
                    String ip = resolve(host);
                    loop.executor.execute(() -> answer.accept(ip));
                });
            } catch (RejectedExecutionException tooMany) {
                loop.executor.execute(() -> answer.accept(null));
            }
        }

        @Override
        public boolean save() {
            String failure = write();
            if (failure != null && !cannotSave) {
                log.warning("Cannot save the sentinel's state, and so cannot vote or fail over: " + failure);
            } else if (failure == null && cannotSave) {
                log.warning("The sentinel's state is saved again");
            }
            cannotSave = failure != null;
            return !cannotSave;
        }

        @Override
        public void publish(Level level, String type, String message) {
            log.write(level, type + " " + message);
            if (level != Level.DEBUG) {
                pubSub.publish(Slice.of(type), Slice.of(message));
            }
        }

        @Override
        public void warn(String message) {
            log.warning(message);
        }

        @Override
        public void runScript(List<String> words) {
            scripts.add(words);
        }

        @Override
        public void crash() {
            log.warning("Sentinel CRASH because of SENTINEL simulate-failure");
            loop.crash.run();
        }
    }
}
