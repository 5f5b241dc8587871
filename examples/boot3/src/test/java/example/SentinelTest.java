package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.KermesServer;
import dev.kermes.server.KermesTopology;
import dev.kermes.spring.AutoConfigureKermes;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureKermes(replicas = 1, sentinels = 3, tls = true, password = "s3cret")
class SentinelTest {
    @Autowired
    Carts carts;

    @Autowired
    KermesTopology redis;

    @Test
    void aCartOutlivesAHandoverAndACrash() {
        carts.add("alice", "tea");
        KermesServer second = redis.failover();
        carts.add("alice", "milk");

        redis.awaitReady(); // Or the replica might lack the milk.
        second.crash();
        redis.failover(second);
        carts.add("alice", "sugar");
        assertThat(carts.items("alice")).containsOnly("tea", "milk", "sugar");
    }
}
