package dev.kermes.server.cluster.bus;

import dev.kermes.server.cluster.bus.Message.Header;
import dev.kermes.server.log.Log.Level;
import org.jspecify.annotations.Nullable;

/** A primary's side of an election. It votes once in an epoch, and the vote is on disk before it is sent. */
final class Voter {
    private final Bus bus;

    Voter(Bus bus) {
        this.bus = bus;
    }

    void onRequest(BusLink link, ClusterNode candidate, Header request) {
        ClusterView view = bus.view;
        if (!view.myself.isVoter()) {
            return;
        }
        String objection = objection(candidate.primary, request);
        if (objection == null && !bus.store.tryCommit(() -> view.lastVoteEpoch = view.currentEpoch)) {
            objection = "the vote could not be saved";
        }
        if (objection != null) {
            bus.log(Level.WARNING, "Failover auth denied to " + candidate + ": " + objection);
            return;
        }
        candidate.head().votedAgainstMs = bus.nowMs;
        bus.outbox.send(link, MessageType.VOTE, new Message.Empty());
        bus.log(Level.NOTICE, "Failover auth granted to " + candidate + " for epoch " + view.currentEpoch);
    }

    private @Nullable String objection(@Nullable ClusterNode primary, Header request) {
        ClusterView view = bus.view;
        if (request.currentEpoch() < view.currentEpoch) {
            return "its epoch " + request.currentEpoch() + " is before " + view.currentEpoch;
        }
        if (view.lastVoteEpoch >= view.currentEpoch) {
            return "already voted for epoch " + view.currentEpoch;
        }
        if (primary == null) {
            return "it is not the replica of a known master";
        }
        if (!request.has(Header.FORCED)) {
            if (!primary.hasFailed()) {
                return "its master is up";
            }
            if (bus.since(primary.votedAgainstMs) < 2 * bus.timeoutMs()) {
                return "a replica of its master has just had a vote";
            }
        }
        ClusterNode winner = view.slots.newerClaimant(request.slots(), request.configEpoch());
        return winner == null ? null : winner + " has some of its slots in a later epoch";
    }
}
