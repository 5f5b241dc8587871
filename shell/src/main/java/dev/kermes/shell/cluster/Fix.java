package dev.kermes.shell.cluster;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.Arguments;
import dev.kermes.shell.options.ShellOption;
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The action fix, which leaves each slot closed, with one owner that has all of its keys.
 *
 * <p>A node deletes its keys of a slot when it hears that another has won it, and no key can move while a slot has no
 * owner. So the work has three rounds, each over all troubled slots: other nodes' keys are sheltered, then owners are
 * named, and then keys move. A fix that is cut short leaves its slots open, for the next one to find.
 */
final class Fix {
    private final Cluster cluster;
    private final Console console;
    private final Arguments arguments;
    private final Transfer transfer;
    private final Mover mover;

    Fix(Cluster cluster, Console console, Arguments arguments) {
        this.cluster = cluster;
        this.console = console;
        this.arguments = arguments;
        this.transfer = new Transfer(cluster, arguments);
        this.mover = new Mover(cluster, transfer);
    }

    int run() {
        Check check = new Check(cluster, console);
        boolean sound = check.run(true);
        BitSet troubled = arguments.has(ShellOption.CLUSTER_SEARCH) ? check.searchMultipleOwners() : new BitSet();
        if (sound && troubled.isEmpty()) {
            return 0;
        }
        refuseIfPrimariesAreAbsent();
        BitSet orphans = cluster.uncovered();
        orphans.andNot(cluster.openSlots());
        if (!orphans.isEmpty()) {
            console.say(">>> Fixing slots coverage...\nThe following slots are uncovered:\n" + Console.ranges(orphans));
            if (!console.confirm(
                    "Fix these slots by covering them, each with the node that has most of its keys? (type 'yes' to accept): ")) {
                return 1;
            }
            cluster.refresh(); // The answer may have taken a while.
        }
        BitSet disputed = disputed();
        Stream.of(disputed, cluster.openSlots()).forEach(troubled::or);
        List<Repair> repairs = Repair.plan(cluster, troubled);

        repairs.forEach(this::shelter);
        cluster.refresh();
        Map<Node, BitSet> claims = new LinkedHashMap<>();
        repairs.stream()
                .filter(repair -> disputed.get(repair.slot()))
                .forEach(repair -> claims.computeIfAbsent(repair.owner(), unused -> new BitSet())
                        .set(repair.slot()));
        claims.forEach(this::claim);
        cluster.refresh();
        for (Deque<Repair> left = new ArrayDeque<>(repairs); !left.isEmpty(); ) {
            Repair next = left.stream()
                    .filter(repair -> !repair.endangers(left))
                    .findFirst()
                    .orElseThrow(
                            () -> console.refuse("*** Some masters are trading their last slots, and would turn into"
                                    + " replicas and lose keys. Give one of them another slot, and try again."));
            left.remove(next);
            close(next);
        }

        cluster.awaitAgreement();
        if (cluster.absent().isEmpty()) {
            cluster.awaitService(cluster.nodes());
        }
        return check.run(false) ? 0 : 1;
    }

    private void refuseIfPrimariesAreAbsent() {
        long absent = cluster.absent().stream()
                .filter(member -> !member.slots().isEmpty() || mayHaveTheOnlyKeys(member))
                .count();
        if (absent > 0 && !arguments.has(ShellOption.CLUSTER_FIX_UNREACHABLE)) {
            throw console.refuse(
                    "*** Fixing slots coverage with " + absent + " unreachable masters is dangerous: their slots"
                            + " would go to other nodes, without their keys. Start them again, or let their replicas take over."
                            + " To give those keys up, use --cluster-fix-with-unreachable-masters.");
        }
        if (cluster.primaries().isEmpty()) {
            throw console.refuse("*** No master answers, so there is no node to give slots to.");
        }
    }

