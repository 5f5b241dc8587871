package dev.kermes.server.cluster.bus;

import dev.kermes.server.log.Log.Level;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Keeps a link to every node, and pings on it. */
final class BusLinks {
    private static final long SPARE_PING_MS = 1000;
    private static final int SPARE_PING_DRAWS = 5;
    private static final long MIN_STRANGER_MS = 10_000;

    private final Bus bus;
    final Set<BusLink> all = new LinkedHashSet<>();
    long overLimit;
    private long sparePingMs;

    BusLinks(Bus bus) {
        this.bus = bus;
    }

    void tick() {
        closeUseless();
        for (ClusterNode node : bus.view.nodes) {
            if (!node.isMyself) {
                tend(node);
            }
        }
        if (bus.since(sparePingMs) >= SPARE_PING_MS) {
            sparePingMs = bus.nowMs;
            pingSomeone();
        }
    }

    void ping(ClusterNode node) {
        expectAnswer(node);
        // Both sides ask to meet, so that one which has given up starts again.
        bus.outbox.gossip(node.outbound, node.isInHandshake() ? MessageType.MEET : MessageType.PING);
    }

    /** Notes whose an inbound link is. A node has only one, so an earlier one is dead. */
    void attribute(BusLink link, ClusterNode sender) {
        if (link.node == null) {
            if (sender.inbound != null) {
                sender.inbound.close();
            }
            sender.inbound = link;
            link.node = sender;
        }
    }

    void closeOverLimit(BusLink link) {
        bus.log(
                Level.WARNING,
                "Closing the cluster link " + link + ": " + link.queuedBytes()
                        + " bytes wait to be sent, more than cluster-link-sendbuf-limit");
        overLimit++;
        link.close();
    }

    /** Closes the links of the nodes that have left the view. */
    void closeOrphans() {
        for (BusLink link : List.copyOf(all)) {
            if (link.node != null && bus.view.node(link.node.id) != link.node) {
                link.close();
            }
        }
    }

    private void closeUseless() {
        long limit = bus.settings.sendBufferLimit();
        long strangerMs = Math.max(MIN_STRANGER_MS, 2 * bus.timeoutMs());
        for (BusLink link : new ArrayList<>(all)) {
            if (limit > 0 && link.queuedBytes() > limit) {
                closeOverLimit(link);
            } else if (link.node == null && bus.since(link.heardMs) > strangerMs) {
                link.close();
            }
        }
    }

    private void tend(ClusterNode node) {
        long timeoutMs = bus.timeoutMs();
        BusLink link = node.outbound;
        if (link == null) {
            // A node that cannot even be dialled must come under suspicion too.
            expectAnswer(node);
            if (node.hasAddress() && node.ports.bus() != 0) {
                node.outbound =
                        new BusLink(bus, node, dialled -> bus.environment.connect(node.ip, node.ports.bus(), dialled));
            }
        } else if (node.pingedMs != 0) {
            // The fault may lie with this one connection, so another is tried while there is time.
            long patienceMs = Math.max(timeoutMs, Bus.MIN_PATIENCE_MS);
            if (bus.since(link.createdMs()) > patienceMs
                    && bus.since(Math.max(node.pingedMs, link.heardMs)) > patienceMs / 2
                    && (bus.since(node.heardMs) > patienceMs / 2 || link.queuedBytes() == 0)) {
                link.close();
            }
        } else if (bus.since(node.pongMs) > bus.pingIntervalMs()) {
            ping(node);
        }
    }

    /** Keeps gossip flowing however long the timeout is. */
    private void pingSomeone() {
        List<ClusterNode> nodes = bus.view.nodes;
        ClusterNode quietest = null;
        for (int i = 0; i < SPARE_PING_DRAWS; i++) {
            ClusterNode node = nodes.get(bus.environment.random().nextInt(nodes.size()));
            if (node.outbound != null && node.pingedMs == 0 && (quietest == null || node.pongMs < quietest.pongMs)) {
                quietest = node;
            }
        }
        if (quietest != null) {
            ping(quietest);
        }
    }

    private void expectAnswer(ClusterNode node) {
        if (node.pingedMs == 0) {
            node.pingedMs = bus.nowMs;
        }
    }
}
