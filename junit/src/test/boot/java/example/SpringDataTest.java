package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.junit.Kermes;
import dev.kermes.server.KermesServer;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.SpringBootConfiguration;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.script.RedisScript;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.test.context.DynamicPropertyRegistry;
import org.springframework.test.context.DynamicPropertySource;

@SpringBootTest
@DirtiesContext
class SpringDataTest {
    @Kermes
    static KermesServer server;

    @Autowired
    StringRedisTemplate redis;

    @SpringBootConfiguration
    @EnableAutoConfiguration
    static class Application {}

    @DynamicPropertySource
    static void connect(DynamicPropertyRegistry properties) {
        properties.add("spring.data.redis.host", () -> server.host());
        properties.add("spring.data.redis.port", () -> server.port());
    }

    @Test
    void aKeyExpires() {
        assertThat(redis.getConnectionFactory()).isInstanceOf(LettuceConnectionFactory.class);
        redis.opsForValue().set("session", "alice", Duration.ofMinutes(30));
        assertThat(redis.opsForValue().get("session")).isEqualTo("alice");
        server.advanceClock(Duration.ofMinutes(31));
        assertThat(redis.hasKey("session")).isFalse();
    }

    @Test
    void aScriptRuns() {
        RedisScript<String> script = RedisScript.of("""
                local total = 0
                for word in ARGV[1]:gmatch('%d+') do total = redis.call('INCRBY', KEYS[1], word) end
                return cjson.encode({total = total})
                """, String.class);
        assertThat(redis.execute(script, List.of("sum"), "20 and 22")).isEqualTo("{\"total\":42}");
    }
}
