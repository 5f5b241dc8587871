package dev.kermes.server.cluster;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Nodes in the test's JVM. It starts with two primaries: keys b and c are at {@link #low}, and a at {@link #high}. */
final class TestCluster implements AutoCloseable {
    static final int SLOT_A = 15495;
    static final int SLOT_B = 3300;

    private static final long MEMORY_BYTES = 64 << 20;

    final TestServer low;
    final TestServer high;

    private final List<TestServer> nodes = new ArrayList<>();

    TestCluster() {
        low = add();
        high = add();
        low.check("CLUSTER ADDSLOTSRANGE 0 8191\nCLUSTER SET-CONFIG-EPOCH 1");
        high.check("CLUSTER ADDSLOTSRANGE 8192 16383\nCLUSTER SET-CONFIG-EPOCH 2");
        join(high);
    }

    static TestServer node(String... options) {
        String usual =
                "--cluster-enabled yes --cluster-config-file  --cluster-ping-interval 50 --repl-diskless-sync-delay 0";
        return new TestServer(
                TestServer.config(Stream.concat(Stream.of(usual.split(" ", -1)), Stream.of(options))
                        .toArray(String[]::new)),
                MEMORY_BYTES);
    }

    static String id(TestServer node) {
        return node.client().call("CLUSTER", "MYID").text();
    }

    static String address(TestServer node) {
        return "127.0.0.1:" + node.port();
    }

    static void await(TestServer node, String command, String part) {
        Await.until(command + " has " + part, () -> node.run(command).contains(part));
    }

    /** A further primary with no slots, once all know it. */
    TestServer addPrimary(String... options) {
        return join(add(options));
    }

    TestServer addReplica(TestServer primary, String... options) {
        TestServer replica = addPrimary(options);
        replica.check("CLUSTER REPLICATE " + id(primary));
        replica.awaitInfo("master_link_status", "up");
        nodes.forEach(node -> await(node, "CLUSTER REPLICAS " + id(primary), id(replica)));
        return replica;
    }

    void beginMove(int slot, TestServer from, TestServer to) {
        to.check("CLUSTER SETSLOT " + slot + " IMPORTING " + id(from));
        from.check("CLUSTER SETSLOT " + slot + " MIGRATING " + id(to));
    }

    void endMove(int slot, TestServer from, TestServer to) {
        to.check("CLUSTER SETSLOT " + slot + " NODE " + id(to));
        from.check("CLUSTER SETSLOT " + slot + " NODE " + id(to));
    }

    /** Has a node claim a slot without its owner's leave. */
    void seize(int slot, TestServer from, TestServer to) {
        to.check("CLUSTER SETSLOT " + slot + " IMPORTING " + id(from));
        to.check("CLUSTER SETSLOT " + slot + " NODE " + id(to));
    }

    void stop(TestServer node) {
        nodes.remove(node);
        node.close();
    }

    /** Starts a node that has its place in the cluster from a file. */
    TestServer add(String... options) {
        TestServer node = node(options);
        nodes.add(node);
        return node;
    }

    @Override
    public void close() {
        nodes.forEach(node -> node.run("CONFIG SET shutdown-timeout 0"));
        nodes.forEach(TestServer::close);
    }

    private TestServer join(TestServer newcomer) {
        for (TestServer node : nodes.subList(0, nodes.size() - 1)) {
            newcomer.check("CLUSTER MEET 127.0.0.1 " + node.port());
        }
        for (TestServer node : nodes) {
            nodes.forEach(other -> await(node, "CLUSTER NODES", id(other)));
            await(node, "CLUSTER INFO", "cluster_state:ok");
        }
        return newcomer;
    }
}
