package dev.kermes.server.admin;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ShutdownOptions;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.dispatch.PendingReply;
import dev.kermes.server.dispatch.ReplicaProgress;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.session.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** SHUTDOWN. Writes are held while lagging replicas catch up, so that promoting one afterwards loses nothing. */
public final class Shutdown implements Upkeep {
    private static final String FAILED = "ERR Errors trying to SHUTDOWN. Check logs.";

    private final Config config;
    private final Keyspace keys;
    private final Blocking blocking;
    private final ClientPause pause;
    private final ReplicaProgress progress;
    private final Predicate<ShutdownOptions> stop;
    private final Log log;
    private final List<PendingReply> askers = new ArrayList<>();
    private @Nullable ShutdownOptions pending;
    private long offset;
    private long deadlineNs;

    /** {@code stop} puts the data on disk and stops the server, and returns whether it did. */
    public Shutdown(
            Config config,
            Keyspace keys,
            Blocking blocking,
            ClientPause pause,
            ReplicaProgress progress,
            Predicate<ShutdownOptions> stop,
            Log log) {
        this.config = config;
        this.keys = keys;
        this.progress = progress;
        this.stop = stop;
        this.log = log;
        this.blocking = blocking;
        this.pause = pause;
    }

    public void register(Handlers handlers, Info info) {
        handlers.addForSession("SHUTDOWN", this::shutdown);
        info.add("Server", fields -> {
            if (pending != null) {
                fields.put("shutdown_in_milliseconds", Math.max(0, (deadlineNs - System.nanoTime()) / 1_000_000));
            }
        });
    }

    /** For a signal. A second one ends the wait. */
    public void request(ShutdownOptions options) {
        if (pending != null || !waits(options)) {
            finish(options);
        }
    }

    @Override
    public boolean step() {
        if (pending != null && (progress.behind(offset) == 0 || System.nanoTime() - deadlineNs >= 0)) {
            finish(pending);
        }
        return false;
    }

    private void shutdown(Args args, Session session, RespWriter reply) {
        if (args.count() == 2 && args.is(1, "ABORT")) {
            if (pending == null) {
                throw new CommandException("ERR No shutdown in progress.");
            }
            log.notice("Shutdown manually aborted.");
            giveUp();
            reply.ok();
            return;
        }
        ShutdownOptions options = parse(args);
        PendingReply later = waits(options) ? blocking.defer(args, Blocking.FOREVER, RespWriter::nullArray) : null;
        if (later != null) {
            askers.add(later);
        } else if (finish(options)) {
            session.closeAfterReply();
        } else {
            throw new CommandException(FAILED);
        }
    }

    public static ShutdownOptions parse(Args args) {
        try {
            return ShutdownOptions.of(
                    IntStream.range(1, args.count()).mapToObj(args::keyword).toList());
        } catch (BadSetting e) {
            throw CommandException.syntax();
        }
    }

    /** Starts to wait for replicas, if there is cause to. */
    private boolean waits(ShutdownOptions options) {
        long seconds = config.shutdownTimeout.get();
        if (pending == null) {
            offset = progress.offset();
            deadlineNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(seconds);
        }
        boolean midway = keys.context().isLoading() || keys.effects().inTransaction();
        if (options.isUrgent() || seconds == 0 || midway || progress.behind(offset) == 0) {
            return false;
        }
        log.notice("Waiting for replicas before shutting down.");
        pending = options;
        progress.askForAcksNow();
        pause.holdWrites(this, true);
        return true;
    }

    private boolean finish(ShutdownOptions options) {
        int behind = progress.behind(offset);
        if (behind > 0) {
            log.warning("Lagging replicas at shutdown: " + behind + ". They may lack the last writes.");
        }
        boolean stopping = stop.test(options);
        if (stopping) {
            pending = null;
        } else {
            giveUp();
        }
        return stopping;
    }

    private void giveUp() {
        pending = null;
        pause.holdWrites(this, false);
        askers.forEach(asker -> asker.fail(FAILED));
        askers.clear();
    }
}
