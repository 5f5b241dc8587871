package dev.kermes.shell.cluster;

import dev.kermes.shell.io.Failure;
import dev.kermes.shell.options.ProcessBytes;
import dev.kermes.shell.snapshot.SnapshotDownload;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;

/** The action backup: a snapshot of each primary, and nodes.json to say which slots each had. */
record Backup(ManagedCluster cluster, Console console) {
    int run(String folder) throws IOException {
        if (!Files.isDirectory(ProcessBytes.path(folder))) {
            throw new Failure("'" + folder + "' is not a folder.");
        }
        boolean sound = new Check(cluster, console).run(true);
        for (ManagedNode node : cluster.primaries()) {
            console.say(">>> Node " + node + " -> Saving RDB...");
            // Windows allows no colon in a name, and an IPv6 address has them.
            String host = ProcessBytes.IS_WINDOWS
                    ? node.address().host().replace(':', '_')
                    : node.address().host();
            String name = "redis-node-" + host + "-" + node.address().port() + "-" + node.id() + ".rdb";
            new SnapshotDownload(node.connection()).save(folder + "/" + name, false, console.stdio());
            node.connection().close();
        }
        String layout = folder + "/nodes.json";
        console.say("Saving cluster configuration to: " + layout);
        List<String> entries = new ArrayList<>();
        cluster.nodes().forEach(node -> entries.add(json(node)));
        try {
            Files.writeString(ProcessBytes.path(layout), "[\n" + String.join(",\n", entries) + "\n]\n");
        } catch (IOException e) {
            throw new Failure("Cannot write '" + layout + "'", e);
        }
        if (!cluster.uncovered().isEmpty()) {
            throw console.refuse("[ERR] The backup lacks slots " + Console.ranges(cluster.uncovered()));
        } else if (!sound) {
            console.say("*** The cluster has problems, and so will one that is restored from this backup.");
        }
        console.say("[OK] Backup created into: " + folder);
        return 0;
    }

    /** Nothing needs escaping: {@link NodeEntry} takes no quote or backslash, and a host with one does not connect. */
    private static String json(ManagedNode node) {
        String slots =
                Console.ranges(node.slots()).replaceAll("\\[(\\d+)]", "[$1-$1]").replace('-', ',');
        return """
                  {"name": "%s", "host": "%s", "port": %s, "replicate": %s, "slots": [%s], "slots_count": %s, \
                "flags": "%s", "current_epoch": %s}\
                """.formatted(
                        node.id(),
                        node.address().host(),
                        node.address().port(),
                        node.isPrimary() ? "null" : '"' + node.self().primaryId() + '"',
                        slots,
                        node.slotCount(),
                        node.isPrimary() ? "master" : "slave",
                        node.self().epoch());
    }
}
