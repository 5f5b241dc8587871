package dev.kermes.shell.cluster;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.io.Failure;
import java.util.BitSet;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A node that answers, and its view of the cluster when it was last asked. */
final class ManagedNode extends AdminConnection {
    private final Map<String, NodeEntry> view = new LinkedHashMap<>();
    private NodeEntry self;

    ManagedNode(HostPort address, NodeConnector access) {
        super(address, access, access.login());
        try {
            self = readView();
        } catch (Failure e) {
            connection().close();
            throw e;
        }
    }

    void refresh() {
        self = readView();
    }

    /** What it says of itself, which counts for more than what others say. */
    NodeEntry self() {
        return self;
    }

    String id() {
        return self.id();
    }

    boolean isPrimary() {
        return self.isPrimary();
    }

    BitSet slots() {
        return self.slots();
    }

    int slotCount() {
        return slots().cardinality();
    }

    /** The nodes that it knows, itself among them. One that it has only begun to meet is left out. */
    Collection<NodeEntry> members() {
        return view.values();
    }

    @Nullable
    NodeEntry member(String id) {
        return view.get(id);
    }

    /** The slots of each node that it believes to have some. */
    Map<String, BitSet> owners() {
        Map<String, BitSet> owners = new LinkedHashMap<>();
        view.forEach((id, member) -> owners.put(id, member.slots()));
        owners.values().removeIf(BitSet::isEmpty);
        return owners;
    }

    long keyCount() {
        return require("DBSIZE").integer();
    }

    long keyCount(int slot) {
        return require("CLUSTER", "COUNTKEYSINSLOT", slot).integer();
    }

    /** How many keys it has in each of the slots, in their order. */
    long[] keyCounts(BitSet slots) {
        List<Request> questions = slots.stream()
                .mapToObj(slot -> command("CLUSTER", "COUNTKEYSINSLOT", slot))
                .toList();
        return requireAll(questions).stream().mapToLong(Reply::integer).toArray();
    }

    /** Runs ADDSLOTS or DELSLOTS, unless there are none. */
    void changeSlots(String how, BitSet slots) {
        if (!slots.isEmpty()) {
            require(Stream.concat(Stream.of("CLUSTER", how), slots.stream().boxed())
                    .toArray());
        }
    }

    /** Has it introduce itself to another node. */
    void meet(ManagedNode other, NodeConnector access) {
        require("CLUSTER", "MEET", access.ip(other.address()), other.address().port(), other.self.busPort());
    }

    static Request setSlot(int slot, String state, ManagedNode node) {
        return command("CLUSTER", "SETSLOT", slot, state, node.id());
    }

    static Request setStable(int slot) {
        return command("CLUSTER", "SETSLOT", slot, "STABLE");
    }

    private NodeEntry readView() {
        Request question = command("CLUSTER", "NODES");
        Reply reply = call(question);
        if (reply.isError() && reply.string().contains("cluster support disabled")) {
            throw new Failure("[ERR] Node " + this + " is not configured as a cluster node.");
        }
        view.clear();
        for (String line : accepted(question, reply).string().lines().toList()) {
            NodeEntry member = NodeEntry.parse(line);
            if (member == null) {
                throw new Failure(this + " has a line in CLUSTER NODES that cannot be read: " + line);
            } else if (!member.is("handshake")) {
                view.put(member.id(), member);
            }
        }
        return members().stream()
                .filter(member -> member.is("myself"))
                .findFirst()
                .orElseThrow(() -> new Failure(this + " does not list itself in CLUSTER NODES."));
    }
}
