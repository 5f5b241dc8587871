package example;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.kermes.server.KermesServer;
import dev.kermes.server.KermesTopology;
import dev.kermes.spring.AutoConfigureKermes;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.dao.DataAccessException;

@SpringBootTest(properties = "spring.data.redis.timeout=1s")
@AutoConfigureKermes(shards = 3, replicas = 1, frozenClock = true)
class ClusterTest {
    @Autowired
    Carts carts;

    @Autowired
    KermesTopology cluster;

    @Test
    void aCartOutlivesAHandoverAndACrash() {
        add("tea");
        KermesServer second = cluster.failover(cluster.primaryFor("cart:alice"));
        add("milk");

        cluster.awaitReady(); // Or the replica might lack the milk.
        second.crash();
        cluster.failover(second);
        add("sugar");
        retry(() -> assertThat(carts.items("alice")).containsOnly("tea", "milk", "sugar"));

        cluster.advanceClock(Duration.ofMinutes(31));
        retry(() -> assertThat(carts.items("alice")).isEmpty());
    }

    private void add(String item) {
        retry(() -> carts.add("alice", item));
    }

    /** A command for a node that has died times out, until Lettuce has read the cluster's new layout. */
    private static void retry(Runnable step) {
        await().atMost(Duration.ofMinutes(1))
                .pollDelay(Duration.ZERO)
                .ignoreExceptionsInstanceOf(DataAccessException.class)
                .until(() -> {
                    step.run();
                    return true;
                });
    }
}
