package dev.kermes.server.dispatch;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.CommandNames;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.ErrorReply;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.monitoring.Monitors;
import dev.kermes.server.session.Command;
import dev.kermes.server.session.Session;
import java.time.Instant;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * The one way from a script to the commands. They run on the session of the script's client, so that its user, its
 * tracking and its statistics apply; only the replies go elsewhere, and the database is put back afterwards. The whole
 * script is one transaction in the log.
 */
public final class ScriptCalls {
    /** What a script has declared that it does. */
    public enum Conduct {
        /** Nothing: it is refused only when it calls a command that cannot run. */
        UNDECLARED,
        READS,
        WRITES,
        WRITES_DESPITE_OOM;

        boolean writes() {
            return this == WRITES || this == WRITES_DESPITE_OOM;
        }
    }

    private static final byte[] NOTHING = {};

    private final CommandNames names;
    private final Keyspace keys;
    private final CommandExecutor executor;
    private final Monitors monitors;
    private final RecentCommands commands = new RecentCommands();
    private final Slice view = new Slice();
    private final Admission admission;
    private final ScriptState state;
    private final RespWriter replies = new RespWriter(new ByteQueue(this::mayReplyMore));

    private @Nullable String targetsRefusal;

    // The running script.
    private @Nullable Session caller;
    private int callersDatabase;
    private @Nullable ErrorReply lastError;
    private @Nullable Instant time;

    public ScriptCalls(
            CommandNames names,
            Keyspace keys,
            CommandExecutor executor,
            Monitors monitors,
            Admission admission,
            ScriptState state) {
        this.admission = admission;
        this.state = state;
        this.names = names;
        this.keys = keys;
        this.executor = executor;
        this.monitors = monitors;
    }

    /** Tells how to see what the script that a request names has declared. */
    public void setDeclared(BiFunction<CommandSpec, Request, Conduct> declared) {
        state.declared = declared;
    }

    /** A command whose reply grows beyond this fails, with an error that {@link CommandExecutor#isReplyTooLarge} knows. */
    public void setLongestReply(long bytes) {
        state.memoryLimit = bytes;
    }

    /** Shows monitors the command that asks for a script, ahead of the script's own, and returns its request. */
    public Request announce(Args args, Session session) {
        monitors.showScript(session, args.spec(), args.request());
        return args.request();
    }

    /** Refuses a script that may not start. Otherwise {@link #end} must follow. */
    public void begin(
            Session session,
            CommandSpec spec,
            Request request,
            Conduct conduct,
            boolean allowsStale,
            ClusterRouter.Reach reach) {
        admission.admitScript(spec, request, conduct, allowsStale, reach);
        caller = session;
        callersDatabase = session.database;
        session.scriptReplies = replies;
        session.longestScriptReply = state.memoryLimit;
        replies.setResp3(false);
        keys.effects().beginTransaction();
    }

    public void end() {
        Session session = caller();
        session.scriptReplies = null;
        session.database = callersDatabase;
        caller = null;
        view.set(NOTHING, 0, 0); // The last call may have been large.
        state.written = false;
        lastError = null;
        time = null;
        replies.queue().truncate(0);
        keys.effects().setTargets(true, true);
        keys.effects().endTransaction();
        keys.context().select(session.database); // The script's commands are logged, and its own changed nothing.
    }

    /** Runs a command, which is timed from {@code startNs}. Returns its error, or null with the answer in {@link #reply}. */
    public @Nullable ErrorReply run(Request request, long startNs) {
        Session session = caller();
        reply().truncate(0);
        Command command = find(request);
        ErrorReply error = command == null
                ? refuse(session, new ErrorReply("ERR Unknown Redis command called from script"))
                : run(session, command.spec(), command.request(), startNs);
        lastError = error != null ? error : lastError;
        return error;
    }

    public ByteQueue reply() {
        return replies.queue();
    }

    /** When the last command ended, by {@link System#nanoTime}. */
    public long lastEndNs() {
        return executor.timer.endNs();
    }

    /** Whether the client's user may run the request. Nothing is recorded. */
    public boolean isPermitted(Request request) {
        Command command = find(request);
        if (command == null) {
            throw new CommandException("ERR Invalid command passed to redis.acl_check_cmd()");
        }
        if (!command.spec().accepts(request.count())) {
            throw new CommandException("ERR Wrong number of args for redis.acl_check_cmd()");
        }
        return caller().user().mayRun(command.spec(), command.request(), caller().database);
    }

    /** Writes an error to the script's client. One that a command of the script gave is not counted again. */
    public void fail(String text, String where) {
        ErrorReply error = new ErrorReply(text);
        executor.fail(error, !error.equals(lastError));
        caller().output().error(text + where);
    }

    /** The version of the replies that the script gets. */
    public boolean isResp3() {
        return replies.isResp3();
    }

    public void setResp3(boolean resp3) {
        replies.setResp3(resp3);
    }

    /** Whether the script's further writes go to the log, and to replicas. Returns the error if that is refused. */
    public @Nullable String setTargets(boolean log, boolean replicas) {
        if (targetsRefusal != null && !(log && replicas)) {
            return targetsRefusal;
        }
        keys.effects().setTargets(log, replicas);
        return null;
    }

    /** From now on, a script that would keep its writes from the log or from replicas gets this error. */
    public void refuseOtherTargets(String error) {
        targetsRefusal = error;
    }

    /** Whether the script has called a write command. */
    public boolean hasWritten() {
        return state.written;
    }

    /** Until this is called with null, other clients get this error for all but a few commands. */
    public void setBusy(@Nullable String error) {
        state.busy = error;
    }

    /** The server stops in the middle of the script. Its client must not go on to read what is half done. */
    public void abandon() {
        caller().link.drop();
    }

    public void register(Handlers handlers) {
        handlers.add("DEBUG SET-DISABLE-DENY-SCRIPTS", (args, keyspace, reply) -> {
            state.allowsHarmless = args.integer(2) != 0;
            reply.ok();
        });
    }

    /** What TIME answers. Inside a script it stands still, in the millisecond that expiry goes by. */
    public Instant time(Instant now) {
        if (caller != null && time == null) {
            time = now.plusMillis(keys.nowMs() - now.toEpochMilli());
        }
        return time != null ? time : now;
    }

    private @Nullable Command find(Request request) {
        CommandSpec spec = commands.find(request, view);
        return spec == null || names.isMoved(spec) ? names.resolve(request) : new Command(spec, request);
    }

    private @Nullable ErrorReply run(Session session, CommandSpec spec, Request request, long startNs) {
        ErrorReply refusal = admission.admit(Origin.SCRIPT, session, spec, request);
        if (refusal != null) {
            executor.countRejected(spec);
            return refuse(session, refusal);
        }
        state.written |= spec.has(Flag.WRITE);
        int database = session.database;
        ErrorReply error = keys.context().isLoading()
                ? executor.run(session, spec, request)
                : executor.runTimed(session, spec, request, startNs);
        monitors.show(session, database, spec, request);
        return error;
    }

    private ErrorReply refuse(Session session, ErrorReply error) {
        executor.refuse(session, error);
        return error;
    }

    private boolean mayReplyMore() {
        if (reply().replyBytes() >= state.memoryLimit) {
            reply().cutReply();
        }
        return true;
    }

    private Session caller() {
        return Objects.requireNonNull(caller);
    }
}
