package dev.kermes.server.cluster.bus;

import dev.kermes.server.log.Log.Level;
import org.jspecify.annotations.Nullable;

/**
 * Replica migration: a primary that has lost all its replicas gets one from those that have the most. Every replica
 * works out the same choice, the lowest id, so only one moves.
 */
final class ReplicaMigration {
    /** Leaves time for the replicas of a new primary to follow it. */
    private static final long DELAY_MS = 5000;

    private final Bus bus;

    ReplicaMigration(Bus bus) {
        this.bus = bus;
    }

    void tick() {
        ClusterNode myself = bus.view.myself;
        ClusterNode primary = myself.primary;
        if (primary == null) {
            return;
        }
        ClusterNode orphan = longestOrphaned();
        if (orphan != null
                && bus.since(orphan.orphanedMs) > DELAY_MS
                && bus.isOk()
                && bus.settings.allowsReplicaMigration()
                && primary.replicas.stream()
                                .filter(replica -> !replica.isDown())
                                .count()
                        > Math.max(1, bus.settings.migrationBarrier())
                && isChosen(myself, primary)
                && bus.store.tryCommit(() -> bus.view.follow(orphan))) {
            bus.log(Level.NOTICE, "Migrating to orphaned master " + orphan);
            bus.announceSoon();
        }
    }

    private @Nullable ClusterNode longestOrphaned() {
        ClusterNode longest = null;
        for (ClusterNode node : bus.view.nodes) {
            if (!node.isVoter() || !node.wantsReplicas || node.hasFailed() || workingReplicas(node) > 0) {
                node.orphanedMs = 0;
                continue;
            }
            node.orphanedMs = node.orphanedMs == 0 ? bus.nowMs : node.orphanedMs;
            longest = longest == null || node.orphanedMs < longest.orphanedMs ? node : longest;
        }
        return longest;
    }

    private boolean isChosen(ClusterNode myself, ClusterNode primary) {
        int count = workingReplicas(primary);
        return !primary.hasFailed()
                && bus.view.nodes.stream()
                        .filter(node -> node.isPrimary() && !node.hasFailed() && workingReplicas(node) >= count)
                        .allMatch(node -> workingReplicas(node) == count
                                && node.replicas.stream()
                                        .allMatch(other -> other.hasFailed() || other.id.compareTo(myself.id) >= 0));
    }

    private static int workingReplicas(ClusterNode primary) {
        int count = 0;
        for (ClusterNode replica : primary.replicas) {
            count += replica.hasFailed() ? 0 : 1;
        }
        return count;
    }
}
