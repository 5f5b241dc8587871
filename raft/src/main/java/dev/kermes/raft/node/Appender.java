package dev.kermes.raft.node;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Frame.Kind;
import dev.kermes.raft.link.Link;
import dev.kermes.raft.store.MemberFolder;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppenderBase;
import org.apache.ratis.server.protocol.TermIndex;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * Sends one follower the leader's log, for one term, on a thread that Ratis starts and stops.
 *
 * <p>Ratis's default appender takes a follower's whole log as matching once a heartbeat succeeds, although that log may
 * go on with an old leader's entries. Here only what a request has covered counts.
 */
final class Appender extends LogAppenderBase {
    private static final long RETRY_MS = 50;

    /** A follower hears of a commit with the next entries, or after this long. */
    private static final long COMMIT_NEWS_NS = TimeUnit.MILLISECONDS.toNanos(5);

    final long term;

    private final NodeContext context;
    private final Node node;
    private final ReadRounds rounds;
    private final FollowerInfo follower;
    private final Address address;
    private final long heartbeatNs;
    private volatile @Nullable Thread thread;
    private volatile @Nullable Link link;
    private volatile long confirmedRound;
    private volatile @Nullable String problem = "it has not answered yet";
    private volatile @Nullable RaftPeer successor;
    private boolean offering;
    private long callId;
    private long sentNs;

    Appender(NodeContext context, Node node, RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
        super(division, leader, follower);
        this.context = context;
        this.node = node;
        this.follower = follower;
        rounds = node.rounds;
        term = division.getInfo().getCurrentTerm();
        address = Address.of(follower.getPeer());
        heartbeatNs = TimeUnit.MILLISECONDS.toNanos(context.electionTimeoutMs()) / 4;
        sentNs = System.nanoTime() - heartbeatNs;
    }

    long confirmedRound() {
        return confirmedRound;
    }

    /** Why the follower cannot be reached, or null. */
    @Nullable
    String problem() {
        return problem;
    }

    /** The server that has the follower's address now, with a new folder. */
    @Nullable
    RaftPeer successor() {
        return successor;
    }

    @Override
    public void run() throws InterruptedException {
        thread = Thread.currentThread();
        rounds.appenders().add(this);
        follower.setAttemptedToInstallSnapshot(); // Ratis waits for this before a new member may vote.
        try {
            while (isRunning()) {
                try {
                    sendWhenDue();
                } catch (IOException | RuntimeException e) {
                    onFailure(e);
                }
            }
        } finally {
            rounds.appenders().remove(this);
            disconnect();
        }
    }

    @Override
    public void notifyLogAppender() {
        LockSupport.unpark(thread);
    }

    /** Ratis waits for the result under its lock, and a request that is still on its way does no harm. */
    @Override
    public CompletableFuture<LifeCycle.State> stopAsync() {
        var unused = super.stopAsync();
        disconnect();
        return CompletableFuture.completedFuture(LifeCycle.State.CLOSED);
    }

    @Override
    public long getCallId() {
        return callId;
    }

    @Override
    public Comparator<Long> getCallIdComparator() {
        return Comparator.naturalOrder();
    }

    private void sendWhenDue() throws IOException, InterruptedException {
        boolean lacksCommit = follower.getCommitIndex() < getRaftLog().getLastCommittedIndex();
        long restNs = sentNs + (lacksCommit ? COMMIT_NEWS_NS : heartbeatNs) - System.nanoTime();
        if (restNs > 0 && rounds.requested() == confirmedRound && (offering || !hasAppendEntries())) {
            LockSupport.parkNanos(restNs);
            return;
        }
        Link open = link != null ? link : connect();
        long round = rounds.requested();
        AppendEntriesRequestProto request = nextRequest();
        sentNs = System.nanoTime();
        follower.updateLastRpcSendTime(request.getEntriesCount() == 0);
        AppendEntriesReplyProto reply =
                open.call(offering ? Kind.OFFER : Kind.APPEND, request).parse(AppendEntriesReplyProto.parser());
        if (reply.getResult() == AppendResult.NOT_LEADER) {
            getLeaderState().onFollowerTerm(follower, reply.getTerm());
            Thread.sleep(RETRY_MS);
            return;
        }
        follower.updateLastRpcResponseTime();
        if (problem != null) {
            problem = null;
            context.log().notice("The member " + address + " follows");
        }
        if (round > confirmedRound) {
            confirmedRound = round;
            context.wake().run();
        }
        onReply(request, reply);
    }

