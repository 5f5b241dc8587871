package dev.kermes.raft.node;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.store.Checkpoint;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.ratis.conf.Parameters;
import org.apache.ratis.protocol.ClientId;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftClientAsynchronousProtocol;
import org.apache.ratis.protocol.RaftClientReply;
import org.apache.ratis.protocol.RaftClientRequest;
import org.apache.ratis.protocol.RaftGroup;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.protocol.SetConfigurationRequest;
import org.apache.ratis.protocol.TransferLeadershipRequest;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.server.storage.RaftStorage;
import org.apache.ratis.thirdparty.com.google.protobuf.UnsafeByteOperations;
import org.jspecify.annotations.Nullable;

/** This member in Ratis's eyes, from the time that it has a snapshot. The server's thread uses it. */
public final class Node implements Closeable {
    /** What a leader knows of another member. {@code problem} is why it does not follow. */
    public record Progress(
            RaftPeer member,
            long matchIndex,
            @Nullable String problem,
            @Nullable RaftPeer successor) {}

    public final ReadRounds rounds = new ReadRounds();

    final Follower follower;

    private final NodeContext context;
    private final CommitListener listener;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final RaftGroupId group;
    private final ClientId client = ClientId.randomId();
    private final AtomicLong calls = new AtomicLong();
    private final long committedAtStart;
    private volatile boolean acksWanted;
    private volatile long removedAtIndex = -1;

    public Node(NodeContext context) throws IOException {
        this.context = context;
        committedAtStart = context.folder().watermark().commitIndex();
        group = RaftGroupId.valueOf(
                Objects.requireNonNull(context.folder().snapshot()).group());
        listener = new CommitListener(context);
        Parameters parameters = new Parameters();
        parameters.put(LinkRpcType.FACTORY, new LinkRpc(context, this, group), ServerFactory.class);
        server = RaftServer.newBuilder()
                .setServerId(RaftPeerId.valueOf(context.folder().id))
                .setGroup(RaftGroup.valueOf(group))
                .setOption(RaftStorage.StartupOption.RECOVER)
                .setStateMachine(listener)
                .setProperties(RatisSettings.of(context))
                .setParameters(parameters)
                .build();
        try {
            server.start();
        } catch (CompletionException e) {
            throw new IOException("The Raft log cannot be opened: " + reasonOf(e), e);
        }
        division = server.getDivision(group);
        follower = new Follower(context, division, listener);
    }

    public static <T> CompletableFuture<T> inBackground(Executor threads, Callable<T> task) {
        CompletableFuture<T> result = new CompletableFuture<>();
        threads.execute(() -> {
            try {
                result.complete(task.call());
            } catch (Exception | OutOfMemoryError e) {
                result.completeExceptionally(e);
            }
        });
        return result;
    }

    /** One line for a person. */
    public static String reasonOf(Throwable failure) {
        if (failure instanceof CompletionException && failure.getCause() != null) {
            return reasonOf(failure.getCause());
        }
        return failure instanceof IOException io ? DataFiles.describe(io) : failure.toString();
    }

    /** Why this member cannot go on, or null. */
    public @Nullable String failure() {
        String failure = listener.failure();
        if (failure != null) {
            return "The Raft log cannot be written: " + failure;
        }
        if (division.getInfo().isAlive() && log().isOpened()) {
            return null;
        }
        return isMember() ? "Ratis has stopped on an error" : "This server has been removed from its Raft group";
    }

    public RaftPeerId id() {
        return division.getId();
    }

    public UUID group() {
        return group.getUuid();
    }

    public RaftLog log() {
        return division.getRaftLog();
    }

    public long term() {
        return division.getInfo().getCurrentTerm();
    }

    public boolean isLeader() {
        return division.getInfo().isLeader();
    }

    public boolean isCandidate() {
        return division.getInfo().isCandidate();
    }

    /** Whether it has also committed an entry of its own term, and so knows all that is committed. */
    public boolean isReadyLeader() {
        return division.getInfo().isLeaderReady();
    }

    /** The leader, if that is this member or is being heard from. */
    public @Nullable RaftPeer leader() {
        RaftPeerId leader = division.getInfo().getLeaderId();
        return leader != null && (isLeader() || follower.hearsLeader())
                ? division.getRaftConf().getPeer(leader)
                : null;
    }

    /** While the members change, the old ones and the new. */
    public List<RaftPeer> members() {
        return division.getRaftConf().getAllPeers().stream()
                .sorted(Comparator.comparing(Address::of))
                .toList();
    }

