package dev.kermes.raft;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.node.Node;
import dev.kermes.raft.store.Checkpoint;
import dev.kermes.raft.store.MemberFolder;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** INFO's sections on the group, ROLE, and RAFT MEMBERS. */
final class RaftStatus {
    private final RaftSettings settings;
    private final Standing standing;
    private final FollowerProgress progress;
    private final MemberFolder folder;

    RaftStatus(RaftSettings settings, Standing standing, FollowerProgress progress, MemberFolder folder) {
        this.settings = settings;
        this.standing = standing;
        this.progress = progress;
        this.folder = folder;
    }

    void register(Handlers handlers, Info info) {
        info.add("Replication", this::describeAsReplication);
        info.add("Raft", this::describe);
        handlers.add("ROLE", (args, keys, reply) -> role(reply));
        handlers.add("RAFT MEMBERS", (args, keys, reply) -> {
            List<Map<String, Object>> members = members();
            reply.array(members.size());
            members.forEach(member -> writeMap(member, reply));
        });
    }

    static void writeMap(Map<String, Object> fields, RespWriter reply) {
        reply.map(fields.size());
        fields.forEach((name, value) -> {
            reply.bulk(name);
            reply.bulk(value.toString());
        });
    }

    private void describe(Info.Fields fields) {
        Member member = standing.member();
        fields.put("raft_state", state(member));
        fields.put("raft_address", settings.self);
        fields.put("raft_id", folder.id);
        fields.put("raft_max_write_bytes", settings.largestWrite);
        if (member == null) {
            fields.put("raft_waiting_for", standing.obstacle());
            return;
        }
        Node node = member.node;
        Proposer proposer = member.proposer();
        Checkpoint snapshot = Objects.requireNonNull(folder.snapshot());
        long firstIndex = node.log().getStartIndex();
        fields.put("raft_group", node.group());
        fields.put("raft_leader", Objects.toString(standing.leader(), ""));
        fields.put("raft_members", node.members().size());
        fields.put("raft_term", node.term());
        fields.put("raft_first_index", firstIndex < 0 ? snapshot.index() + 1 : firstIndex);
        fields.put("raft_last_index", node.log().getNextIndex() - 1);
        fields.put("raft_commit_index", node.commitIndex());
        fields.put("raft_applied_index", member.applier().index());
        fields.put("raft_uncommitted_bytes", proposer == null ? 0 : proposer.uncommittedBytes());
        fields.put("raft_snapshot_index", snapshot.index());
        fields.put("raft_snapshot_in_progress", member.compaction.isRunning());
        fields.put("raft_last_snapshot_status", member.compaction.hasFailed() ? "err" : "ok");
    }

    private static String state(@Nullable Member member) {
        if (member == null) {
            return "joining";
        }
        if (member.proposer() != null) {
            return "leader";
        }
        if (!member.node.isMember()) {
            return "outside";
        }
        return member.node.isCandidate() || member.node.isLeader() ? "candidate" : "follower";
    }

    /** Only the leader knows how the followers are doing. */
    private List<Map<String, Object>> members() {
        Member member = standing.member();
        if (member == null) {
            return List.of();
        }
        Node node = member.node;
        Map<RaftPeer, Node.Progress> followers = new LinkedHashMap<>();
        node.followers().forEach(follower -> followers.put(follower.member(), follower));
        List<RaftPeer> voters = node.members();
        List<Map<String, Object>> rows = new ArrayList<>();
        for (RaftPeer peer : Stream.concat(voters.stream(), followers.keySet().stream())
                .distinct()
                .toList()) {
            Node.Progress follower = followers.get(peer);
            boolean leads = peer.equals(node.leader());
            long lastIndex = node.log().getNextIndex() - 1;
            Map<String, Object> row = new LinkedHashMap<>();
            row.put("name", Address.of(peer));
            row.put("id", peer.getId());
            row.put("role", leads ? "leader" : voters.contains(peer) ? "follower" : "joining");
            if (follower != null) {
                row.put("state", follower.problem() == null ? "up" : "down: " + follower.problem());
                row.put("entries-behind", Math.max(0, lastIndex - follower.matchIndex()));
            } else {
                row.put("state", leads || peer.getId().equals(node.id()) ? "up" : "unknown");
                row.put("entries-behind", leads ? "0" : "");
            }
            rows.add(row);
        }
        return rows;
    }

    /** Clients and exporters know a server's role by these fields. */
    private void describeAsReplication(Info.Fields fields) {
        Address leader = standing.leader();
        List<Node.Progress> followers = progress.followersUp();
        fields.put("role", progress.isReplica() ? "slave" : "master");
        if (progress.isReplica()) {
            fields.put("master_host", leader == null ? "?" : leader.host());
            fields.put("master_port", leader == null ? 0 : leader.port());
            fields.put("master_link_status", leader == null ? "down" : "up");
            fields.put("slave_repl_offset", progress.offset());
            fields.put("slave_read_only", true);
        }
        fields.put("connected_slaves", followers.size());
        for (int i = 0; i < followers.size(); i++) {
            Address address = Address.of(followers.get(i).member());
            fields.put(
                    "slave" + i,
                    "ip=" + address.host() + ",port=" + address.port() + ",state=online,offset="
                            + progress.offsetOf(followers.get(i)) + ",lag=0");
        }
        fields.put("master_repl_offset", progress.offset());
    }

    private void role(RespWriter reply) {
        Address leader = standing.leader();
        if (progress.isReplica()) {
            reply.array(5);
            reply.bulk("slave");
            reply.bulk(leader == null ? "?" : leader.host());
            reply.integer(leader == null ? 0 : leader.port());
            reply.bulk(leader == null ? "connect" : "connected");
            reply.integer(progress.offset());
            return;
        }
        List<Node.Progress> followers = progress.followersUp();
        reply.array(3);
        reply.bulk("master");
        reply.integer(progress.offset());
        reply.array(followers.size());
        for (Node.Progress follower : followers) {
            reply.array(3);
            reply.bulk(Address.of(follower.member()).host());
            reply.bulk(Address.of(follower.member()).port());
            reply.bulk(progress.offsetOf(follower));
        }
    }
}
