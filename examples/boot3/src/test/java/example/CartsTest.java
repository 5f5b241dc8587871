package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.KermesServer;
import dev.kermes.spring.AutoConfigureKermes;
import java.time.Duration;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataAccessException;

@SpringBootTest
@AutoConfigureKermes(reset = true, seed = "carts.redis")
class CartsTest {
    @Autowired
    Carts carts;

    @Autowired
    KermesServer server;

    @RepeatedTest(2)
    void eachTestStartsWithTheSeed() {
        assertThat(carts.items("bob")).containsOnly("tea", "brown sugar");
        carts.add("bob", "milk");
    }

    @Test
    void aCartExpires() {
        carts.add("alice", "tea");
        server.advanceClock(Duration.ofMinutes(31));
        assertThat(carts.items("alice")).isEmpty();
    }

    @Test
    void aFullServerRefusesAnItem() {
        server.recordCommands();
        server.failNext("SADD cart:*", "OOM command not allowed when used memory > 'maxmemory'.");
        assertThatThrownBy(() -> carts.add("alice", "tea")).isInstanceOf(DataAccessException.class);
        assertThat(server.commands()).endsWith("SADD cart:alice tea");
    }
}
