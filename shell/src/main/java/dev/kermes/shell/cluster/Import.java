package dev.kermes.shell.cluster;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The action import: a lone server sends each key of its first database to the node that has the key's slot. */
record Import(ManagedCluster cluster, Console console, CliArguments arguments) {
    private static final int KEYS_PER_SCAN = 100;

    void run() throws IOException {
        if (!arguments.has(ShellOption.CLUSTER_FROM)) {
            throw new Failure("[ERR] Option '--cluster-from' is required for subcommand 'import'.");
        }
        HostPort from = HostPort.parse(arguments.text(ShellOption.CLUSTER_FROM, ""));
        console.say(">>> Importing data from " + from + " to cluster "
                + cluster.nodes().get(0));
        new Check(cluster, console).require(true, "importing");
        AdminConnection source = new AdminConnection(from, cluster.access(), login());
        String info = source.require("INFO").string();
        if (info.contains("cluster_enabled:1")) {
            throw console.refuse("[ERR] The source node should not be a cluster node.");
        } else if (info.lines().anyMatch(line -> line.matches("db[1-9]\\d*:.*"))) {
            console.say("[WARNING] The keys of other databases stay behind, since a cluster has only database 0.");
        }
        console.say("*** Importing " + source.require("DBSIZE").integer() + " keys from DB 0");
        List<String> flags = new ArrayList<>(arguments.has(ShellOption.CLUSTER_COPY) ? List.of("COPY") : List.of());
        if (arguments.has(ShellOption.CLUSTER_REPLACE)) {
            flags.add("REPLACE");
        }
        String cursor = "0";
        do {
            Reply step = source.require("SCAN", cursor, "COUNT", KEYS_PER_SCAN);
            cursor = step.item(0).string();
            step.item(1).items().forEach(key -> send(key, source, flags));
        } while (!cursor.equals("0"));
    }

    private void send(Reply key, AdminConnection source, List<String> flags) {
        int slot = HashSlot.of(key.text());
        ManagedNode owner = cluster.nodes().stream()
                .filter(node -> node.slots().get(slot))
                .findFirst()
                .orElseThrow();
        Reply reply = source.call(cluster.access().migrate(owner.address(), List.of(key), flags));
        console.say("Migrating " + Quoting.quote(key.text()) + " to " + owner + ": " + reply.string());
        if (reply.isError()) {
            throw new Failure("The import stopped at that key, which is still on " + source + ".");
        }
    }

    private @Nullable Request login() throws IOException {
        String password = arguments.has(ShellOption.CLUSTER_FROM_ASK_PASSWORD)
                ? TargetOptions.askPassword(console.stdio())
                : arguments.text(ShellOption.CLUSTER_FROM_PASSWORD, "");
        return TargetOptions.login(arguments, ShellOption.CLUSTER_FROM_USER, password);
    }
}
