package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisProtocol;
import redis.clients.jedis.timeseries.AggregationType;
import redis.clients.jedis.timeseries.DuplicatePolicy;
import redis.clients.jedis.timeseries.TSCreateParams;
import redis.clients.jedis.timeseries.TSElement;
import redis.clients.jedis.timeseries.TSGetParams;
import redis.clients.jedis.timeseries.TSInfo;
import redis.clients.jedis.timeseries.TSMGetParams;
import redis.clients.jedis.timeseries.TSMRangeParams;
import redis.clients.jedis.timeseries.TSRangeParams;

class JedisTimeSeriesIT {
    @Test
    void jedisReadsInBothProtocolsWhatItWroteBeforeAKill(@TempDir Path folder) {
        long now;
        try (ServerProcess server = Packaged.server(folder);
                RedisClient jedis = connect(server, RedisProtocol.RESP2)) {
            for (String room : List.of("hall", "lab")) {
                jedis.tsCreate(
                        room,
                        TSCreateParams.createParams()
                                .duplicatePolicy(DuplicatePolicy.MAX)
                                .labels(Map.of("kind", "temp", "room", room)));
            }
            jedis.tsCreate("mean");
            jedis.tsCreateRule("hall", "mean", AggregationType.AVG, 100);
            jedis.tsAdd("hall", 10, 0.5);
            jedis.tsAdd("hall", 20, 21.5);
            jedis.tsAdd("hall", 110, 22);
            jedis.tsIncrBy("lab", 19, 10);
            now = jedis.tsAdd("clock", 1);
        }
        try (ServerProcess server = Packaged.server(folder)) {
            for (RedisProtocol protocol : List.of(RedisProtocol.RESP2, RedisProtocol.RESP3)) {
                try (RedisClient jedis = connect(server, protocol)) {
                    assertThat(jedis.tsGet("clock")).isEqualTo(new TSElement(now, 1));
                    read(jedis);
                }
            }
        }
    }

    private static void read(RedisClient jedis) {
        assertThat(jedis.tsRevRange("hall", 0, 99)).containsExactly(new TSElement(20, 21.5), new TSElement(10, 0.5));
        assertThat(jedis.tsRange(
                        "hall",
                        TSRangeParams.rangeParams()
                                .aggregation(AggregationType.COUNT, 50)
                                .empty()))
                .containsExactly(new TSElement(0, 2), new TSElement(50, 0), new TSElement(100, 1));
        assertThat(jedis.tsGet("mean")).isEqualTo(new TSElement(0, 11));
        assertThat(jedis.tsGet("mean", TSGetParams.getParams().latest())).isEqualTo(new TSElement(100, 22));
        assertThat(jedis.tsQueryIndex("kind=temp")).containsExactly("hall", "lab");
        assertThat(jedis.tsMGet(TSMGetParams.multiGetParams().withLabels(), "room=lab")
                        .get("lab")
                        .getLabels())
                .containsEntry("kind", "temp");
        assertThat(jedis.tsMRange(TSMRangeParams.multiRangeParams(0, 10)
                                .filter("kind=temp")
                                .groupBy("kind", "sum"))
                        .get("kind=temp")
                        .getElements())
                .containsExactly(new TSElement(10, 19.5));
        TSInfo info = jedis.tsInfoDebug("hall");
        assertThat(info.getProperty("duplicatePolicy")).isEqualTo(DuplicatePolicy.MAX);
        assertThat(info.getRule("mean").getBucketDuration()).isEqualTo(100);
        assertThat(info.getChunks()).hasSize(1);
    }

    private static RedisClient connect(ServerProcess server, RedisProtocol protocol) {
        return RedisClient.builder()
                .hostAndPort("127.0.0.1", server.port())
                .clientConfig(
                        DefaultJedisClientConfig.builder().protocol(protocol).build())
                .build();
    }
}
