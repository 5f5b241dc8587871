package dev.kermes.server.replication;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.PendingReply;
import dev.kermes.server.dispatch.ReplicaProgress;
import dev.kermes.server.dispatch.Storage;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.session.Session;
import java.util.ArrayList;
import java.util.List;

/** WAIT and WAITAOF, which tell how far a client's own writes have got. */
public final class WaitCommands implements Upkeep {
    private static final String NO_AOF = "ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    /** What a client waits for. For WAITAOF, only what is on a disk counts. */
    private record Goal(Session session, long offset, long replicas, boolean onDisk, boolean local) {
        Goal withAtMost(int count) {
            return new Goal(session, offset, Math.min(replicas, count), onDisk, local);
        }
    }

    private record Wait(PendingReply reply, Goal goal) {}

    private final Config config;
    private final Blocking blocking;
    private final Storage storage;
    private final ReplicaProgress progress;
    private final List<Wait> waiting = new ArrayList<>();

    public WaitCommands(Config config, Blocking blocking, Storage storage, ReplicaProgress progress) {
        this.progress = progress;
        this.config = config;
        this.storage = storage;
        this.blocking = blocking;
    }

    public void register(Handlers handlers) {
        handlers.addForSession("WAIT", this::waitForReplicas);
        handlers.addForSession("WAITAOF", this::waitForDisk);
    }

    @Override
    public boolean step() {
        if (!waiting.isEmpty()) {
            waiting.removeIf(this::settle);
        }
        return false;
    }

    private void waitForReplicas(Args args, Session session, RespWriter reply) {
        if (progress.isReplica()) {
            throw new CommandException(
                    "ERR WAIT cannot be used with replica instances. Please also note that since Redis 4.0 if a"
                            + " replica is configured to be writable (which is not the default) writes to replicas are just local"
                            + " and are not propagated.");
        }
        answerOrPark(args, new Goal(session, offsetOf(session), args.integer(1), false, false), reply);
    }

    private void waitForDisk(Args args, Session session, RespWriter reply) {
        boolean local = args.integer(1, 0, 1) == 1;
        long replicas = args.integer(2, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive");
        if (progress.isReplica()) {
            throw new CommandException(
                    "ERR WAITAOF cannot be used with replica instances. Please also note that writes to replicas"
                            + " are just local and are not propagated.");
        }
        if (local && !hasLog()) {
            throw new CommandException(NO_AOF);
        }
        answerOrPark(args, new Goal(session, offsetOf(session), replicas, true, local), reply);
    }

    /** A full sync, while this server was a replica, may have set the stream back. */
    private long offsetOf(Session session) {
        return Math.min(session.lastWriteOffset, progress.offset());
    }

    private void answerOrPark(Args args, Goal asked, RespWriter reply) {
        long deadlineMs = blocking.deadlineAfterMs(args, args.count() - 1);
        Goal goal = deadlineMs == Blocking.FOREVER ? asked : asked.withAtMost(progress.worthAwaiting());
        PendingReply later = isMet(goal) ? null : blocking.defer(args, deadlineMs, out -> answer(goal, out));
        if (later != null) {
            waiting.add(new Wait(later, goal));
            if (goal.replicas() > 0) {
                progress.askForAcks();
            }
        } else {
            answer(goal, reply);
        }
    }

    private boolean isMet(Goal goal) {
        return (!goal.local() || isDurable(goal.session()))
                && progress.reached(goal.offset(), goal.onDisk()) >= goal.replicas();
    }

    private void answer(Goal goal, RespWriter reply) {
        if (goal.onDisk()) {
            reply.array(2);
            reply.integer(isDurable(goal.session()));
        }
        reply.integer(progress.reached(goal.offset(), goal.onDisk()));
    }

    /** Returns whether the wait is over. */
    private boolean settle(Wait wait) {
        Goal goal = wait.goal();
        if (!wait.reply().isPending()) {
            return true;
        }
        if (goal.local() && !hasLog()) {
            wait.reply().fail(NO_AOF);
        } else if (isMet(goal)) {
            wait.reply().complete();
        } else if (goal.local() && !isDurable(goal.session())) {
            storage.syncSoon();
        }
        return !wait.reply().isPending();
    }

    private boolean hasLog() {
        return config.appendonly.get() || config.isRaftMember();
    }

    private boolean isDurable(Session session) {
        return storage.isDurable(session.lastWritePosition);
    }
}
