package dev.kermes.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;

/** Servers that share little direct memory, in a JVM of their own. */
final class CrowdedJvmTest {
    private static final String WRITE = "SET k# " + "v".repeat(10_000);

    /** Newer JVMs do not count the kind of memory that Netty takes there. */
    @Test
    @EnabledForJreRange(max = JRE.JAVA_21)
    void serversMakeDoWithWhatOthersHaveLeft() throws IOException, InterruptedException {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process jvm = new ProcessBuilder(
                        java,
                        "-XX:MaxDirectMemorySize=64m",
                        "-cp",
                        System.getProperty("java.class.path"),
                        getClass().getName())
                .redirectErrorStream(true)
                .start();
        String output = new String(jvm.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(jvm.waitFor()).as(output).isZero();
    }

    public static void main(String[] arguments) {
        KermesServer.Builder caches = KermesServer.builder().set("maxmemory-policy", "allkeys-lru");
        List<KermesServer> servers = new ArrayList<>(List.of(caches.start(), caches.start()));
        try {
            for (KermesServer server : servers) {
                try (Client client = new Client(server.port())) {
                    assertThat(Bulk.run(client, WRITE, 0, 7000)).containsOnlyKeys("+OK");
                }
            }
            assertThatIllegalStateException()
                    .isThrownBy(() -> {
                        for (int i = 0; i < 16; i++) {
                            servers.add(caches.start());
                        }
                    })
                    .withMessageContaining("no direct memory left");
        } finally {
            servers.forEach(KermesServer::close);
        }
    }
}
