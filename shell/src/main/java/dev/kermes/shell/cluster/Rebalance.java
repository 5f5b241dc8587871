package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.shell.cluster.SlotMover.Move;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.IntStream;

/** The action rebalance: each primary gets a share of the slots by its weight. */
record Rebalance(ManagedCluster cluster, Console console, CliArguments arguments) {
    void run() {
        SlotMover mover = new SlotMover(cluster, new KeyMover(cluster, arguments));
        double threshold = number("--cluster-threshold", arguments.text(ShellOption.CLUSTER_THRESHOLD, "2"));
        Map<ManagedNode, Double> given = weights();
        new Check(cluster, console).require(false, "rebalancing");
        // The fullest come first, so that an odd slot stays where it is.
        List<ManagedNode> nodes = cluster.primaries().stream()
                .filter(node ->
                        node.slotCount() > 0 || given.containsKey(node) || arguments.has(ShellOption.CLUSTER_USE_EMPTY))
                .sorted(Comparator.comparingInt(ManagedNode::slotCount).reversed())
                .toList();
        double[] weights = nodes.stream()
                .mapToDouble(node -> given.getOrDefault(node, 1.0))
                .toArray();
        double total = Arrays.stream(weights).sum();
        if (total == 0) {
            throw new Failure("Every weight is 0, so the slots have nowhere to go.");
        }
        int[] shares = SlotShares.of(HashSlot.COUNT, weights);
        int[] surplus = IntStream.range(0, shares.length)
                .map(i -> nodes.get(i).slotCount() - shares[i])
                .toArray();
        if (IntStream.range(0, shares.length)
                .allMatch(i ->
                        100.0 * Math.abs(surplus[i]) <= threshold * nodes.get(i).slotCount())) {
            console.say(String.format(
                    Locale.ROOT, "*** No rebalancing needed! All nodes are within the %.2f%% threshold.", threshold));
            return;
        }
        console.say(String.format(
                Locale.ROOT, ">>> Rebalancing across %d nodes. Total weight = %.2f", nodes.size(), total));
        List<Move> plan = plan(nodes, surplus);
        if (arguments.has(ShellOption.CLUSTER_SIMULATE)) {
            plan.forEach(move -> console.say(MoveProgress.heading(move)));
        } else {
            mover.run(plan, new MoveProgress(plan, console, false));
        }
    }

    private static List<Move> plan(List<ManagedNode> nodes, int[] surplus) {
        List<Move> plan = new ArrayList<>();
        for (int from = 0; from < surplus.length; from++) {
            BitSet left = (BitSet) nodes.get(from).slots().clone();
            for (int to = 0; to < surplus.length; to++) {
                int count = Math.min(surplus[from], -surplus[to]);
                if (count > 0) {
                    plan.add(new Move(nodes.get(from), nodes.get(to), SlotShares.take(left, count)));
                    surplus[from] -= count;
                    surplus[to] += count;
                }
            }
        }
        return plan;
    }

    /** Each weight is as {@code id=1.5}, and the beginning of an ID will do. */
    private Map<ManagedNode, Double> weights() {
        Map<ManagedNode, Double> weights = new HashMap<>();
        for (String weight : arguments.list(ShellOption.CLUSTER_WEIGHT)) {
            int equals = weight.indexOf('=');
            if (equals < 1) {
                throw new Failure("A weight is a node's ID, '=' and a number, not '" + weight + "'.");
            }
            String start = weight.substring(0, equals).toLowerCase(Locale.ROOT);
            List<ManagedNode> named = cluster.primaries().stream()
                    .filter(node -> node.id().startsWith(start))
                    .toList();
            if (named.size() != 1) {
                throw console.refuse(
                        named.isEmpty()
                                ? "*** No such master node " + start
                                : "*** The IDs of " + named.size() + " masters begin with " + start);
            }
            weights.put(named.get(0), number("A weight", weight.substring(equals + 1)));
        }
        return weights;
    }

    private static double number(String what, String text) {
        if (!text.matches("\\d{1,12}(\\.\\d{0,20})?|\\.\\d{1,20}")) {
            throw new Failure(what + " must be a number such as 0, 2 or 1.5, not '" + text + "'.");
        }
        return Double.parseDouble(text);
    }
}
