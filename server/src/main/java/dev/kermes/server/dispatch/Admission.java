package dev.kermes.server.dispatch;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.CommandNames;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Evictor;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.session.Command;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Transaction;
import java.util.Locale;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Decides, before a command starts, whether it may run. */
public final class Admission {
    static final String OUT_OF_MEMORY = "OOM command not allowed when used memory > 'maxmemory'.";

    private static final Set<String> WHILE_SUBSCRIBED = Set.of(
            "SUBSCRIBE",
            "PSUBSCRIBE",
            "SSUBSCRIBE",
            "UNSUBSCRIBE",
            "PUNSUBSCRIBE",
            "SUNSUBSCRIBE",
            "PING",
            "QUIT",
            "RESET");

    private final Config config;
    private final CommandNames names;
    private final Keyspace keys;
    private final Evictor evictor;
    private final Storage storage;
    private final ReplicationRole role;
    private final ScriptCalls scriptCalls;
    private final @Nullable ClusterRouter router;

    /** The error for others while a slow script runs. */
    private @Nullable String busy;

    public Admission(
            Config config,
            CommandNames names,
            Keyspace keys,
            Storage storage,
            Evictor evictor,
            ReplicationRole role,
            ScriptCalls scriptCalls,
            @Nullable ClusterRouter router) {
        this.scriptCalls = scriptCalls;
        this.router = router;
        this.role = role;
        this.config = config;
        this.names = names;
        this.keys = keys;
        this.storage = storage;
        this.evictor = evictor;
    }

    /** The error for a request that names nothing in the catalogue. */
    String unknown(Session session, Request request) {
        CommandSpec parent = names.find(request.argument(0));
        // In Redis, what follows DEBUG is an argument, which is looked at only once the command is let in.
        String error = parent != null && parent.name().equals("DEBUG") ? checkState(session, request, parent) : null;
        if (error != null) {
            return error;
        }
        if (parent != null) {
            return "ERR unknown subcommand '" + Args.excerpt(request.argument(1)) + "'. Try " + parent.name()
                    + " HELP.";
        }
        StringBuilder shown = new StringBuilder();
        for (int i = 1; i < request.count() && shown.length() < 128; i++) {
            Slice word = request.argument(i);
            Slice start = word.part(0, Math.min(word.length(), 128 - shown.length()));
            shown.append('\'').append(start).append("' ");
        }
        return "ERR unknown command '" + Args.excerpt(request.argument(0)) + "', with args beginning with: " + shown;
    }

    /** Returns the error, or null if nothing but a lack of memory can keep the command from running. */
    @Nullable
    String check(Session session, Request request, CommandSpec spec) {
        if (!spec.accepts(request.count())) {
            return Args.wrongCount(spec).reply();
        }
        boolean unusual = !session.authenticated
                || session.user.isRestricted()
                || session.transaction != null
                || session.isListening()
                || spec.has(Flag.ADMIN)
                || busy != null
                || role.isStale()
                || keys.context().isLoading();
        String error = unusual ? checkState(session, request, spec) : route(session, request, spec);
        if (error != null || !spec.has(Flag.WRITE)) {
            return error;
        }
        return checkWrite(spec.has(Flag.DENYOOM), request.size());
    }

    /** Whether memory is so short that a command which has passed {@link #check} needs the next two calls. */
    boolean isTight(Session session, Request request) {
        return evictor.isTight(request.size() + session.queuedBytes());
    }

    /** Evicts keys for a command that will run. Returns false if the command must wait for more of that. */
    boolean makeRoom(Session session, Request request, CommandSpec spec) {
        if (busy != null) {
            return true;
        }
        long bytes = bytesToStore(session, request, spec);
        return evictor.makeRoom(bytes) || (bytes == 0 && session.transaction == null);
    }

    /** Returns the error if there is no room, although {@link #makeRoom} has been called. */
    @Nullable
    String checkRoom(Session session, Request request, CommandSpec spec) {
        Transaction transaction = session.transaction;
        boolean full;
        if (transaction == null) {
            full = spec.has(Flag.DENYOOM) && evictor.isFull(request.size());
        } else if (spec.name().equals("EXEC")) {
            full = transaction.has(Flag.DENYOOM) && evictor.isFull(bytesToStore(session, request, spec));
        } else {
            // The queue takes memory too. Room for what it holds is made when it runs.
            full = !Transaction.isControl(spec)
                    && (evictor.isOverMaxmemory() || (spec.has(Flag.DENYOOM) && evictor.cannotFit(request.size())));
        }
        return full ? OUT_OF_MEMORY : null;
    }

    /**
     * Whether a request in a {@code BatchTimer} may run with no further check. The calls before it have changed only data,
     * so all that depends on the session or the server alone is still as it was for the first.
     */
    boolean letsRepeat(Session session, Request request, CommandSpec spec) {
        return spec.accepts(request.count())
                && !session.user.isRestricted()
                && !evictor.isTight(request.size())
                && route(session, request, spec) == null;
    }

