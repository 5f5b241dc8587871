package dev.kermes.raft;

import dev.kermes.raft.link.Address;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** What the commands need to know of the member, which exists only once the server has joined a group. */
interface Standing {
    @Nullable
    Member member();

    /** What a server that has not joined yet is waiting for. */
    String obstacle();

    default @Nullable Proposer proposer() {
        Member member = member();
        return member == null ? null : member.proposer();
    }

    /** Null unless it is this member, or is being heard from. */
    default @Nullable Address leader() {
        Member member = member();
        RaftPeer leader = member == null ? null : member.node.leader();
        return leader == null ? null : Address.of(leader);
    }

    /** The end of an error that sends a client elsewhere. */
    default String whereToGo() {
        Member member = member();
        Address leader = leader();
        if (leader != null) {
            return "The leader is " + leader + ".";
        }
        return member != null && member.node.isMember()
                ? "No leader is known at present."
                : "This server is not a member of a group at present.";
    }
}
