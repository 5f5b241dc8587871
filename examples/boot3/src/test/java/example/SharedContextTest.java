package example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.KermesServer;
import dev.kermes.spring.AutoConfigureKermes;
import java.util.HashSet;
import java.util.Set;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

/** Classes with the same attributes share one context, and so one server. */
class SharedContextTest {
    private static final Set<KermesServer> SEEN = new HashSet<>();

    @SpringBootTest
    @AutoConfigureKermes(seed = "carts.redis")
    abstract static class Base {
        @Autowired
        Carts carts;

        @Autowired
        KermesServer server;

        @Test
        void usesTheSameServer() {
            SEEN.add(server);
            assertThat(SEEN).hasSize(1);
            assertThat(carts.items("bob")).contains("tea");
        }
    }

    @Nested
    class One extends Base {}

    @Nested
    @AutoConfigureKermes(seed = "carts.redis", reset = true)
    class Another extends Base {}
}
