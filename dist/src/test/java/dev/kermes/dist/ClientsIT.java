package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScanArgs;
import io.lettuce.core.ScanIterator;
import io.lettuce.core.SetArgs;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.pubsub.RedisPubSubAdapter;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.JedisPool;
import redis.clients.jedis.Pipeline;
import redis.clients.jedis.Response;
import redis.clients.jedis.Transaction;
import redis.clients.jedis.params.SetParams;

/** Real clients against the packaged server. */
class ClientsIT {
    @TempDir
    static Path folder;

    @AutoClose
    static ServerProcess server;

    @BeforeAll
    static void start() {
        server = Packaged.server(folder);
    }

    @BeforeEach
    void empty() {
        try (Client client = server.connect()) {
            client.run("FLUSHALL");
        }
    }

    @Test
    void redisCli() {
        assertThat(redisCli("SET k \"a b\" EX 1000\nGET k\nHSET h f 1\nHGETALL h\n", "-3", "--no-raw")
                        .out())
                .isEqualTo("OK\n\"a b\"\n(integer) 1\n1# \"f\" => \"1\"\n");
        assertThat(redisCli(Client.encode("INCR", "n").repeat(5000), "--pipe").out())
                .contains("errors: 0, replies: 5000");
        assertThat(redisCli("", "--scan").out().lines()).containsExactlyInAnyOrder("k", "h", "n");
        assertThat(redisCli("", "--bigkeys").out()).contains("2 strings with 7 bytes");
    }

    @Test
    void redisBenchmarkRunsItsDefaultTests() {
        Outcome outcome = Outcome.of(
                "", Programs.require("redis-benchmark"), "-p", "" + server.port(), "-n", "2000", "-P", "4", "--csv");
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.status()).isZero();
        assertThat(outcome.out()).contains("PING_INLINE", "\"GET\"", "ZPOPMIN", "LRANGE_600", "MSET");
        try (Client client = server.connect()) {
            assertThat(Long.parseLong(client.call("GET", "counter:__rand_int__").text()))
                    .isGreaterThanOrEqualTo(2000);
        }
    }

    @Test
    @SuppressWarnings("deprecation") // Most applications still use this pool.
    void jedisWithAPoolAndAPipeline() {
        try (JedisPool pool = new JedisPool("127.0.0.1", server.port())) {
            List<CompletableFuture<Void>> workers = IntStream.range(0, 6)
                    .mapToObj(worker -> CompletableFuture.runAsync(() -> pipeline(pool.getResource(), worker)))
                    .toList();
            workers.forEach(CompletableFuture::join);
            try (Jedis jedis = pool.getResource()) {
                assertThat(jedis.get("total")).isEqualTo("60000");
                assertThat(jedis.set("lock", "me", SetParams.setParams().nx().px(100_000)))
                        .isEqualTo("OK");
                assertThat(jedis.set("lock", "you", SetParams.setParams().nx())).isNull();
                Transaction transaction = jedis.multi();
                transaction.rpush("jobs", "first");
                transaction.zadd("board", 1.5, "ann");
                assertThat(transaction.exec()).containsExactly(1L, 1L);
                assertThat(jedis.blpop(0, "jobs")).containsExactly("jobs", "first");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(ProtocolVersion.class)
    void lettuce(ProtocolVersion version) {
        RedisURI uri = RedisURI.Builder.redis("127.0.0.1", server.port())
                .withDatabase(3)
                .withClientName("shop")
                .build();
        try (RedisClient client = RedisClient.create(uri)) {
            client.setOptions(ClientOptions.builder().protocolVersion(version).build());
            var redis = client.connect().sync();
            assertThat(redis.set("k", "välue", SetArgs.Builder.ex(1000))).isEqualTo("OK");
            assertThat(redis.get("k")).isEqualTo("välue");
            assertThat(redis.ttl("k")).isBetween(1L, 1000L);
            redis.hset("h", Map.of("a", "1", "b", "2"));
            assertThat(redis.hgetall("h")).isEqualTo(Map.of("a", "1", "b", "2"));
            redis.zadd("z", 0.1, "m");
            assertThat(redis.zrangeWithScores("z", 0, -1).get(0).getScore()).isEqualTo(0.1);
            assertThat(ScanIterator.scan(redis, ScanArgs.Builder.limit(1)).stream())
                    .containsExactlyInAnyOrder("k", "h", "z");
            assertThat(redis.clientInfo()).contains("name=shop", "db=3", "lib-name=Lettuce");

            CompletableFuture<String> heard = new CompletableFuture<>();
            var subscriber = client.connectPubSub();
            subscriber.addListener(new RedisPubSubAdapter<>() {
                @Override
                public void message(String channel, String message) {
                    heard.complete(message);
                }
            });
            subscriber.sync().subscribe("news");
            redis.publish("news", "hello");
            assertThat(heard.join()).isEqualTo("hello");
        }
    }

    private static void pipeline(Jedis borrowed, int worker) {
        try (Jedis jedis = borrowed;
                Pipeline pipeline = jedis.pipelined()) {
            for (int i = 0; i < 10_000; i++) {
                pipeline.set(worker + ":" + i, "v" + i);
                pipeline.incr("total");
            }
            Response<String> last = pipeline.get(worker + ":9999");
            pipeline.sync();
            assertThat(last.get()).isEqualTo("v9999");
        }
    }

    private static Outcome redisCli(String stdin, String... options) {
        ProcessBuilder builder = new ProcessBuilder(Programs.require("redis-cli"), "-p", "" + server.port());
        builder.command().addAll(List.of(options));
        return Outcome.of(stdin, builder);
    }
}
