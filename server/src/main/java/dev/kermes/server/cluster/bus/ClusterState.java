package dev.kermes.server.cluster.bus;

import dev.kermes.protocol.HashSlot;
import dev.kermes.server.log.Log.Level;

/**
 * Whether this node may serve: {@code cluster_state}.
 *
 * <p>A primary that is cut off must stop before a replica takes its place. That takes the others a timeout of silence
 * and half a second more, while its own suspicion of them can take half a timeout longer, as it starts with a ping. So
 * a primary with replicas also needs recent word of most primaries. That holds after a restart or a stall too. Once
 * back among them it waits a little more, to be told if it has been replaced.
 */
final class ClusterState {
    private static final long START_DELAY_MS = 2000;
    private static final long MIN_REJOIN_MS = 500;
    private static final long MAX_REJOIN_MS = 5000;
    private static final long LEASE_MARGIN_MS = 300;

    /** Keeps a very short timeout from making the state flicker on a busy machine. */
    private static final long MIN_LEASE_MS = 2000;

    private final Bus bus;
    private long waitsUntilMs;
    private boolean isStale = true;
    private boolean hasServed;
    boolean isOk;

    /** It reaches most primaries, and has for long enough to have been told if it was replaced. */
    boolean isInTouch;

    ClusterState(Bus bus) {
        this.bus = bus;
    }

    void onStart() {
        waitsUntilMs = bus.view.nodes.size() > 1 ? bus.nowMs + START_DELAY_MS : 0;
    }

    void changed() {
        isStale = true;
    }

    void update() {
        if (!isStale) {
            return;
        }
        isStale = false;
        ClusterView view = bus.view;
        boolean needsLease = view.myself.isVoter() && !view.myself.replicas.isEmpty();
        long leaseMs = Math.max(MIN_LEASE_MS, Math.max(bus.timeoutMs(), 2 * bus.pingIntervalMs()) + LEASE_MARGIN_MS);
        boolean isCovered = view.slots.assigned() == HashSlot.COUNT;
        int voters = 0;
        int reached = 0;
        for (ClusterNode node : view.nodes) {
            if (node.isVoter()) {
                boolean isRecent = node.isMyself || bus.since(Math.max(node.pongMs, node.heardMs)) <= leaseMs;
                voters++;
                reached += !node.isDown() && (isRecent || !needsLease) ? 1 : 0;
                isCovered &= !node.hasFailed();
            }
        }
        boolean hasMajority = reached > voters / 2;
        if (!hasMajority && view.myself.isVoter()) {
            long delayMs = Math.max(MIN_REJOIN_MS, Math.min(bus.timeoutMs(), MAX_REJOIN_MS));
            // Those that a node has not yet heard since its start are no sign of a partition.
            waitsUntilMs = Math.max(waitsUntilMs, bus.nowMs + (hasServed ? delayMs : MIN_REJOIN_MS));
        }
        boolean isWaiting = !isOk && view.myself.isPrimary() && bus.nowMs < waitsUntilMs;
        isInTouch = hasMajority && !isWaiting;
        boolean isNowOk = isInTouch && (isCovered || !bus.settings.requiresFullCoverage());
        if (isNowOk != isOk) {
            isOk = isNowOk;
            hasServed = true;
            bus.log(isOk ? Level.NOTICE : Level.WARNING, "Cluster state changed: " + (isOk ? "ok" : "fail"));
        }
    }
}
