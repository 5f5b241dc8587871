package dev.kermes.server.admin;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.PendingReply;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.LazyFreer;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.session.Session;
import java.util.ArrayDeque;

/**
 * FLUSHDB and FLUSHALL. The keys go at once and their memory in steps, so that no other client waits. With SYNC, the
 * reply waits for the last step.
 */
public final class FlushCommands implements Upkeep {
    /** So much is done on the spot, which spares a small flush the waiting. */
    private static final int QUICK_STEPS = 8;

    private record PendingFlush(PendingReply reply, long keysFreed) {}

    private final Config config;
    private final Keyspace keys;
    private final LazyFreer lazyFreer;
    private final Blocking blocking;
    private final ArrayDeque<PendingFlush> parked = new ArrayDeque<>();

    public FlushCommands(Config config, Keyspace keys, Blocking blocking) {
        this.config = config;
        this.keys = keys;
        this.blocking = blocking;
        lazyFreer = keys.lazyFreer();
    }

    public void register(Handlers handlers) {
        handlers.addForSession(
                "FLUSHDB", (args, session, reply) -> flush(args, session, reply, keys.selected(), keys.selected() + 1));
        handlers.addForSession(
                "FLUSHALL", (args, session, reply) -> flush(args, session, reply, 0, keys.databaseCount()));
    }

    @Override
    public boolean step() {
        while (!parked.isEmpty() && parked.getFirst().keysFreed <= lazyFreer.keysFreed()) {
            parked.removeFirst().reply.complete();
        }
        return false;
    }

    private void flush(Args args, Session session, RespWriter reply, int first, int end) {
        if (args.count() > 2 || (args.count() == 2 && !args.is(1, "SYNC") && !args.is(1, "ASYNC"))) {
            throw CommandException.syntax();
        }
        boolean async = args.count() == 2 ? args.is(1, "ASYNC") : config.lazyfreeLazyUserFlush.get();
        boolean atomic = session.inTransaction() || keys.effects().inTransaction();
        keys.flush(first, end, async || !atomic);
        boolean waits = !async && !atomic && !finishesQuickly();
        PendingReply later = waits ? blocking.defer(args, Blocking.FOREVER, RespWriter::ok) : null;
        if (later == null) {
            reply.ok();
        } else {
            parked.add(new PendingFlush(later, lazyFreer.keysQueued()));
        }
    }

    private boolean finishesQuickly() {
        for (int i = 0; i < QUICK_STEPS; i++) {
            lazyFreer.step();
        }
        return !lazyFreer.isBusy();
    }
}
