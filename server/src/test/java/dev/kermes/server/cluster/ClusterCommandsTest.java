package dev.kermes.server.cluster;

import static dev.kermes.server.cluster.TestCluster.SLOT_B;
import static dev.kermes.server.cluster.TestCluster.address;
import static dev.kermes.server.cluster.TestCluster.await;
import static dev.kermes.server.cluster.TestCluster.id;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ClusterCommandsTest {
    /** A node on its own answers as Redis's does, but for its id. */
    @Test
    void agreesWithRedisOnRefusalsAndCounts(@TempDir Path folder) {
        String port = "" + ServerProcess.freePort();
        try (TestServer kermes = TestCluster.node();
                ServerProcess redis = ServerProcess.redis(folder, "--cluster-enabled", "yes", "--cluster-port", port);
                Client judge = redis.connect()) {
            String script = """
                    KEYSLOT {a}b; KEYSLOT {}a; COUNTKEYSINSLOT 1; COUNTKEYSINSLOT 16384; COUNTKEYSINSLOT x
                    GETKEYSINSLOT 1 0; GETKEYSINSLOT 1 9999999999; GETKEYSINSLOT 1 -1; GETKEYSINSLOT -1 1; GETKEYSINSLOT 1 x
                    ADDSLOTS 1 x; ADDSLOTS 16384; ADDSLOTS 1 1; ADDSLOTS 1 2; ADDSLOTS 2; DELSLOTS 3; DELSLOTS 2
                    ADDSLOTSRANGE 5 4; ADDSLOTSRANGE 4 5 6; ADDSLOTSRANGE 4 9 9 10; ADDSLOTSRANGE 4 9; DELSLOTSRANGE 8 10
                    SETSLOT 1 STABLE; SETSLOT 1 STABLE x; SETSLOT 1 NODE; SETSLOT x NODE y; SETSLOT 1 NODE nobody; SETSLOT 1 x y
                    SETSLOT 1 MIGRATING nobody; SETSLOT 2 MIGRATING nobody; SETSLOT 1 IMPORTING nobody; SETSLOT 2 NODE ME
                    MEET nonsense 1; MEET 127.0.0.1 1 2 3; MEET 127.0.0.1 70000; FORGET nobody; FORGET ME; REPLICATE ME
                    REPLICAS nobody; SLAVES ME; COUNT-FAILURE-REPORTS ME; COUNT-FAILURE-REPORTS nobody; LINKS
                    FAILOVER; FAILOVER x; FAILOVER FORCE x; SET-CONFIG-EPOCH -1; SET-CONFIG-EPOCH x; SET-CONFIG-EPOCH 3
                    SET-CONFIG-EPOCH 4; BUMPEPOCH; SAVECONFIG; RESET x; RESET HARD x; FLUSHSLOTS; SLOTS; RESET HARD; BUMPEPOCH
                    """;
            String judgesId = judge.call("CLUSTER", "MYID").text();
            String ownId = id(kermes);
            for (String words : script.strip().split("; |\n", -1)) {
                String command = "CLUSTER " + words;
                assertThat(kermes.run(command.replaceAll("ME$", ownId)))
                        .as(command)
                        .isEqualTo(judge.run(command.replaceAll("ME$", judgesId)));
            }
        }
    }

    @Test
    void describesTheClusterInBothProtocols() {
        try (TestCluster cluster = new TestCluster()) {
            TestServer low = cluster.low;
            TestServer high = cluster.high;
            TestServer replica = cluster.addReplica(low, "--cluster-announce-hostname", "copy");
            low.check("MSET b 1 {b}2 2\nCLUSTER COUNTKEYSINSLOT 3300 -> :2");
            assertThat(low.client().call("CLUSTER", "GETKEYSINSLOT", SLOT_B, 5).texts())
                    .containsExactlyInAnyOrder("b", "{b}2");
            await(high, "CLUSTER SLOTS", id(replica));
            Object[] facts = {low.port(), id(low), replica.port(), id(replica), high.port(), id(high)};
            high.check("""
                    CLUSTER SLOTS -> [[:0, :8191, ["127.0.0.1", :%1$d, "%2$s", []], ["127.0.0.1", :%3$d, "%4$s", ["hostname", "copy"]]], [:8192, :16383, ["127.0.0.1", :%5$d, "%6$s", []]]]
                    HELLO 3
                    CONFIG SET cluster-preferred-endpoint-type hostname
                    """.formatted(facts));
            assertThat(high.run("CLUSTER SLOTS"))
                    .contains("[\"copy\", :%3$d, \"%4$s\", %%[\"ip\", \"127.0.0.1\"]]".formatted(facts));
            assertThat(high.run("CLUSTER SHARDS").replaceAll("offset\", :\\d+", "offset\", :N"))
                    .contains("""
                    %%["slots", [:0, :8191], "nodes", [%%["id", "%2$s", "port", :%1$d, "ip", "127.0.0.1", "endpoint", "?", \
                    "role", "master", "replication-offset", :N, "health", "online"], %%["id", "%4$s", "port", :%3$d, \
                    "ip", "127.0.0.1", "endpoint", "copy", "hostname", "copy", "role", "replica", \
                    "replication-offset", :N, "health", "online"]]]\
                    """.formatted(facts));
            assertThat(high.run("CLUSTER INFO"))
                    .startsWith("=\"txt:cluster_state:ok\r\ncluster_slots_assigned:16384\r\ncluster_slots_ok:16384\r\n")
                    .contains("cluster_known_nodes:3\r\ncluster_size:2\r\n", "cluster_stats_messages_ping_sent:");
            assertThat(high.run("CLUSTER NODES")).contains(id(low) + " " + address(low) + "@" + (low.port() + 10_000));
            assertThat(high.run("HELLO")).contains("\"mode\", \"cluster\"");
            assertThat(high.run("INFO")).contains("redis_mode:cluster", "cluster_enabled:1");
            assertThat(replica.run("CLUSTER MYSHARDID")).isEqualTo(low.run("CLUSTER MYSHARDID"));
            await(high, "CLUSTER LINKS", "%[\"direction\", \"from\", \"node\", \"" + id(low));
            high.check("DEBUG CLUSTERLINK KILL ALL " + id(low));
            await(high, "CLUSTER LINKS", "%[\"direction\", \"to\", \"node\", \"" + id(low));
        }
    }
}
