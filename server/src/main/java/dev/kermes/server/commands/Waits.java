package dev.kermes.server.commands;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.commands.Blocking.Waiter;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Refusal;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.types.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/** WAIT and WAITAOF. There are no replicas, so a client that asks for some waits until its time is up. */
public final class Waits implements Upkeep {
    private static final String NO_AOF = "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    private record DiskWaiter(Waiter waiter, boolean wantsReplicas) {}

    private final Config config;
    private final Blocking blocking;
    private final Storage storage;
    private final List<DiskWaiter> waiting = new ArrayList<>();

    public Waits(Commands commands, Config config, Storage storage) {
        this.config = config;
        this.storage = storage;
        blocking = commands.blocking;
        commands.handlers.addForSession("WAIT", this::waitForReplicas);
        commands.handlers.addForSession("WAITAOF", this::waitForDisk);
    }

    @Override
    public boolean step() {
        if (!waiting.isEmpty()) {
            waiting.removeIf(this::settle);
        }
        return false;
    }

    private void waitForReplicas(Args args, Session session, RespWriter reply) {
        long replicas = args.integer(1);
        answerOrPark(args, session, replicas <= 0, answer -> answer.integer(0));
    }

    private void waitForDisk(Args args, Session session, RespWriter reply) {
        boolean local = args.integer(1, 0, 1) == 1;
        boolean replicas = args.integer(2, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive") > 0;
        if (local && !config.appendonly.get()) {
            throw new Refusal(NO_AOF);
        }
        answerOrPark(args, session, !replicas && (!local || isDurable(session)), answer -> {
            answer.array(2);
            answer.integer(isDurable(session));
            answer.integer(0);
        });
        if (local && session.waiter != null) {
            waiting.add(new DiskWaiter(session.waiter, replicas));
        }
    }

    private void answerOrPark(Args args, Session session, boolean satisfied, Consumer<RespWriter> answer) {
        long deadlineMs = blocking.deadlineAfterMs(args, args.count() - 1);
        // It awaits no key, so any type will do.
        if (!satisfied && blocking.park(args, List.of(), ValueType.STRING, deadlineMs) && session.waiter != null) {
            session.waiter.lastWord = answer;
        } else {
            answer.accept(session.replies());
        }
    }

    /** Returns whether the wait is over. */
    private boolean settle(DiskWaiter entry) {
        Session session = entry.waiter().session;
        if (session.waiter != entry.waiter()) {
            return true;
        }
        if (!config.appendonly.get()) {
            blocking.release(entry.waiter(), NO_AOF);
        } else if (!isDurable(session)) {
            storage.syncSoon();
        } else if (!entry.wantsReplicas()) {
            blocking.release(entry.waiter(), null);
        }
        return session.waiter == null;
    }

    private boolean isDurable(Session session) {
        return storage.isDurable(session.lastWritePosition);
    }
}
