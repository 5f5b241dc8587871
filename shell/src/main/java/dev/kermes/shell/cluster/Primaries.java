package dev.kermes.shell.cluster;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import java.io.IOException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The primaries of a cluster at one moment. Each slot has an owner among them, and all have just answered. */
public final class Primaries {
    /** The nodes are asked one after another, so a slot that moves meanwhile seems to have two owners, or none. */
    private static final int ATTEMPTS = 5;

    private static final long PAUSE_NS = Threads.SECOND_NS / 10;

    private final Target entry;
    private final CliArguments arguments;
    private final boolean exact;
    private final List<PrimaryNode> all = new ArrayList<>();

    /** The nodes that slots are on their way to, and those that answered. */
    private final Set<String> takers = new HashSet<>();

    private final Set<String> reached = new HashSet<>();

    /** The slots that the first node gives to those that answered as primaries. */
    private final BitSet assigned = new BitSet();

    private Primaries(Target entry, CliArguments arguments, boolean exact) {
        this.exact = exact;
        this.entry = entry;
        this.arguments = arguments;
    }

    /** Asks with HELLO, which no ACL forbids. A server before Redis 6 lacks it. */
    public static boolean isNode(ServerConnection connection) throws IOException {
        Reply hello = connection.call(Requests.of("HELLO", "2"));
        return hello.isError()
                ? !connection.call(Requests.of("CLUSTER", "MYID")).isError()
                : hello.field("mode").string().equals("cluster");
    }

    /** Starts from any node, and fails unless the whole data set can be reached. */
    public static Primaries find(Target entry, CliArguments arguments) throws IOException {
        return find(entry, arguments, true);
    }

    /** As {@link #find}, for a caller that can bear slots that are moving: one may be listed twice, or not at all. */
    public static Primaries findWhileMoving(Target entry, CliArguments arguments) throws IOException {
        return find(entry, arguments, false);
    }

    private static Primaries find(Target entry, CliArguments arguments, boolean exact) throws IOException {
        for (int attempt = 1; ; attempt++) {
            Primaries primaries = new Primaries(entry, arguments, exact);
            primaries.load();
            String fault = primaries.fault();
            if (fault == null) {
                return primaries;
            } else if (attempt == ATTEMPTS) {
                throw new IOException("Cannot cover the cluster: " + fault
                        + ". Wait for any reshard to end, or see --cluster check.");
            }
            Threads.sleep(PAUSE_NS);
        }
    }

    /** The node that was named comes first, if it is a primary. */
    public List<PrimaryNode> all() {
        return all;
    }

    /**
     * The order in which to read them so that no key of an open slot is missed: a node that takes a slot comes in a
     * later group than the one that gives it.
     */
    public List<List<PrimaryNode>> inReadingOrder() throws IOException {
        List<List<PrimaryNode>> groups = new ArrayList<>();
        for (List<PrimaryNode> left = new ArrayList<>(all); !left.isEmpty(); ) {
            List<PrimaryNode> group = left.stream()
                    .filter(taker ->
                            left.stream().noneMatch(giver -> giver.migrating().intersects(taker.importing())))
                    .toList();
            if (group.isEmpty()) {
                throw new IOException("Cannot cover the cluster: its nodes are giving slots to each other in a circle."
                        + " See --cluster fix.");
            }
            groups.add(group);
            left.removeAll(group);
        }
        return groups;
    }

    /** Fails if a slot has changed hands, since its keys may have gone to a node that had been read already. */
    public void requireUnchanged() throws IOException {
        if (!holders().equals(find(entry, arguments).holders())) {
            throw new IOException("Slots moved while the cluster was being read, so keys may have been missed."
                    + " Try again after the reshard or failover.");
        }
    }

    private Set<PrimaryNode> holders() {
        return all.stream().filter(primary -> !primary.isIdle()).collect(Collectors.toSet());
    }

    private void load() throws IOException {
        Map<String, HostPort> announced = new HashMap<>();
        List<NodeEntry> members;
        try (ServerConnection connection = entry.open()) {
            // Only CLUSTER SLOTS has the names that clients are meant to use, and only CLUSTER NODES has every node.
            for (Reply range :
                    connection.require(Requests.of("CLUSTER", "SLOTS")).items()) {
                Reply owner = range.item(2);
                announced.put(owner.item(2).string(), new HostPort(owner.item(0).string(), (int)
                        owner.item(1).integer()));
            }
            members = connection
                    .require(Requests.of("CLUSTER", "NODES"))
                    .string()
                    .lines()
                    .map(NodeEntry::parse)
                    .filter(Objects::nonNull)
                    .sorted(Comparator.comparing(member -> !member.is("myself")))
                    .toList();
        }
        for (NodeEntry member : members) {
            boolean needed = !member.slots().isEmpty();
            try {
                if (needed || (member.isPrimary() && !member.is("fail") && !member.is("handshake"))) {
                    add(member, announced.getOrDefault(member.id(), member.address()));
                }
            } catch (Failure e) {
                if (needed) {
                    throw new IOException(
                            "Cannot cover the cluster without the primary of slots " + Console.ranges(member.slots())
                                    + ". " + e.line(),
                            e);
                }
            }
        }
    }

    private void add(NodeEntry member, HostPort announced) {
        if (member.is("noaddr")) {
            throw new Failure("Node " + member.id() + " has no address.");
        }
        String host = announced.host().isEmpty() ? entry.endpoint().host() : announced.host();
        HostPort address = new HostPort(host.equals("?") ? member.address().host() : host, announced.port());
        ManagedNode node = new ManagedNode(address, new NodeConnector(entry, arguments));
        node.connection().close();
        if (node.isPrimary() && reached.add(node.id())) {
            NodeEntry self = node.self();
            assigned.or(member.slots());
            takers.addAll(self.migrating().values());
            Target target = entry.at(address.host(), address.port());
            all.add(new PrimaryNode(
                    target, self.slots(), NodeEntry.slotsOf(self.importing()), NodeEntry.slotsOf(self.migrating())));
        }
    }

    private @Nullable String fault() {
        BitSet unowned = ManagedCluster.allSlots();
        BitSet shared = new BitSet();
        for (PrimaryNode primary : all) {
            primary.slots().stream().filter(slot -> !unowned.get(slot)).forEach(shared::set);
            unowned.andNot(primary.slots());
        }
        if (!exact) {
            unowned.andNot(assigned);
            shared.clear();
        }
        if (!unowned.isEmpty()) {
            return "no node serves slots " + Console.ranges(unowned);
        } else if (!shared.isEmpty()) {
            return "several nodes claim slots " + Console.ranges(shared);
        }
        return reached.containsAll(takers) ? null : "a slot is half moved to a node that cannot be reached";
    }
}
