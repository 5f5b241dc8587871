package dev.kermes.server;

import static dev.kermes.server.FaultsTest.run;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class KermesTopologyTest {
    private final KermesServer.Builder frozen =
            KermesServer.builder().set("loglevel", "nothing").frozenClock();

    @ParameterizedTest
    @CsvSource({"0, 2, 0", "0, 2, 3", "3, 1, 0", "1, 1, 0"})
    void failsOverOnDemandWithAFrozenClockThatAllShare(int shards, int replicas, int sentinels) {
        try (KermesTopology topology =
                (KermesTopology) frozen.seed("SET brief 1 EX 86400").start(shards, replicas, sentinels)) {
            assertThat(topology.replicas()).hasSize(Math.max(shards, 1) * replicas);
            KermesServer first = topology.primaryFor("brief");
            topology.advanceClock(Duration.ofHours(23));
            assertThat(run(first, "INCR {brief}n")).isEqualTo(":1");

            KermesServer second = topology.failover(first);
            assertThat(topology.primaryFor("brief")).isSameAs(second).isNotSameAs(first);
            assertThat(topology.failover(first)).isSameAs(second);
            assertThat(run(first, "INCR {brief}n")).matches("-(READONLY|MOVED) .*");
            assertThat(run(second, "INCR {brief}n") + run(second, "TTL brief")).isEqualTo(":2:3600");
            first.advanceClock(Duration.ofHours(2));
            assertThat(run(second, "DBSIZE")).isEqualTo(":1");

            topology.awaitReady();
            second.crash();
            KermesServer third = topology.failover(second);
            assertThat(run(third, "INCR {brief}n")).isEqualTo(":3");
            second.start();
            topology.awaitReady();
            assertThat(run(second, "DBSIZE") + run(second, "ROLE")).startsWith(":1[\"slave\"");
        }
    }

    @ParameterizedTest
    @CsvSource({"0, 3", "3, 0"})
    void anIsolatedPrimaryIsReplacedByItselfOverTlsAndLosesItsLastWrites(int shards, int sentinels) {
        frozen.tls()
                .password("s3cret")
                .config("cluster-node-timeout 1000\nsentinel down-after-milliseconds mymaster 1000");
        try (KermesTopology topology = (KermesTopology) frozen.start(shards, 1, sentinels)) {
            KermesServer old = topology.primaryFor("k");
            topology.isolate(old);
            old.call("SET", "k", "lost");
            topology.awaitReady();
            assertThat(topology.primaryFor("k")).isNotSameAs(old);
            topology.heal();
            topology.awaitReady();
            try (Client client = new Client(topology.sslContext().getSocketFactory(), old.port())) {
                TestServer.check(client, "AUTH s3cret -> +OK\nDBSIZE -> :0");
            }
        }
    }

    @Test
    void aCutLinkKeepsAReplicaBehindAlsoAcrossItsRestart() {
        try (KermesTopology topology = frozen.persistent().startWithReplicas(1)) {
            KermesServer replica = topology.replicas().get(0);
            topology.cutLink(topology.primary(), replica);
            run(topology.primary(), "SET k v");
            replica.restart();
            Await.until("it has tried", () -> run(replica, "INFO replication").contains("has been cut"));
            assertThat(run(replica, "GET k")).isEqualTo("nil");
            replica.heal();
            topology.awaitReady();
            assertThat(run(replica, "GET k")).isEqualTo("\"v\"");
            replica.stop();
            assertThatThrownBy(topology::failover).hasMessageContaining("no running replica");
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void anIsolatedPrimaryCanBeReplacedByItsOnlyReplica(int shards) {
        try (KermesTopology pair = (KermesTopology) frozen.start(shards, 1, 0)) {
            KermesServer old = pair.primary();
            pair.isolate(old);
            KermesServer heir = pair.failover();
            assertThat(heir).isNotSameAs(old);
            assertThat(run(heir, "SET k v")).isEqualTo("+OK");
            pair.heal();
            pair.awaitReady();
            assertThat(run(old, "DBSIZE")).isEqualTo(":1");
        }
    }

    @Test
    void aServersCommandThatIsReadAfterItsLinkHasClosedIsNotAClients() {
        try (KermesTopology pair = frozen.startWithReplicas(1)) {
            KermesServer primary = pair.primary();
            KermesServer replica = pair.replicas().get(0);
            replica.call("REPLICAOF", "NO", "ONE");
            primary.recordCommands();
            primary.call("CONFIG", "RESETSTAT");
            // The primary reads nothing while its thread waits here.
            primary.ifRunning(held -> {
                replica.call("REPLICAOF", primary.host(), primary.port());
                Await.until(
                        "it has sent PING",
                        () -> replica.call("ROLE").item(3).string().equals("handshake"));
                replica.ifRunning(nextTurn -> {});
                replica.stop();
            });
            Await.until(
                    "it has come",
                    () -> primary.call("INFO", "commandstats").string().contains("ping"));
            assertThat(primary.commands()).isEmpty();
        }
    }

    @Test
    void faultsAndTheRecordSpareTheServersOwnConnectionsAndResetUndoesAll() {
        try (KermesTopology topology = frozen.seed("SET seeded 1").startWithSentinels(1, 1)) {
            KermesServer replica = topology.replicas().get(0);
            assertThat(topology.uri())
                    .isEqualTo("redis-sentinel://" + topology.addresses().get(0) + "#mymaster");
            topology.recordCommands();
            topology.failNext("GET", "ERR once");
            topology.dropConnections();
            assertThat(run(replica, "GET k") + run(topology.primary(), "GET k")).isEqualTo("-ERR oncenil");
            run(topology.primary(), "SET k v");
            topology.awaitReady();
            topology.blackHoleReplies();
            assertThat(topology.failover()).isSameAs(replica);
            assertThat(topology.commands()).containsExactly("GET k", "GET k", "SET k v");

            topology.sentinels().get(0).crash();
            topology.replicas().get(0).stop();
            topology.reset();
            topology.servers()
                    .forEach(server -> assertThat(run(server, "KEYS *")).isEqualTo("[\"seeded\"]"));
            assertThat(run(topology.sentinels().get(0), "SENTINEL GET-MASTER-ADDR-BY-NAME mymaster"))
                    .contains("\"" + replica.port());
        }
    }

    @Test
    void whatSuitsOnlyOneServerIsRefused(@TempDir Path folder) {
        assertThatThrownBy(() -> frozen.start(3, 0, 3)).hasMessage("A cluster has no sentinels");
        assertThatThrownBy(() -> frozen.dir(folder).startCluster(3, 0))
                .hasMessageContaining("dir is for a single server");
    }
}
