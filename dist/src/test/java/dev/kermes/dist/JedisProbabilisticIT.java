package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.bloom.CFReserveParams;

/** Jedis uses each probabilistic type, and finds it again after a kill. */
class JedisProbabilisticIT {
    @Test
    void everyTypeWorksInBothProtocolsAndSurvivesAKill(@TempDir Path folder) {
        try (ServerProcess server = Packaged.server(folder);
                RedisClient jedis = connect(server, RedisProtocol.RESP2)) {
            assertThat(jedis.bfMAdd("bf", "a", "a")).containsExactly(true, false);
            jedis.cfReserve("cf", 100, CFReserveParams.reserveParams().bucketSize(4));
            assertThat(jedis.cfInsertNx("cf", "a", "b", "a")).containsExactly(true, true, false);
            assertThat(jedis.cfDel("cf", "b")).isTrue();
            jedis.cmsInitByProb("cms", 0.01, 0.01);
            assertThat(jedis.cmsIncrBy("cms", "a", 5)).isEqualTo(5);
            jedis.topkReserve("topk", 1, 50, 4, 0.9);
            assertThat(jedis.topkAdd("topk", "b", "a", "a")).containsExactly(null, "b", null);
            jedis.tdigestCreate("part", 50);
            jedis.tdigestAdd("part", 1, 2, 3);
            jedis.tdigestMerge("tdigest", "part");
            read(jedis);
            server.kill();
        }
        try (ServerProcess server = Packaged.server(folder);
                RedisClient jedis = connect(server, RedisProtocol.RESP3)) {
            read(jedis);
        }
    }

    private static void read(RedisClient jedis) {
        assertThat(jedis.bfMExists("bf", "a", "b")).containsExactly(true, false);
        assertThat(jedis.cfMExists("cf", "a", "b")).containsExactly(true, false);
        assertThat(jedis.cfInfo("cf")).containsEntry("Bucket size", 4L);
        assertThat(jedis.cmsQuery("cms", "a", "b")).containsExactly(5L, 0L);
        assertThat(jedis.cmsInfo("cms")).containsEntry("width", 200L);
        assertThat(jedis.topkListWithCount("topk")).isEqualTo(Map.of("a", 2L));
        assertThat(jedis.topkQuery("topk", "a", "b")).containsExactly(true, false);
        assertThat(jedis.tdigestQuantile("tdigest", 0.5, 1)).containsExactly(2.0, 3.0);
        assertThat(jedis.tdigestByRank("tdigest", 9)).containsExactly(Double.POSITIVE_INFINITY);
        assertThat(jedis.tdigestInfo("tdigest")).containsEntry("Compression", 50L);
    }

    private static RedisClient connect(ServerProcess server, RedisProtocol protocol) {
        return RedisClient.builder()
                .hostAndPort("127.0.0.1", server.port())
                .clientConfig(DefaultJedisClientConfig.builder()
                        .protocol(protocol)
                        .socketTimeoutMillis(60_000)
                        .build())
                .build();
    }
}
