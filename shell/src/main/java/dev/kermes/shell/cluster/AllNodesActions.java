package dev.kermes.shell.cluster;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.format.Printer;
import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.format.RecordWriter;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;
import java.util.List;
import java.util.function.Predicate;

/** The actions call and set-timeout, which do the same on each node. A node that is missed makes the status 1. */
record AllNodesActions(ManagedCluster cluster, Console console) {
    int call(List<String> words, CliArguments arguments) {
        CliOption only = arguments.oneOf(ShellOption.CLUSTER_ONLY_PRIMARIES, ShellOption.CLUSTER_ONLY_REPLICAS);
        Predicate<NodeEntry> chosen =
                member -> only == null || member.isPrimary() == (only == ShellOption.CLUSTER_ONLY_PRIMARIES);
        Printer printer = new Printer(arguments, console.stdio(), arguments.has(ShellOption.STOP_ON_ERROR));
        Request command = Requests.of(words);
        RecordWriter records = RecordWriter.asked(arguments, console.stdio().out());
        if (records == null) {
            console.say(">>> Calling " + String.join(" ", words));
        }
        for (ManagedNode node : cluster.nodes()) {
            if (!chosen.test(node.self()) || printer.mustStop()) {
                continue;
            }
            try {
                Reply reply = node.call(command);
                if (records == null) {
                    console.write(
                            node + (printer.isForPeople() && !reply.items().isEmpty() ? ":\n" : ": "));
                    printer.onReply(command, reply);
                } else if (reply.isError() && arguments.has(ShellOption.STOP_ON_ERROR)) {
                    printer.onFailure(node + ": " + reply.string());
                } else {
                    RecordTable rows = new RecordTable("node", "reply", "error");
                    addRows(rows, node, reply, records.isCsv());
                    records.print(rows);
                }
            } catch (Failure e) {
                if (CommandKind.of(command) != CommandKind.SHUTDOWN) {
                    printer.onFailure(e.line());
                }
            }
        }
        return cluster.absent().stream().anyMatch(chosen) ? 1 : printer.status();
    }

    /** If {@code flat}, each item of an aggregate gets a row. */
    private static void addRows(RecordTable rows, ManagedNode node, Reply reply, boolean flat) {
        if (flat && !reply.items().isEmpty()) {
            reply.items().forEach(item -> addRows(rows, node, item, true));
        } else {
            rows.add(node.toString(), reply.isError() ? null : reply, reply.isError() ? reply.string() : null);
        }
    }

    int setTimeout(long timeoutMs) {
        console.say(">>> Reconfiguring node timeout in every cluster node...");
        int done = 0;
        for (ManagedNode node : cluster.nodes()) {
            Reply set = node.call("CONFIG", "SET", "cluster-node-timeout", timeoutMs);
            if (set.isError()) {
                console.say("ERR setting node-timeout for " + node + ": " + set.string());
                continue;
            }
            done++;
            console.say("*** New timeout set for " + node);
            Reply saved = node.call("CONFIG", "REWRITE");
            if (saved.isError()) {
                console.say("[WARNING] It lasts only until that node restarts: " + saved.string());
            }
        }
        int missed = cluster.nodes().size() + cluster.absent().size() - done;
        console.say(">>> New node timeout set. " + done + " OK, " + missed + " ERR.");
        return missed == 0 ? 0 : 1;
    }
}
