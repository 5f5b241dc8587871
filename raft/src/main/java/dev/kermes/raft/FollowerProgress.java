package dev.kermes.raft;

import dev.kermes.raft.node.Node;
import dev.kermes.raft.store.Checkpoint;
import dev.kermes.server.dispatch.ReplicaProgress;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** What WAIT and SHUTDOWN ask of the followers. Offsets are the numbers of {@link Proposer#offset}. */
final class FollowerProgress implements ReplicaProgress {
    private static final int MOST_MARKS = 1024;

    private final Standing standing;

    /** By an index of the log, a number that a follower has once it has that entry. */
    private final TreeMap<Long, Long> marks = new TreeMap<>();

    FollowerProgress(Standing standing) {
        this.standing = standing;
    }

    /** Call it after each turn of a leader's. */
    void mark(Checkpoint committed) {
        if (marks.isEmpty() || marks.lastKey() < committed.index()) {
            marks.put(committed.index(), committed.number());
            if (marks.size() > MOST_MARKS) {
                marks.pollFirstEntry();
            }
        }
    }

    List<Node.Progress> followersUp() {
        Member member = standing.member();
        return member == null
                ? List.of()
                : member.node.followers().stream()
                        .filter(follower -> follower.problem() == null)
                        .toList();
    }

    /** The offset that a follower has on its disk, as far as that is committed. */
    long offsetOf(Node.Progress follower) {
        Map.Entry<Long, Long> mark = marks.floorEntry(follower.matchIndex());
        return mark == null ? 0 : mark.getValue();
    }

    @Override
    public boolean isReplica() {
        return standing.proposer() == null;
    }

    @Override
    public long offset() {
        Member member = standing.member();
        Proposer proposer = standing.proposer();
        return proposer != null
                ? proposer.offset()
                : member == null ? 0 : member.applier().position().number();
    }

    @Override
    public int reached(long offset, boolean onDisk) {
        return (int) followersUp().stream()
                .filter(follower -> offsetOf(follower) >= offset)
                .count();
    }

    /** A majority has the write anyway. Redisson's locks would wait out their timeout for the leader that has died. */
    @Override
    public int worthAwaiting() {
        return followersUp().size();
    }

    /** A shutdown waits only for the majority, so that the last writes are answered. */
    @Override
    public int behind(long offset) {
        Proposer proposer = standing.proposer();
        return proposer != null && proposer.isInDoubt() ? 1 : 0;
    }

    @Override
    public void askForAcks() {
        Member member = standing.member();
        if (member != null) {
            member.node.setAcksWanted(true);
        }
    }

    @Override
    public void askForAcksNow() {}
}
