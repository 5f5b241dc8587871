package dev.kermes.shell.cluster;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The actions add-node and del-node. */
record NodeActions(ManagedCluster cluster, Console console) {
    void addPrimary(HostPort address) {
        ManagedNode node = admit(address);
        copyFunctions(cluster.primaries().get(0), node);
        join(node);
        finishAdding(node);
    }

    /** With an empty ID, it chooses the primary. */
    void addReplica(HostPort address, String primaryId) {
        ManagedNode node = admit(address);
        ManagedNode primary = (primaryId.isEmpty()
                        ? primaryFor(node, "")
                        : cluster.find(primaryId).filter(ManagedNode::isPrimary))
                .orElseThrow(() -> console.refuse("[ERR] No such master ID " + primaryId));
        if (primaryId.isEmpty()) {
            console.say("Automatically selected master " + primary);
        }
        join(node);
        console.say(">>> Configure node as replica of " + primary + ".");
        node.require("CLUSTER", "REPLICATE", primary.id());
        cluster.awaitAcquaintance();
        finishAdding(node);
    }

    /** Removes a node that has nothing to lose, whether it answers or not. */
    void remove(String givenId) {
        console.say(">>> Removing node " + givenId + " from cluster "
                + cluster.nodes().get(0));
        NodeEntry member = Stream.concat(cluster.nodes().stream().map(ManagedNode::self), cluster.absent().stream())
                .filter(candidate -> candidate.id().equalsIgnoreCase(givenId))
                .findFirst()
                .orElseThrow(() -> console.refuse("[ERR] No such node ID " + givenId));
        String id = member.id();
        Optional<ManagedNode> leaving = cluster.find(id);
        String name = leaving.map(ManagedNode::address).orElse(member.address()).toString();
        if (!member.slots().isEmpty()) {
            throw console.refuse("[ERR] Node " + name + " is not empty! Reshard data away and try again.");
        }
        boolean awaited = cluster.nodes().stream()
                .anyMatch(node -> node.self().migrating().containsValue(id));
        if (awaited
                || leaving.filter(node -> node.isPrimary() && node.keyCount() > 0)
                        .isPresent()) {
            throw console.refuse("[ERR] Node " + name + " is not empty! It has keys of a slot that is not its own."
                    + " Run --cluster fix --cluster-search-multiple-owners and try again.");
        }
        if (leaving.isPresent()
                && cluster.absent().stream()
                        .anyMatch(absent -> absent.id().equals(member.primaryId())
                                && !absent.slots().isEmpty())) {
            throw console.refuse("[ERR] Node " + name + " may have the last copy of its master's keys,"
                    + " since that does not answer.");
        }

        console.say(">>> Sending CLUSTER FORGET messages to the cluster...");
        for (ManagedNode replica : cluster.replicasOf(id)) {
            ManagedNode primary = primaryFor(replica, id)
                    .orElseThrow(() -> console.refuse("[ERR] There is no other master for " + replica + "."));
            console.say(">>> " + replica + " as replica of " + primary);
            replica.require("CLUSTER", "REPLICATE", primary.id());
            replica.refresh();
        }
        Request forget = AdminConnection.command("CLUSTER", "FORGET", id);
        for (ManagedNode node : cluster.nodes()) {
            Reply reply = node.id().equals(id) ? null : node.call(forget);
            // Since Redis 7.2, nodes tell each other whom to forget.
            if (reply != null && !reply.isError("ERR Unknown node")) {
                node.accepted(forget, reply);
            }
        }
        leaving.ifPresent(node -> {
            console.say(">>> Sending CLUSTER RESET SOFT to the deleted node.");
            node.require("CLUSTER", "RESET", "SOFT");
        });
    }

    private ManagedNode admit(HostPort address) {
        console.say(
                ">>> Adding node " + address + " to cluster " + cluster.nodes().get(0));
        new Check(cluster, console).require(true, "adding a node");
        return Create.emptyNode(address, cluster.access(), console);
    }

    /** Of the primaries on other hosts, or else of all, the one with the fewest replicas. */
    private Optional<ManagedNode> primaryFor(ManagedNode replica, String exceptId) {
        String host = cluster.access().ip(replica.address());
        return cluster.primaries().stream()
                .filter(primary -> !primary.id().equals(exceptId))
                .min(Comparator.comparing((ManagedNode primary) ->
                                cluster.access().ip(primary.address()).equals(host))
                        .thenComparing(
                                primary -> cluster.replicasOf(primary.id()).size()));
    }

    /** Functions belong to no slot, so no reshard would bring them. */
    private void copyFunctions(ManagedNode from, ManagedNode to) {
        console.say(">>> Getting functions from cluster");
        Reply libraries = from.call("FUNCTION", "LIST");
        if (libraries.isError()) {
            console.say("[WARNING] No functions are copied: " + libraries.string());
        } else if (!to.call("FUNCTION", "LIST").items().isEmpty()) {
            throw console.refuse("[ERR] New node already contains functions and can not be added to the cluster."
                    + " Use FUNCTION FLUSH and try again.");
        } else if (!libraries.items().isEmpty()) {
            console.say(">>> Send FUNCTION RESTORE to " + to);
            to.require("FUNCTION", "RESTORE", from.require("FUNCTION", "DUMP").string());
        }
    }

    private void join(ManagedNode node) {
        console.say(">>> Send CLUSTER MEET to node " + node + " to make it join the cluster.");
        // One meeting would do, but gossip takes seconds to spread it.
        cluster.nodes().forEach(other -> node.meet(other, cluster.access()));
        cluster.nodes().add(node);
        console.say("Waiting for the cluster to join");
        cluster.awaitAcquaintance();
    }

    private void finishAdding(ManagedNode node) {
        cluster.awaitService(List.of(node));
        console.say("[OK] New node added correctly.");
    }
}
