package dev.kermes.dist;

import static dev.kermes.dist.NodeProcesses.KERMES;
import static dev.kermes.dist.NodeProcesses.REDIS;
import static dev.kermes.dist.NodeProcesses.await;
import static dev.kermes.dist.NodeProcesses.run;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.params.SetParams;

/** Kermes and Redis in one cluster. */
class MixedClusterIT {
    private static final int KEYS = 3000;

    @Test
    void slotsMoveBothWaysAndEitherKindReplacesTheOther(@TempDir Path folder) {
        try (NodeProcesses cluster = new NodeProcesses(folder)) {
            cluster.create(KERMES, REDIS, KERMES);
            ServerProcess kermes = cluster.nodes.get(0);
            ServerProcess redis = cluster.nodes.get(1);
            ServerProcess third = cluster.nodes.get(2);
            ServerProcess redisCopy = cluster.addReplica(REDIS, kermes);
            ServerProcess kermesCopy = cluster.addReplica(KERMES, redis);
            try (RedisClusterClient client = connect(third)) {
                for (int i = 0; i < KEYS; i++) {
                    client.hset("hash" + i, "field", "" + i);
                    client.set("string" + i, "" + i, SetParams.setParams().ex(1000));
                }
            }
            long before = size(kermes);
            cluster.reshard(kermes, redis, 150);
            long between = size(kermes);
            cluster.reshard(redis, kermes, 300);
            assertThat(between).isLessThan(before);
            assertThat(size(kermes)).isGreaterThan(before);
            hearEachOther(kermes, redis);
            hearEachOther(redis, kermes);
            assertWhole(third);

            cluster.failOver(kermes, redisCopy);
            cluster.failOver(redis, kermesCopy);
            assertWhole(third);
            for (ServerProcess killed : List.of(kermes, redis)) {
                await(cluster.restart(killed), "INFO replication", "master_link_status:up");
            }
            cluster.awaitAgreement();
            for (ServerProcess replica : List.copyOf(cluster.nodes.subList(3, 5))) {
                assertThat(run(replica, "CLUSTER FAILOVER").text()).isEqualTo("OK");
                await(replica, "ROLE", "master");
                cluster.awaitAgreement();
            }
            assertWhole(third);
        }
    }

    private static void hearEachOther(ServerProcess speaker, ServerProcess listener) {
        try (Client subscriber = listener.connect()) {
            subscriber.run("SUBSCRIBE news");
            run(speaker, "PUBLISH news hello");
            assertThat(subscriber.read().texts()).containsExactly("message", "news", "hello");
        }
    }

    private static void assertWhole(ServerProcess seed) {
        try (RedisClusterClient client = connect(seed)) {
            for (int i = 0; i < KEYS; i++) {
                assertThat(client.hget("hash" + i, "field")).isEqualTo("" + i);
                assertThat(client.ttl("string" + i)).isPositive();
            }
        }
    }

    private static long size(ServerProcess node) {
        return Long.parseLong(run(node, "DBSIZE").text());
    }

    private static RedisClusterClient connect(ServerProcess seed) {
        return RedisClusterClient.create(new HostAndPort("127.0.0.1", seed.port()));
    }
}
