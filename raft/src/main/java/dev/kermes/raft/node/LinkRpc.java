package dev.kermes.raft.node;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Frame;
import dev.kermes.raft.link.Frame.Kind;
import dev.kermes.raft.link.Link;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.Collection;
import java.util.Objects;
import org.apache.ratis.proto.RaftProtos.AppendEntriesReplyProto;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.RaftRpcRequestProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteReplyProto;
import org.apache.ratis.proto.RaftProtos.RequestVoteRequestProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionReplyProto;
import org.apache.ratis.proto.RaftProtos.StartLeaderElectionRequestProto;
import org.apache.ratis.protocol.RaftGroupId;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.rpc.RpcType;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.RaftServerRpc;
import org.apache.ratis.server.ServerFactory;
import org.apache.ratis.server.leader.FollowerInfo;
import org.apache.ratis.server.leader.LeaderState;
import org.apache.ratis.server.leader.LogAppender;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/** Carries the requests that Ratis makes itself, which are those of elections, each on a link of its own. */
final class LinkRpc implements ServerFactory, RaftServerRpc {
    private final NodeContext context;
    private final Node node;
    private final RaftGroupId group;
    private @Nullable RaftServer server;

    LinkRpc(NodeContext context, Node node, RaftGroupId group) {
        this.context = context;
        this.node = node;
        this.group = group;
    }

    @Override
    public RaftServerRpc newRaftServerRpc(RaftServer server) {
        this.server = server;
        return this;
    }

    @Override
    public LogAppender newLogAppender(RaftServer.Division division, LeaderState leader, FollowerInfo follower) {
        return new Appender(context, node, division, leader, follower);
    }

    @Override
    public RequestVoteReplyProto requestVote(RequestVoteRequestProto request) throws IOException {
        context.folder().syncVote(division().getRaftLog().loadMetadata());
        RequestVoteReplyProto reply =
                call(request.getServerRequest(), Kind.VOTE, request).parse(RequestVoteReplyProto.parser());
        if (!reply.getShouldShutdown()) {
            return reply;
        }
        // It stays up, so that it can say why it serves nobody, and can be added again.
        node.onRemoved();
        return reply.toBuilder().setShouldShutdown(false).build();
    }

    @Override
    public StartLeaderElectionReplyProto startLeaderElection(StartLeaderElectionRequestProto request)
            throws IOException {
        return call(request.getServerRequest(), Kind.START_ELECTION, request)
                .parse(StartLeaderElectionReplyProto.parser());
    }

    @Override
    public AppendEntriesReplyProto appendEntries(AppendEntriesRequestProto request) {
        throw new UnsupportedOperationException("Each Appender has its own link");
    }

    @Override
    public InstallSnapshotReplyProto installSnapshot(InstallSnapshotRequestProto request) {
        throw new UnsupportedOperationException("Followers fetch snapshots");
    }

    @Override
    public RpcType getRpcType() {
        return new LinkRpcType();
    }

    @Override
    public InetSocketAddress getInetSocketAddress() {
        return InetSocketAddress.createUnresolved(
                context.self().host(), context.self().port());
    }

    // No link outlives its request, and the listener is not Ratis's.

    @Override
    public void start() {}

    @Override
    public void addRaftPeers(Collection<RaftPeer> peers) {}

    @Override
    public void handleException(RaftPeerId peer, Exception failure, boolean reconnect) {}

    @Override
    public void close() {}

    private Frame call(RaftRpcRequestProto header, Kind kind, MessageLite request) throws IOException {
        RaftPeer peer = division().getRaftConf().getPeer(RaftPeerId.valueOf(header.getReplyId()));
        if (peer == null) {
            throw new IOException("it is no longer a member");
        }
        try (Link link = context.links().dial(Address.of(peer))) {
            return link.call(kind, request);
        }
    }

    private RaftServer.Division division() throws IOException {
        return Objects.requireNonNull(server).getDivision(group);
    }
}
