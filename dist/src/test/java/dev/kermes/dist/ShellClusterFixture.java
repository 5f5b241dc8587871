package dev.kermes.dist;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;

/** Nodes for the shell to manage: Redis at the even places, and Kermes at the odd ones. */
abstract class ShellClusterFixture extends ShellFixture {
    static final String COVERED = "[OK] All 16384 slots covered.\n";

    final List<Node> nodes = new ArrayList<>();

    record Node(ServerProcess server, Client client, String id) {
        String run(String line) {
            return client.run(line);
        }

        void ok(String line) {
            assertThat(run(line)).as(line).isEqualTo("+OK");
        }

        /** Its own line of CLUSTER NODES. */
        String self() {
            return client.call("CLUSTER", "NODES")
                    .text()
                    .lines()
                    .filter(line -> line.contains("myself"))
                    .findFirst()
                    .orElseThrow();
        }

        long keysIn(int slot) {
            return Long.parseLong(
                    client.call("CLUSTER", "COUNTKEYSINSLOT", slot).text());
        }

        @Override
        public String toString() {
            return "127.0.0.1:" + server.port();
        }
    }

    @AfterEach
    void stopNodes() {
        for (Node node : nodes) {
            node.client.close();
            node.server.close();
        }
    }

    Node addNode(String... more) throws IOException {
        Path home = Files.createDirectory(folder.resolve("node-" + nodes.size()));
        List<String> options =
                new ArrayList<>(List.of(("--cluster-enabled yes --enable-debug-command yes --cluster-node-timeout 3000"
                                + " --repl-diskless-sync-delay 0 --appendonly no --cluster-port "
                                + ServerProcess.freePort())
                        .split(" ")));
        options.addAll(List.of(more));
        boolean isRedis = nodes.size() % 2 == 0;
        if (!isRedis) {
            options.addAll(List.of("--cluster-config-file", "")); // No file, so no waits for the disk.
        }
        String[] all = options.toArray(String[]::new);
        ServerProcess server = isRedis ? ServerProcess.redis(home, all) : Packaged.server(home, all);
        Client client = server.connect();
        nodes.add(new Node(server, client, client.call("CLUSTER", "MYID").text()));
        return node(nodes.size() - 1);
    }

    /** Three primaries, with the slots up to 5460, up to 10922, and the rest. */
    void createCluster() throws IOException {
        for (int i = 0; i < 3; i++) {
            addNode();
        }
        assertThat(succeed("create " + addresses() + " --cluster-yes")).endsWith(COVERED);
    }

    Node node(int place) {
        return nodes.get(place);
    }

    String addresses() {
        return nodes.stream().map(Node::toString).collect(joining(" "));
    }

    /** Runs an action of --cluster, and returns its output. */
    String succeed(String action) {
        Outcome outcome = sh("cli --cluster " + action);
        assertThat(outcome.status()).as("%s: %s", action, outcome).isZero();
        return outcome.out();
    }

    /** Runs an action that must end with status 1, and returns both of its outputs. */
    String fail(String action) {
        Outcome outcome = sh("cli --cluster " + action);
        assertThat(outcome.status()).as("%s: %s", action, outcome).isEqualTo(1);
        return outcome.out() + outcome.err();
    }

    static String reshard(Node from, Node to, int slots) {
        return "reshard %s --cluster-from %s --cluster-to %s --cluster-slots %s --cluster-yes"
                .formatted(from, from.id, to.id, slots);
    }

    /** The beginning of any key that is to be in this slot. */
    static String tag(int slot) {
        return IntStream.iterate(0, i -> i + 1)
                .mapToObj(i -> "{" + i + "}")
                .filter(tag -> HashSlot.of(Slice.of(tag)) == slot)
                .findFirst()
                .orElseThrow();
    }

    /** Runs a command as a cluster's client does. */
    String route(Object... words) {
        String reply = node(0).client.call(words).toString();
        for (int hops = 0; hops < 100 && reply.matches("-(MOVED|ASK) .*"); hops++) {
            String redirect = reply;
            Client next = nodes.stream()
                    .filter(node -> redirect.endsWith(" " + node))
                    .findFirst()
                    .orElseThrow()
                    .client;
            if (redirect.startsWith("-ASK")) {
                next.call("ASKING");
            }
            reply = next.call(words).toString();
        }
        return reply;
    }
}