    void setBusy(@Nullable String busy) {
        this.busy = busy;
    }

    /** Whether a command that needs so much memory would be refused. */
    boolean isFull(long bytes) {
        return evictor.isFull(bytes);
    }

    @Nullable
    String writeError() {
        String error = role.writeError();
        return error != null ? error : storage.writeError();
    }

    private @Nullable String route(Session session, Request request, CommandSpec spec) {
        return router == null ? null : router.route(session, spec, request);
    }

    /** As in Redis, a lack of memory is named before the other reasons. */
    private @Nullable String checkWrite(boolean mayGrow, long bytes) {
        String error = writeError();
        return error != null && mayGrow && evictor.cannotFit(bytes) ? OUT_OF_MEMORY : error;
    }

    /** About how much a request adds to the data now. A queued one adds nothing, nor does an EXEC that will abort. */
    private long bytesToStore(Session session, Request request, CommandSpec spec) {
        Transaction transaction = session.transaction;
        if (transaction == null) {
            return mayStore(session, new Command(spec, request)) ? request.size() : 0;
        }
        if (!spec.name().equals("EXEC") || (session.watcher != null && session.watcher.tripped)) {
            return 0;
        }
        return transaction.commands().stream()
                .filter(command -> mayStore(session, command) && session.user.mayRun(command.spec(), command.request()))
                .mapToLong(command -> command.request().size())
                .sum();
    }

    private boolean mayStore(Session session, Command command) {
        return command.spec().has(Flag.DENYOOM)
                || (scriptCalls.mayStore(command) && session.user.mayStore() && writeError() == null);
    }

    private @Nullable String checkState(Session session, Request request, CommandSpec spec) {
        if (!session.isAuthenticated() && !spec.has(Flag.NO_AUTH)) {
            return "NOAUTH Authentication required.";
        }
        if (spec.name().startsWith("DEBUG") && !session.isPermitted(config.enableDebugCommand.get())) {
            return "ERR DEBUG command not allowed. If the enable-debug-command option is set to \"local\", you can run it"
                    + " from a local connection, otherwise you need to set this option in the configuration file, and"
                    + " then restart the server.";
        }
        String refusal = session.refusal(spec, request, session.context());
        refusal = refusal != null ? refusal : route(session, request, spec);
        if (refusal != null) {
            return refusal;
        }
        if (session.subscriptions != null && !session.output().isResp3() && !WHILE_SUBSCRIBED.contains(spec.name())) {
            return "ERR Can't execute '" + spec.label().toLowerCase(Locale.ROOT)
                    + "': only (P|S)SUBSCRIBE / (P|S)UNSUBSCRIBE / PING / QUIT / RESET are allowed in this context";
        }
        boolean usesData = spec.has(Flag.WRITE) || spec.has(Flag.READONLY);
        if ((session.monitoring && usesData) || (session.isReplica() && (usesData || spec.has(Flag.MAY_REPLICATE)))) {
            return "ERR Replica can't interact with the keyspace";
        }
        if (role.isStale() && !spec.has(Flag.STALE) && !spec.has(Flag.WRITE)) {
            return ReplicationRole.STALE;
        }
        if (keys.context().isLoading() && !spec.has(Flag.LOADING)) {
            return "LOADING Redis is loading the dataset in memory";
        }
        if (busy != null && (!spec.has(Flag.ALLOW_BUSY) || wouldSave(spec, request))) {
            return busy;
        }
        return session.transaction == null ? null : checkInTransaction(session, session.transaction, request, spec);
    }

    /** The data must not be saved with a script half done. */
    private static boolean wouldSave(CommandSpec spec, Request request) {
        return spec.name().equals("SHUTDOWN")
                && IntStream.range(1, request.count())
                        .noneMatch(i -> request.argument(i).is("NOSAVE"));
    }

    private @Nullable String checkInTransaction(
            Session session, Transaction transaction, Request request, CommandSpec spec) {
        if (spec.has(Flag.NO_MULTI)) {
            return "ERR Command not allowed inside a transaction";
        }
        if (!Transaction.isControl(spec)) {
            return session.link.hasRoomFor(request.size()) ? null : Transaction.TOO_LARGE;
        }
        if (!spec.name().equals("EXEC")) {
            return null;
        }
        if (role.isStale() && !transaction.allHave(Flag.STALE)) {
            return ReplicationRole.STALE;
        }
        if (keys.context().isLoading() && !transaction.allHave(Flag.LOADING)) {
            return "LOADING Redis is loading the dataset in memory";
        }
        return transaction.has(Flag.WRITE) ? checkWrite(transaction.has(Flag.DENYOOM), transaction.bytes()) : null;
    }
}
