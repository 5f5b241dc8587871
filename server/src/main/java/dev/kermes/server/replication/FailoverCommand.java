package dev.kermes.server.replication;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.log.Log;
import org.jspecify.annotations.Nullable;

/**
 * FAILOVER, which loses no write: writes are held until a replica has them all, and this server then becomes its replica,
 * with a PSYNC that tells it to promote itself.
 */
final class FailoverCommand {
    private enum Stage {
        NONE("no-failover"),
        WAITING("waiting-for-sync"),
        HANDING_OVER("failover-in-progress");

        final String label;

        Stage(String label) {
            this.label = label;
        }
    }

    /** With no target, the first replica to catch up is taken. A timeout of 0 is none. */
    private record Plan(@Nullable PrimaryAddress target, long timeoutMs, boolean force) {}

    private final ReplicaOf following;
    private final Replicas replicas;
    private final ReplicationHistory history;
    private final Keyspace keys;
    private final ClientPause pause;
    private final Log log;
    private Stage stage = Stage.NONE;
    private Plan plan = new Plan(null, 0, false);
    private long startMs;

    FailoverCommand(ReplicaContext parts, ReplicaOf following, Replicas replicas) {
        this.following = following;
        this.replicas = replicas;
        history = parts.feed().history;
        keys = parts.keys();
        pause = parts.server().pause();
        log = parts.log();
    }

    void register(Handlers handlers) {
        handlers.add("FAILOVER", (args, keyspace, reply) -> failover(args, reply));
    }

    /** As INFO has it. */
    String state() {
        return stage.label;
    }

    boolean isRunning() {
        return stage != Stage.NONE;
    }

    boolean isHandingOver() {
        return stage == Stage.HANDING_OVER;
    }

    void step() {
        if (stage != Stage.WAITING) {
            return;
        }
        PrimaryAddress target = plan.target;
        for (Replica replica : replicas.online()) {
            if (replica.ackedOffset() >= history.offset() && (target == null || isAt(target, replica))) {
                handOver(new PrimaryAddress(replica.host(), replica.port()), "is synced");
                return;
            }
        }
        keys.context().advanceTime();
        if (plan.timeoutMs > 0 && keys.nowMs() - startMs >= plan.timeoutMs) {
            if (plan.force && target != null) {
                handOver(target, "time out exceeded");
            } else {
                abort("Replica never caught up before timeout");
            }
        }
    }

    void abort(String reason) {
        log.notice("FAILOVER to " + targetName() + " aborted: " + reason);
        following.promote();
        end();
    }

    void end() {
        if (isRunning()) {
            stage = Stage.NONE;
            pause.holdWrites(this, false);
        }
    }

    private void handOver(PrimaryAddress target, String cause) {
        log.notice("FAILOVER to " + target + " " + cause + ", failing over.");
        stage = Stage.HANDING_OVER;
        following.follow(target);
    }

    private void failover(Args args, RespWriter reply) {
        if (args.count() == 2 && args.is(1, "ABORT")) {
            if (!isRunning()) {
                throw new CommandException("ERR No failover in progress.");
            }
            abort("Failover manually aborted");
        } else {
            plan = check(parse(args));
            log.notice("FAILOVER requested to " + targetName() + ".");
            stage = Stage.WAITING;
            startMs = keys.nowMs();
            pause.holdWrites(this, true);
        }
        reply.ok();
    }

    private static Plan parse(Args args) {
        PrimaryAddress target = null;
        long timeoutMs = 0;
        boolean force = false;
        for (int i = 1; i < args.count(); i++) {
            if (args.is(i, "TIMEOUT") && i + 1 < args.count() && timeoutMs == 0) {
                timeoutMs = args.integer(++i);
                if (timeoutMs <= 0) {
                    throw new CommandException("ERR FAILOVER timeout must be greater than 0");
                }
            } else if (args.is(i, "TO") && i + 2 < args.count() && target == null) {
                target = new PrimaryAddress(args.text(++i), (int) args.integer(++i, 0, 65535));
            } else if (args.is(i, "FORCE") && !force) {
                force = true;
            } else {
                throw CommandException.syntax();
            }
        }
        return new Plan(target, timeoutMs, force);
    }

    private Plan check(Plan wanted) {
        if (isRunning()) {
            throw new CommandException("ERR FAILOVER already in progress.");
        }
        if (following.isReplica()) {
            throw new CommandException("ERR FAILOVER is not valid when server is a replica.");
        }
        if (replicas.all().isEmpty()) {
            throw new CommandException("ERR FAILOVER requires connected replicas.");
        }
        PrimaryAddress target = wanted.target;
        if (wanted.force && (wanted.timeoutMs == 0 || target == null)) {
            throw new CommandException(
                    "ERR FAILOVER with force option requires both a timeout and target HOST and IP.");
        }
        if (target != null && replicas.online().stream().noneMatch(replica -> isAt(target, replica))) {
            throw new CommandException(
                    replicas.all().stream().anyMatch(replica -> isAt(target, replica))
                            ? "ERR FAILOVER target replica is not online."
                            : "ERR FAILOVER target HOST and PORT is not a replica.");
        }
        return wanted;
    }

    private String targetName() {
        return plan.target == null ? "any replica" : plan.target.toString();
    }

    private static boolean isAt(PrimaryAddress target, Replica replica) {
        return target.isAt(replica.host(), replica.port());
    }
}
