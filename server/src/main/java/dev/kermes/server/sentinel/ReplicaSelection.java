package dev.kermes.server.sentinel;

import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/** The choice of the replica to promote. */
final class ReplicaSelection {
    /** A server that was never seen as a replica, such as an old primary just back, may lack any amount of data. */
    private static final Comparator<WatchedServer> BEST_FIRST = Comparator.<WatchedServer, Boolean>comparing(
                    node -> node.asReplica.equals(InfoReport.NONE))
            .thenComparingLong(node -> node.asReplica.priority())
            .thenComparingLong(node -> -node.asReplica.offset())
            .thenComparing(node -> node.runId);

    private ReplicaSelection() {}

    static @Nullable WatchedServer of(Group group) {
        return group.replicas.stream()
                .filter(ReplicaSelection::isFit)
                .min(BEST_FIRST)
                .orElse(null);
    }

    private static boolean isFit(WatchedServer replica) {
        TiltClock clock = replica.clock;
        WatchedServer primary = replica.group.primary;
        long recentMs = 5 * clock.ms(Period.PING_PERIOD);
        // In TILT the verdict comes late, so the silence may be the longer of the two.
        long outageMs = Math.max(primary.commandLink.silenceMs(), primary.isDown ? clock.since(primary.downMs) : 0);
        // One that lost the primary long before the sentinel did has stale data.
        long longestCutMs = 10 * replica.group.downAfterMs + outageMs;
        return !replica.isDown
                && !replica.isSameServer(primary)
                && replica.commandLink.connection.isOpen()
                && clock.since(replica.commandLink.wellMs) <= recentMs
                && clock.since(replica.infoMs) <= (primary.isDown ? recentMs : 3 * clock.ms(Period.INFO_PERIOD))
                && replica.asReplica.priority() != 0
                && (replica.claimsPrimary || replica.asReplica.linkDownMs() <= longestCutMs);
    }
}
