package dev.kermes.raft;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.node.Node;
import dev.kermes.raft.node.NodeContext;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.apache.ratis.protocol.RaftPeer;

/**
 * Hands over for a leader that cannot serve, whose heartbeats would keep the others from electing one that can. It has a
 * thread of its own, since the server's may be loading a snapshot.
 */
final class LeaderWatchdog implements Runnable {
    private static final long CHECK_MS = 100;

    private final NodeContext context;
    private final Node node;

    /** It counts checks and not time, so that a pause of the whole process is no stall. */
    private final long allowedChecks;

    private boolean serving;
    private boolean handingOver;

    LeaderWatchdog(NodeContext context, Node node) {
        this.context = context;
        this.node = node;
        allowedChecks = Math.max(1000, 2 * context.electionTimeoutMs()) / CHECK_MS;
    }

    /** Returns false during a handover, in which no write could be logged. */
    synchronized boolean beginServing() {
        serving = !handingOver;
        return serving;
    }

    synchronized void endServing() {
        serving = false;
    }

    @Override
    public void run() {
        long stalledChecks = 0;
        long lastSynced = -1;
        while (!Thread.currentThread().isInterrupted()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(CHECK_MS));
            long synced = node.log().getFlushIndex();
            List<RaftPeer> able;
            String reason;
            synchronized (this) {
                // A sync is taken to hang only if a follower has synced more meanwhile.
                able = serving && synced != lastSynced
                        ? List.of()
                        : followersWith(serving ? synced + 1 : node.commitIndex());
                reason = serving ? "its disk does not finish a sync" : "it is still building its data";
                stalledChecks = able.isEmpty() ? 0 : stalledChecks + 1;
                handingOver = stalledChecks > allowedChecks;
            }
            lastSynced = synced;
            if (stalledChecks > allowedChecks) {
                handOver(nextInTurn(able), reason);
                stalledChecks = 0;
            }
        }
    }

    /** Empty unless this member leads. */
    private List<RaftPeer> followersWith(long index) {
        return node.followers().stream()
                .filter(follower -> follower.problem() == null && follower.matchIndex() >= index)
                .map(Node.Progress::member)
                .filter(node.members()::contains)
                .toList();
    }

    /** Or two members that are both loading could pass the leadership back and forth. */
    private RaftPeer nextInTurn(List<RaftPeer> sorted) {
        return sorted.stream()
                .filter(member -> Address.of(member).compareTo(context.self()) > 0)
                .findFirst()
                .orElse(sorted.get(0));
    }

    private void handOver(RaftPeer next, String reason) {
        context.log().warning("Handing over to " + Address.of(next) + ", since " + reason);
        try {
            node.transferLeadership(next);
        } catch (IOException | RuntimeException e) {
            context.log().warning("The handover failed: " + Node.reasonOf(e));
        }
        synchronized (this) {
            handingOver = false;
        }
        context.wake().run();
    }
}
