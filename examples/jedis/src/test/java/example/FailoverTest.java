package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.junit.Kermes;
import dev.kermes.server.KermesServer;
import dev.kermes.server.KermesTopology;
import java.time.Instant;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;

class FailoverTest {
    @Test
    void underSentinels(@Kermes(replicas = 1, sentinels = 3) KermesTopology topology) {
        try (RedisSentinelClient redis = RedisSentinelClient.builder()
                .masterName(topology.masterName())
                .sentinels(nodes(topology))
                .build()) {
            outliveAHandoverAndACrash(redis, topology);
        }
    }

    @Test
    void inACluster(@Kermes(shards = 3, replicas = 1) KermesTopology cluster) {
        try (RedisClusterClient redis = RedisClusterClient.builder().nodes(nodes(cluster)).build()) {
            outliveAHandoverAndACrash(redis, cluster);
        }
    }

    private static void outliveAHandoverAndACrash(UnifiedJedis redis, KermesTopology topology) {
        add(redis, "tea");
        KermesServer second = topology.failover(topology.primaryFor("cart"));
        add(redis, "milk");

        topology.awaitReady(); // Or the replica might lack the milk.
        second.crash();
        topology.failover(second);
        add(redis, "sugar");
        assertThat(redis.smembers("cart")).containsOnly("tea", "milk", "sugar");
    }

    /** Jedis fails a call on a connection that the failover has closed, and leaves the next try to its caller. */
    private static void add(UnifiedJedis redis, String item) {
        Instant deadline = Instant.now().plusSeconds(60);
        while (true) {
            try {
                redis.sadd("cart", item);
                return;
            } catch (JedisException e) {
                if (Instant.now().isAfter(deadline)) {
                    throw e;
                }
            }
        }
    }

    private static Set<HostAndPort> nodes(KermesTopology topology) {
        return topology.addresses().stream().map(HostAndPort::from).collect(Collectors.toSet());
    }
}