    private void onReply(AppendEntriesRequestProto request, AppendEntriesReplyProto reply) {
        follower.updateCommitIndex(reply.getFollowerCommit());
        if (reply.getResult() != AppendResult.SUCCESS) {
            long next = Math.max(reply.getNextIndex(), reply.getFollowerCommit() + 1);
            follower.setNextIndex(Math.min(next, getRaftLog().getNextIndex()));
            return;
        }
        long match = request.getPreviousLog().getIndex() + request.getEntriesCount();
        offering = false;
        follower.setNextIndex(match + 1);
        if (follower.updateMatchIndex(match) || getLeaderState().isFollowerBootstrapping(follower)) {
            getLeaderState().onFollowerSuccessAppendEntries(follower);
            node.onAck();
        }
    }

    private AppendEntriesRequestProto nextRequest() throws IOException {
        RaftLog log = getRaftLog();
        long next = follower.getNextIndex();
        TermIndex previous = log.getTermIndex(next - 1);
        offering = false;
        if (previous == null) {
            previous = Objects.requireNonNull(context.folder().snapshot()).termIndex();
            offering = previous.getIndex() != next - 1;
        }
        List<LogEntryProto> entries = new ArrayList<>();
        long end = offering ? next : log.getNextIndex();
        for (long bytes = 0; next < end && bytes < MemberFolder.LARGEST_ENTRY / 2; next++) {
            LogEntryProto entry = log.get(next);
            if (entry == null) {
                throw new IOException("the entries that it lacks have just been compacted");
            }
            entries.add(entry);
            bytes += entry.getSerializedSize();
        }
        // This throws if the term has ended, in which case the entries may have been another leader's.
        AppendEntriesRequestProto request =
                getLeaderState().newAppendEntriesRequestProto(follower, entries, previous, ++callId);
        if (!isRunning()) {
            throw new IOException("it has been removed"); // With the entry that says so, Ratis would shut it down.
        }
        // A new member that stood for election before it had the entry that lists it would shut itself down.
        return follower.getMatchIndex() < getServer().getRaftConf().getLogEntryIndex()
                ? request.toBuilder().setInitializing(true).build()
                : request;
    }

    private Link connect() throws IOException {
        successor = null;
        Link dialled = context.links().dial(address);
        link = dialled;
        Greeting greeting = Greeting.ask(dialled);
        if (!getServer().getMemberId().getGroupId().getUuid().equals(greeting.group())) {
            throw new IOException(greeting.group() == null ? "it is still joining" : "it belongs to another group");
        }
        if (!greeting.peer().getId().equals(getFollowerId())) {
            successor = greeting.peer();
            throw new IOException("it has come back with an empty folder");
        }
        return dialled;
    }

    private void onFailure(Exception failure) throws InterruptedException {
        disconnect();
        if (!isRunning()) {
            return;
        }
        String reason = Node.reasonOf(failure);
        if (!reason.equals(problem)) {
            problem = reason;
            context.log().warning("The member " + address + " does not follow: " + reason);
        }
        // Ratis keeps entries on the heap from the lowest next index on. The follower will say where it is.
        follower.setNextIndex(getRaftLog().getNextIndex());
        sentNs = System.nanoTime() - heartbeatNs;
        Thread.sleep(RETRY_MS);
    }

    private void disconnect() {
        Link open = link;
        link = null;
        if (open != null) {
            open.close();
        }
    }
}
