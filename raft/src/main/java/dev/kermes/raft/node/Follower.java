package dev.kermes.raft.node;

import dev.kermes.raft.link.Frame;
import dev.kermes.raft.link.Link;
import java.io.IOException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto.AppendResult;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/**
 * Hands Ratis the requests of leaders and candidates, one at a time. Left to itself, Ratis can grant a vote between its
 * check of an append and the append, and so acknowledge entries that the candidate lacks.
 */
final class Follower {
    private static final long SYNC_POLL_NS = 100_000;

    private final NodeContext context;
    private final RaftServer server;
    private final RaftServer.Division division;
    private final CommitListener listener;
    private final SnapshotInstaller installer;
    private volatile @Nullable Link leadersLink;
    private volatile long heardNs;

    Follower(NodeContext context, RaftServer.Division division, CommitListener listener) {
        this.context = context;
        this.division = division;
        this.listener = listener;
        server = division.getRaftServer();
        installer = new SnapshotInstaller(context, division, listener);
    }

    /** Whether a leader's link is open, and has brought something within the election timeout. */
    boolean hearsLeader() {
        return leadersLink != null
                && System.nanoTime() - heardNs < TimeUnit.MILLISECONDS.toNanos(context.electionTimeoutMs());
    }

    void onEnd(Link link) {
        if (link.equals(leadersLink)) {
            leadersLink = null;
        }
    }

    synchronized MessageLite answer(Frame frame, Link link) throws IOException {
        requireSoundLog();
        MessageLite reply = switch (frame.kind()) {
            case APPEND, OFFER -> append(frame, link);
            case VOTE -> {
                RequestVoteRequestProto request = frame.parse(RequestVoteRequestProto.parser());
                requireAddressee(request.getServerRequest());
                yield server.requestVote(request);
            }
            case START_ELECTION -> {
                StartLeaderElectionRequestProto request = frame.parse(StartLeaderElectionRequestProto.parser());
                requireAddressee(request.getServerRequest());
                yield server.startLeaderElection(request);
            }
            default -> throw new IOException("it did not expect " + frame.kind());
        };
        context.folder().syncVote(division.getRaftLog().loadMetadata());
        return reply;
    }

    private AppendEntriesReplyProto append(Frame frame, Link link) throws IOException {
        AppendEntriesRequestProto request = frame.parse(AppendEntriesRequestProto.parser());
        requireAddressee(request.getServerRequest());
        AppendEntriesReplyProto reply = server.appendEntries(request);
        if (reply.getResult() != AppendResult.NOT_LEADER) {
            heardNs = System.nanoTime();
            if (!link.equals(leadersLink)) {
                leadersLink = link;
                context.wake().run();
            }
        }
        if (reply.getResult() == AppendResult.SUCCESS) {
            awaitSynced(request.getPreviousLog().getIndex() + request.getEntriesCount());
        } else if (reply.getResult() == AppendResult.INCONSISTENCY && frame.kind() == Frame.Kind.OFFER) {
            installer.onOffer(request);
        }
        return reply;
    }

    /** Ratis does not wait for entries that it had already, and a former leader may have them only in memory. */
    private void awaitSynced(long index) throws IOException {
        RaftLog log = division.getRaftLog();
        while (log.getFlushIndex() < index) {
            requireSoundLog();
            LockSupport.parkNanos(SYNC_POLL_NS);
        }
        context.folder().watermark().onSynced(index);
    }

    private void requireSoundLog() throws IOException {
        if (listener.failure() != null || !division.getRaftLog().isOpened()) {
            throw new IOException("its log has failed");
        }
    }

    /** Ratis would answer for whoever had this address before. */
    private void requireAddressee(RaftRpcRequestProto request) throws IOException {
        if (!request.getReplyId().equals(division.getId().toByteString())) {
            throw new IOException("another server has its address now");
        }
    }
}
