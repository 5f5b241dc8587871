package dev.kermes.server.cluster.bus;

import dev.kermes.server.cluster.bus.Message.GossipEntry;
import dev.kermes.server.log.Log.Level;

/** A node that is silent for the timeout is suspected. One that most primaries suspect has failed. */
final class FailureDetector {
    private static final long CLOCK_SKEW_MS = 500;

    private final Bus bus;

    FailureDetector(Bus bus) {
        this.bus = bus;
    }

    void tick() {
        boolean isNews = false;
        for (ClusterNode node : bus.view.nodes) {
            if (node.isPeer() && node.pingedMs != 0 && !node.isDown()) {
                // While this node was stalled, it could not have heard an answer.
                long silentSinceMs = Math.max(bus.awakeMs, Math.max(node.pingedMs, node.heardMs));
                if (bus.since(silentSinceMs) > bus.timeoutMs()) {
                    node.isSuspected = true;
                    isNews |= node.isVoter();
                    bus.health.changed();
                    if (node.inbound != null) {
                        // What is stuck on it would be old news, and would be taken for new when the partition ends.
                        node.inbound.close();
                    }
                    judge(node);
                }
            }
        }
        if (isNews && bus.view.myself.isVoter()) {
            // Its replicas wait for the verdict, and can reach it themselves once the reports are in.
            bus.outbox.announce(node -> node.primary != null && node.primary.isSuspected);
        }
    }

    void onPong(ClusterNode node) {
        node.pongMs = bus.nowMs;
        node.pingedMs = 0;
        if (node.isSuspected) {
            node.isSuspected = false;
            bus.store.changed();
        }
        // A primary that still has slots stays failed for a while, so that its replica can finish taking over.
        if (node.hasFailed() && (!node.isVoter() || bus.since(node.failedMs) > 2 * bus.timeoutMs())) {
            bus.log(Level.NOTICE, "Clear FAIL state for node " + node + ": it is reachable again.");
            node.failedMs = 0;
            bus.store.changed();
        }
    }

    void onRumour(ClusterNode sender, ClusterNode node, GossipEntry entry) {
        if (entry.isDown()) {
            if (sender.isPrimary()) {
                if (node.reports.put(sender, bus.nowMs) == null) {
                    bus.log(Level.VERBOSE, "Node " + sender + " reported node " + node + " as not reachable.");
                }
                judge(node);
            }
            return;
        }
        if (node.reports.remove(sender) != null) {
            bus.log(Level.VERBOSE, "Node " + sender + " reported node " + node + " is back online.");
        }
        // Another's pong saves a ping, unless there is any doubt of the node.
        if (node.pingedMs == 0
                && !node.isDown()
                && entry.pongMs() > node.pongMs
                && entry.pongMs() <= bus.nowMs + CLOCK_SKEW_MS
                && reportCount(node) == 0) {
            node.pongMs = Math.min(entry.pongMs(), bus.nowMs);
        }
    }

    void onVerdict(ClusterNode sender, String id) {
        ClusterNode node = bus.view.node(id);
        if (node != null && node.isPeer() && !node.hasFailed()) {
            bus.log(Level.NOTICE, "FAIL message received from " + sender + " about " + node);
            fail(node);
        }
    }

    int reportCount(ClusterNode node) {
        if (!node.reports.isEmpty()) {
            node.reports.values().removeIf(reportedMs -> bus.since(reportedMs) > 2 * bus.timeoutMs());
        }
        return node.reports.size();
    }

    /** Only primaries with slots count, as only they count towards the quorum. */
    private void judge(ClusterNode node) {
        if (!node.isSuspected) {
            return;
        }
        long others = reportCount(node) == 0
                ? 0
                : node.reports.keySet().stream().filter(ClusterNode::isVoter).count();
        if (others + (bus.view.myself.isVoter() ? 1 : 0) >= bus.view.quorum()) {
            bus.log(Level.NOTICE, "Marking node " + node + " as failing (quorum reached).");
            fail(node);
            bus.outbox.broadcast(MessageType.FAIL, new Message.Failure(node.id), any -> true);
        }
    }

    private void fail(ClusterNode node) {
        node.isSuspected = false;
        node.failedMs = bus.nowMs;
        bus.store.changed();
    }
}
