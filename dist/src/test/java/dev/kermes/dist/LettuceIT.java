package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import io.lettuce.core.ClientOptions;
import io.lettuce.core.Consumer;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisURI;
import io.lettuce.core.ScoredValue;
import io.lettuce.core.ScriptOutputType;
import io.lettuce.core.StreamMessage;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.XGroupCreateArgs;
import io.lettuce.core.XReadArgs.StreamOffset;
import io.lettuce.core.api.sync.RedisCommands;
import io.lettuce.core.protocol.ProtocolVersion;
import io.lettuce.core.support.caching.CacheAccessor;
import io.lettuce.core.support.caching.CacheFrontend;
import io.lettuce.core.support.caching.ClientSideCaching;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What Lettuce makes of RESP3: pushed invalidations, maps and doubles. */
class LettuceIT {
    @Test
    void speaksResp3(@TempDir Path folder) {
        try (Backend backend = new Backend(folder)) {
            try (RedisClient client = RedisClient.create(RedisURI.create("127.0.0.1", backend.port()))) {
                client.setOptions(ClientOptions.builder()
                        .protocolVersion(ProtocolVersion.RESP3)
                        .build());
                RedisCommands<String, String> redis = client.connect().sync();
                assertThat(redis.clientInfo()).contains("resp=3");
                cachesOnTheClient(client, redis);
                readsTypedRepliesInATransaction(redis);
                consumesAStream(redis);
            }
            backend.assertNoErrorAndSameDataAfterACrash();
        }
    }

    @SuppressWarnings("deprecation") // Applications that cache with Lettuce use these classes.
    private static void cachesOnTheClient(RedisClient client, RedisCommands<String, String> writer) {
        Map<String, String> local = new ConcurrentHashMap<>();
        try (CacheFrontend<String, String> cache = ClientSideCaching.enable(
                CacheAccessor.forMap(local), client.connect(), TrackingArgs.Builder.enabled())) {
            writer.set("price", "1");
            assertThat(List.of(cache.get("price"), cache.get("price"))).containsOnly("1");
            assertThat(writer.info("commandstats")).contains("cmdstat_get:calls=1,");

            writer.set("price", "2");
            Await.until("a write invalidates the copy", local::isEmpty);
            assertThat(cache.get("price")).isEqualTo("2");

            writer.eval("return redis.call('INCR', KEYS[1])", ScriptOutputType.INTEGER, "price");
            Await.until("a script invalidates the copy", local::isEmpty);
            assertThat(cache.get("price")).isEqualTo("3");

            writer.pexpire("price", 1);
            Await.until("the price is gone", () -> local.isEmpty() && writer.dbsize() == 0);
            assertThat(cache.get("price")).isNull();
        }
    }

    private static void readsTypedRepliesInATransaction(RedisCommands<String, String> redis) {
        redis.multi();
        redis.zadd("board", 1.5, "ann");
        redis.zrangeWithScores("board", 0, -1);
        redis.hset("user", "name", "ann");
        redis.hgetall("user");
        assertThat(redis.exec())
                .containsExactly(1L, List.of(ScoredValue.just(1.5, "ann")), true, Map.of("name", "ann"));
        assertThat(redis.hmget("missing", "a", "b")).hasSize(2).noneMatch(field -> field.hasValue());
    }

    @SuppressWarnings("unchecked") // Lettuce takes the offsets as generic varargs.
    private static void consumesAStream(RedisCommands<String, String> redis) {
        redis.xgroupCreate(StreamOffset.latest("orders"), "packers", XGroupCreateArgs.Builder.mkstream());
        String first = redis.xadd("orders", Map.of("item", "tea"));
        redis.xadd("orders", Map.of("item", "jam"));
        assertThat(redis.xreadgroup(Consumer.from("packers", "ann"), StreamOffset.lastConsumed("orders")))
                .map(StreamMessage::getBody)
                .containsExactly(Map.of("item", "tea"), Map.of("item", "jam"));
        assertThat(redis.xack("orders", "packers", first)).isEqualTo(1);
        assertThat(redis.xpending("orders", "packers").getConsumerMessageCount())
                .isEqualTo(Map.of("ann", 1L));
    }
}
