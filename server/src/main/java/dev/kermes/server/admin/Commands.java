package dev.kermes.server.admin;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.server.command.CommandNames;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Admission;
import dev.kermes.server.dispatch.Attachments;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.dispatch.ClusterRouter;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.dispatch.Dispatcher;
import dev.kermes.server.dispatch.KeyspaceListener;
import dev.kermes.server.dispatch.PrimaryCalls;
import dev.kermes.server.dispatch.ReplicationRole;
import dev.kermes.server.dispatch.ScriptCalls;
import dev.kermes.server.dispatch.ScriptState;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.dispatch.TransactionCommands;
import dev.kermes.server.dispatch.Watches;
import dev.kermes.server.keyspace.Compactor;
import dev.kermes.server.keyspace.Evictor;
import dev.kermes.server.keyspace.Expirer;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import dev.kermes.server.metrics.LatencyEvents;
import dev.kermes.server.metrics.Stall;
import dev.kermes.server.monitoring.CommandMetrics;
import dev.kermes.server.monitoring.Monitors;
import dev.kermes.server.pubsub.PubSub;
import dev.kermes.server.session.Sessions;
import dev.kermes.server.session.Users;
import dev.kermes.server.session.commands.ClientCommands;
import dev.kermes.server.session.commands.ConnectionCommands;
import dev.kermes.server.tracking.Tracking;
import dev.kermes.server.tracking.TrackingCommands;
import java.time.Instant;
import java.time.InstantSource;
import org.jspecify.annotations.Nullable;

/** Puts this package together for one server, and shows the rest of the server the parts that it attaches to. */
public final class Commands {
    public final Handlers handlers = new Handlers(Catalogue.standard());
    public final ServerStats stats = new ServerStats();
    public final Info info = new Info();
    public final PubSub pubSub = new PubSub();
    public final ScriptState scriptState = new ScriptState();
    public final LatencyEvents latency;
    public final CommandNames names;
    public final Users users;
    public final Sessions sessions;
    public final CommandExecutor executor;
    public final Blocking blocking;
    public final ScriptCalls scriptCalls;
    public final ClientPause pause;
    public final ReplicationRole role;
    public final PrimaryCalls primaryCalls;

    final Compactor compactor;
    final Evictor evictor;

    private final Attachments attachments = new Attachments();
    private final Admission admission;
    private final Log log;
    private final Monitors monitors;
    private final TransactionCommands transactions;
    private final Tracking tracking;

    public Commands(Config config, Keyspace keys, Expirer expirer, Users users, InstantSource clock, Log log) {
        this.log = log;
        latency = new LatencyEvents(clock);
        names = new CommandNames(config);
        this.users = users;
        sessions = new Sessions(users, clock);
        CommandMetrics metrics = new CommandMetrics(config, stats, latency, clock, log);
        tracking = new Tracking(config, sessions, info);
        executor = new CommandExecutor(handlers, keys, metrics, tracking, log);
        role = new ReplicationRole(config, keys, log);
        pause = new ClientPause(keys, scriptState);
        compactor = new Compactor(keys);
        evictor = new Evictor(
                keys, compactor, attachments::mustWait, elapsedNs -> latency.record(Stall.EVICTION_CYCLE, elapsedNs));
        admission = new Admission(config, keys.context(), evictor, role, pause, scriptState, attachments);
        blocking = new Blocking(keys, admission, executor);
        role.onChange(blocking::onRoleChange);
        monitors = new Monitors(clock);
        primaryCalls = new PrimaryCalls(keys, admission, executor, blocking, monitors);
        scriptCalls = new ScriptCalls(names, keys, executor, monitors, admission, scriptState);
        Watches watches = new Watches(keys);
        transactions = new TransactionCommands(keys, admission, executor, watches, monitors);
        keys.setObserver(new KeyspaceListener(config, keys, watches, blocking, pubSub, tracking));

        sessions.onReset(transactions::discard);
        sessions.onReset(blocking::cancel);
        sessions.onReset(pubSub::removeAll);
        sessions.onReset(monitors::remove);
        sessions.onReset(tracking::stop);
        sessions.onReset(pause::forget);

        transactions.register(handlers);
        pubSub.register(handlers);
        monitors.register(handlers);
        scriptCalls.register(handlers);
        pause.register(handlers);
        new TrackingCommands(tracking, sessions).register(handlers);
        info.register(handlers);
        new InfoSections(config, keys, sessions, stats).addTo(info, watches, blocking, pubSub);
        Diagnosis.register(this, config, keys, metrics);
        new ConnectionCommands(config, keys, users, sessions).register(handlers);
        new ClientCommands(keys, users, sessions, blocking).register(handlers);
        new ConfigCommands(config, keys, stats, log).register(handlers);
        new CatalogueCommands(names).register(handlers);
        DebugCommands.register(handlers, expirer, log);
        handlers.add("TIME", (args, keyspace, reply) -> {
            Instant now = scriptCalls.time(clock.instant());
            reply.array(2);
            reply.bulk(now.getEpochSecond());
            reply.bulk(now.getNano() / 1000);
        });
    }

    public Dispatcher dispatcher(Storage storage, @Nullable ClusterRouter router) {
        attachments.attach(storage, router);
        return new Dispatcher(names, admission, executor, transactions, blocking, monitors, pause, tracking, log);
    }
}
