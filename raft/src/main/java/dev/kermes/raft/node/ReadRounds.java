package dev.kermes.raft.node;

import java.util.Collection;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Predicate;
import org.apache.ratis.protocol.RaftPeer;
import org.apache.ratis.server.RaftConfiguration;
import org.apache.ratis.server.RaftServer;

/**
 * Raft's ReadIndex: a read is answered once a majority has taken this member for the leader, in reply to a request that
 * left after the read ran. No clock is trusted.
 *
 * <p>Ratis's own skips the question whenever the commit index has been confirmed before, however long ago, so a leader
 * that is cut off would go on answering.
 */
public final class ReadRounds {
    private final Set<Appender> appenders = ConcurrentHashMap.newKeySet();
    private final AtomicLong requested = new AtomicLong();

    /** Has all followers asked, and returns the number of that round. */
    public long request() {
        long round = requested.incrementAndGet();
        appenders.forEach(Appender::notifyLogAppender);
        return round;
    }

    long requested() {
        return requested.get();
    }

    Set<Appender> appenders() {
        return appenders;
    }

    /** While the members change, it takes a majority of the old ones and one of the new. */
    boolean isConfirmed(long round, long term, RaftServer.Division division) {
        RaftConfiguration members = division.getRaftConf();
        Predicate<RaftPeer> confirms = peer -> peer.getId().equals(division.getId()) || hasConfirmed(peer, round, term);
        return isMajority(members.getCurrentPeers(), confirms)
                && (members.getPreviousPeers().isEmpty() || isMajority(members.getPreviousPeers(), confirms))
                && division.getInfo().getCurrentTerm() == term;
    }

    private boolean hasConfirmed(RaftPeer peer, long round, long term) {
        for (Appender appender : appenders) {
            if (appender.term == term
                    && appender.confirmedRound() >= round
                    && appender.getFollowerId().equals(peer.getId())) {
                return true;
            }
        }
        return false;
    }

    private static boolean isMajority(Collection<RaftPeer> peers, Predicate<RaftPeer> confirms) {
        int count = 0;
        for (RaftPeer peer : peers) {
            count += confirms.test(peer) ? 1 : 0;
        }
        return count > peers.size() / 2;
    }
}
