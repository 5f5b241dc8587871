package dev.kermes.raft;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.consensus.Consensus;
import dev.kermes.server.dispatch.ClusterRouter;
import dev.kermes.server.session.Session;
import java.util.Set;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** Decides whether this member serves a client's command. A follower sends clients away, and a leader makes them wait. */
final class RaftRouter implements ClusterRouter {
    private static final String LOADING = "LOADING Redis is loading the dataset in memory";

    /** They show or depend on the data, although they are neither reads nor writes. */
    private static final Set<String> ALSO_ON_DATA =
            Set.of("WATCH", "FUNCTION LIST", "FUNCTION DUMP", "WAIT", "WAITAOF");

    private final Standing standing;
    private final RaftSettings settings;
    private final Consensus.Dependencies server;
    private final boolean[] isOnData = new boolean[Catalogue.standard().all().size()];
    private long bytesBeforeScript;

    RaftRouter(Standing standing, RaftSettings settings, Consensus.Dependencies server) {
        this.standing = standing;
        this.settings = settings;
        this.server = server;
        for (CommandSpec spec : Catalogue.standard().all()) {
            isOnData[spec.id()] = spec.usesData() || spec.mayReplicate() || ALSO_ON_DATA.contains(spec.name());
        }
    }

    @Override
    public @Nullable String route(Session session, CommandSpec spec, Request request) {
        boolean isExec = spec.has(Flag.RUNS_QUEUE);
        if (!(isExec ? isOnData(session) : isOnData[spec.id()])) {
            return null;
        }
        Proposer proposer = standing.proposer();
        if (proposer == null) {
            return routeOnFollower(session, spec);
        }
        boolean writes = isExec
                ? session.queued().stream().anyMatch(queued -> queued.spec().mayReplicate())
                : spec.mayReplicate();
        long bytes = isExec ? session.queuedBytes() : request.size();
        if (writes && bytes > settings.largestWrite) {
            return tooLarge();
        }
        // In a pause a read would hide an expired key without removing it, and the next leader might show it again.
        boolean mustWait = server.pause().isOn() || proposer.failure() != null || (writes && proposer.room() < 0);
        if (mustWait && session.waiter == null && !server.keys().effects().inTransaction()) {
            return LATER;
        }
        proposer.onRead();
        return null;
    }

    @Override
    public void beginScript(CommandSpec spec, Request request, Reach reach) {
        Proposer proposer = standing.proposer();
        bytesBeforeScript = proposer == null ? 0 : proposer.takenBytes();
    }

    @Override
    public @Nullable String routeInScript(Session session, CommandSpec spec, Request request) {
        Proposer proposer = standing.proposer();
        boolean exceeds = proposer != null
                && spec.mayReplicate()
                && proposer.takenBytes() - bytesBeforeScript + request.size() > settings.largestWrite;
        return exceeds ? tooLarge() : null;
    }

    @Override
    public boolean isInShard(int slot) {
        return true;
    }

    @Override
    public void onSlotChange(IntConsumer listener) {}

    /** Even an empty transaction tells whether the watched keys have changed. */
    private boolean isOnData(Session executing) {
        return executing.watcher != null
                || executing.queued().stream()
                        .anyMatch(queued -> isOnData[queued.spec().id()]);
    }

    private @Nullable String routeOnFollower(Session session, CommandSpec spec) {
        Member member = standing.member();
        if (member != null && server.keys().context().isLoading()) {
            return LOADING;
        }
        if (member != null && session.readsFromReplica && !spec.has(Flag.WRITE)) {
            return null;
        }
        if (member != null
                && member.node.isLeader()
                && session.waiter == null
                && !server.keys().effects().inTransaction()) {
            return LATER; // It has been elected, and is applying the last entries.
        }
        String redirection = server.role().redirection(session);
        if (redirection != null) {
            return redirection;
        }
        // Many clients look for the leader only when their connection ends. Nor may the rest of a pipeline run later.
        if (!session.readsFromReplica) {
            session.closeAfterReply();
        }
        return "READONLY You can't " + (spec.has(Flag.WRITE) ? "write" : "run this") + " against a read only replica. "
                + standing.whereToGo();
    }

    private String tooLarge() {
        return "OOM in a Raft group a command, transaction or script may write at most " + settings.largestWrite
                + " bytes with this Java heap (-Xmx)";
    }
}
