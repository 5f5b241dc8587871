package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.junit.Kermes;
import dev.kermes.server.KermesServer;
import java.net.SocketTimeoutException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisClient;

class SessionTest {
    @Kermes(shared = true, reset = true, frozenClock = true, password = "p@ss word")
    KermesServer server;

    @Test
    void aKeyLivesThroughItsLastMillisecond() {
        try (RedisClient redis = RedisClient.create(server.uri())) {
            redis.set("session:1", "alice");
            redis.expire("session:1", 1800);
            server.advanceClock(Duration.ofSeconds(1800));
            assertThat(redis.exists("session:1")).isTrue();
            server.advanceClock(Duration.ofMillis(1));
            assertThat(redis.exists("session:1")).isFalse();
        }
    }

    @Test
    void aWriteThatTimesOutMayHaveRun() {
        try (RedisClient redis = RedisClient.create(server.uri())) {
            redis.ping();
            server.recordCommands();
            server.blackHoleReplies();
            assertThatThrownBy(() -> redis.incr("visits")).hasRootCauseInstanceOf(SocketTimeoutException.class);
            server.heal();
            assertThat(server.commands()).contains("INCR visits");
            assertThat(redis.get("visits")).isEqualTo("1");
        }
    }

    @Test
    void overTls(@Kermes(tls = true) KermesServer secure) {
        JedisClientConfig tls = DefaultJedisClientConfig.builder()
                .ssl(true)
                .sslSocketFactory(secure.sslContext().getSocketFactory())
                .timeoutMillis(60_000)
                .build();
        try (RedisClient redis = RedisClient.builder()
                .hostAndPort(secure.host(), secure.port())
                .clientConfig(tls)
                .build()) {
            assertThat(redis.ping()).isEqualTo("PONG");
        }
    }
}