    /** Whether it was being sent a slot, and no replica has taken its place with the keys that it got. */
    private boolean mayHaveTheOnlyKeys(Member absent) {
        for (Node source : cluster.primaries()) {
            for (Map.Entry<Integer, String> move : source.self().migrating().entrySet()) {
                if (move.getValue().equals(absent.id())
                        && cluster.primaries().stream()
                                .noneMatch(node -> !node.equals(source) && node.keyCount(move.getKey()) > 0)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** The slots that have no owner, or several, or one that not all nodes know. */
    private BitSet disputed() {
        BitSet disputed = cluster.uncovered();
        for (Node node : cluster.nodes()) {
            for (Node other : cluster.primaries()) {
                Member seen = node.member(other.id());
                BitSet unseen = (BitSet) other.slots().clone();
                unseen.andNot(seen == null ? new BitSet() : seen.slots());
                disputed.or(unseen);
            }
        }
        return disputed;
    }

    /** A node that imports a slot keeps its keys whoever wins it, serves none unasked, and can send them on. */
    private void shelter(Repair repair) {
        int slot = repair.slot();
        for (Node stray : repair.strays()) {
            Request importing = Node.setSlot(slot, "IMPORTING", repair.owner());
            if (stray.slots().get(slot)) {
                Request release = Line.command("CLUSTER", "DELSLOTS", slot);
                Request exec = Line.command("EXEC");
                Reply results = stray.requireAll(List.of(Line.command("MULTI"), release, importing, exec))
                        .get(3);
                results.items().forEach(result -> stray.accepted(exec, result));
            } else {
                stray.require(importing);
            }
        }
    }

    /** Gives slots to an owner, under an epoch that outranks any older claim. */
    private void claim(Node owner, BitSet slots) {
        console.say(">>> Covering slots " + Console.ranges(slots) + " with " + owner);
        BitSet gained = (BitSet) slots.clone();
        gained.andNot(owner.slots());
        BitSet misplaced = new BitSet();
        owner.owners().values().forEach(misplaced::or);
        misplaced.and(gained);
        owner.changeSlots("DELSLOTS", misplaced);
        owner.changeSlots("ADDSLOTS", gained);
        owner.require("CLUSTER", "BUMPEPOCH");
        for (Node node : cluster.primaries()) {
            // Gossip does the rest, but a node ignores it for a slot that it is importing.
            BitSet open = node.self().openSlots();
            open.and(slots);
            if (!node.equals(owner)) {
                tell(
                        node,
                        open.stream()
                                .mapToObj(slot -> Node.setSlot(slot, "NODE", owner))
                                .toList());
            }
        }
    }

    private void close(Repair repair) {
        int slot = repair.slot();
        Node owner = repair.owner();
        Node heir = repair.heir();
        Request stable = Node.setStable(slot);
        List<Node> open = cluster.primaries().stream()
                .filter(node -> node.self().openSlots().get(slot))
                .toList();
        if (open.isEmpty()) {
            return;
        }
        console.say(">>> Fixing open slot " + slot);
        if (owner.equals(heir)) {
            owner.require(stable);
        } else {
            console.say("Moving slot " + slot + " from " + owner + " to " + heir);
            mover.awaitEpochs(owner, heir);
            mover.move(slot, owner, heir, keys -> {});
            owner.refresh();
            heir.refresh();
        }
        for (Node stray : repair.strays()) {
            console.say("Moving keys of slot " + slot + " from " + stray + " to " + heir);
            transfer.drain(slot, stray, heir, false, keys -> {});
        }
        open.forEach(node -> tell(node, List.of(stable)));
    }

    /** A primary that has just lost its last slot is a replica, which refuses SETSLOT and has no need of it. */
    private static void tell(Node node, List<Request> commands) {
        try {
            node.requireAll(commands);
        } catch (Failure e) {
            node.refresh();
            if (node.isPrimary()) {
                throw e;
            }
        }
    }
}