    /** False until it has been added, and once it has learnt that it was removed. */
    public boolean isMember() {
        RaftConfiguration members = division.getRaftConf();
        return members.getPeer(id()) != null && members.getLogEntryIndex() > removedAtIndex;
    }

    /** How far the log is known to be committed. */
    public long commitIndex() {
        return Math.max(committedAtStart, confirmedIndex());
    }

    /** The same since this start, and as far as Ratis is done with the entries. */
    public long confirmedIndex() {
        return listener.getLastAppliedTermIndex().getIndex();
    }

    public boolean isConfirmed(long round, long term) {
        return rounds.isConfirmed(round, term, division);
    }

    /** Empty unless this member leads. It includes a server that is catching up in order to be added. */
    public List<Progress> followers() {
        return rounds.appenders().stream()
                .filter(Appender::isRunning)
                .map(appender -> new Progress(
                        appender.getFollower().getPeer(),
                        appender.getFollower().getMatchIndex(),
                        appender.problem(),
                        appender.successor()))
                .sorted(Comparator.comparing(progress -> Address.of(progress.member())))
                .toList();
    }

    /** Whether each acknowledgement wakes the server's thread, and not only those that commit something. */
    public void setAcksWanted(boolean wanted) {
        acksWanted = wanted;
    }

    /** Appends an entry, and returns whether it did. It may go into a later term than the caller thinks. */
    public boolean submit(byte[] entry) {
        RaftClientRequest request = RaftClientRequest.newBuilder()
                .setClientId(client)
                .setServerId(id())
                .setGroupId(group)
                .setCallId(calls.incrementAndGet())
                .setMessage(Message.valueOf(UnsafeByteOperations.unsafeWrap(entry)))
                .setType(RaftClientRequest.writeRequestType())
                .build();
        try {
            // The server's own method would pass it to a pool, and wait. A refusal is known before this returns.
            CompletableFuture<RaftClientReply> reply =
                    ((RaftClientAsynchronousProtocol) division).submitClientRequestAsync(request);
            return !reply.isDone() || reply.join().isSuccess();
        } catch (IOException | CompletionException | IllegalStateException refused) {
            return false;
        }
    }

    /** Waits until the change is committed. It fails if the members are no longer those {@code before}. */
    public void changeMembers(List<RaftPeer> before, List<RaftPeer> after) throws IOException {
        SetConfigurationRequest.Arguments change = SetConfigurationRequest.Arguments.newBuilder()
                .setMode(SetConfigurationRequest.Mode.COMPARE_AND_SET)
                .setServersInCurrentConf(before)
                .setListenersInCurrentConf(List.of())
                .setServersInNewConf(after)
                .build();
        require(server.setConfiguration(
                new SetConfigurationRequest(client, id(), group, calls.incrementAndGet(), change)));
    }

    /** Waits until that member leads. No entry can be submitted meanwhile. */
    public void transferLeadership(RaftPeer next) throws IOException {
        long timeoutMs = Math.max(3000, 4 * context.electionTimeoutMs());
        require(server.transferLeadership(
                new TransferLeadershipRequest(client, id(), group, calls.incrementAndGet(), next.getId(), timeoutMs)));
    }

    /** Publishes this member's own snapshot, and waits until the log's whole segments up to an index are gone. */
    public void compact(Path file, Checkpoint checkpoint, long purgeIndex) throws IOException {
        context.folder().publish(file, checkpoint);
        CompletableFuture<Long> purged;
        synchronized (division) { // Not in the middle of installing the leader's snapshot.
            purged = log().purge(purgeIndex);
        }
        // Ratis forgets the task if a snapshot is installed before it has run.
        purged.copy().completeOnTimeout(purgeIndex, 10, TimeUnit.SECONDS).join();
    }

    /** Syncs the watermark, so that it is never far behind after a power failure. */
    public void syncWatermark() {
        try {
            context.folder().watermark().sync();
        } catch (IOException e) {
            listener.fail(e);
        }
    }

    @Override
    public void close() throws IOException {
        server.close();
    }

    void onAck() {
        if (acksWanted) {
            context.wake().run();
        }
    }

    void onRemoved() {
        removedAtIndex = division.getRaftConf().getLogEntryIndex();
    }

    private static void require(RaftClientReply reply) throws IOException {
        if (!reply.isSuccess()) {
            throw reply.getException();
        }
    }
}
