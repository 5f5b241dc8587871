package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.shell.cluster.SlotMover.Move;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Function;

/** The action reshard: one primary takes slots from others, from each in proportion to what it has. */
record Reshard(ManagedCluster cluster, Console console, CliArguments arguments) {
    int run() {
        SlotMover mover = new SlotMover(cluster, new KeyMover(cluster, arguments));
        Check check = new Check(cluster, console);
        check.require(true, "resharding");
        long wanted = given(
                ShellOption.CLUSTER_SLOTS,
                "How many slots do you want to move (from 1 to 16384)? ",
                text -> CliArguments.integer("The number of slots", text, 1, HashSlot.COUNT));
        ManagedNode target = given(ShellOption.CLUSTER_TO, "What is the receiving node ID? ", cluster::primary);
        List<ManagedNode> sources = sources(target).stream()
                .filter(source -> source.slotCount() > 0)
                .sorted(Comparator.comparingInt(ManagedNode::slotCount).reversed())
                .toList();
        int count = (int) Math.min(
                wanted, sources.stream().mapToInt(ManagedNode::slotCount).sum());
        int[] shares = SlotShares.of(
                count, sources.stream().mapToDouble(ManagedNode::slotCount).toArray());
        List<Move> plan = new ArrayList<>();
        for (int i = 0; i < shares.length; i++) {
            if (shares[i] > 0) {
                ManagedNode source = sources.get(i);
                plan.add(new Move(
                        source, target, SlotShares.take((BitSet) source.slots().clone(), shares[i])));
            }
        }

        if (count < wanted) {
            console.say("[WARNING] The source nodes have only " + count + " slots.");
        }
        console.say("\nReady to move " + count + " slots.\n  Source nodes:");
        sources.forEach(source -> check.describe(source, "    "));
        console.say("  Destination node:");
        check.describe(target, "    ");
        console.say("  Resharding plan:");
        plan.forEach(this::print);
        if (!console.confirm("Do you want to proceed with the proposed reshard plan (yes/no)? ")) {
            return 1;
        }
        mover.run(plan, new MoveProgress(plan, console, true));
        return 0;
    }

    private <T> T given(ShellOption option, String question, Function<String, T> reader) {
        return arguments.has(option)
                ? reader.apply(arguments.text(option, ""))
                : console.ask(question, option.label(), reader);
    }

    private Set<ManagedNode> sources(ManagedNode target) {
        Set<ManagedNode> sources = new LinkedHashSet<>();
        if (arguments.has(ShellOption.CLUSTER_FROM)) {
            for (String id : arguments.text(ShellOption.CLUSTER_FROM, "").split(",", -1)) {
                addSource(id.strip(), sources, target);
            }
        } else {
            console.say("Enter the ID of each source node and then 'done', or 'all' for every other master.");
            for (boolean more = true; more; ) {
                more = console.ask(
                        "Source node #" + (sources.size() + 1) + ": ",
                        ShellOption.CLUSTER_FROM.label(),
                        id -> !id.equalsIgnoreCase("done") && addSource(id, sources, target));
            }
        }
        if (sources.isEmpty()) {
            throw new Failure("*** No source nodes given, operation aborted.");
        }
        return sources;
    }

    /** Returns whether there can be more. */
    private boolean addSource(String id, Set<ManagedNode> sources, ManagedNode target) {
        if (id.equalsIgnoreCase("all")) {
            sources.addAll(cluster.primaries());
            sources.remove(target);
            return false;
        } else if (id.equalsIgnoreCase(target.id())) {
            throw new Failure("*** It is not possible to use the target node as source node.");
        } else if (!id.isEmpty()) {
            sources.add(cluster.primary(id));
        }
        return true;
    }

    private void print(Move move) {
        String from = " from " + move.source().id();
        if (console.stdio().out().isTerminal()) {
            console.say("    Moving slots " + Console.ranges(move.slots()) + from);
        } else {
            move.slots().stream().forEach(slot -> console.say("    Moving slot " + slot + from));
        }
    }
}
