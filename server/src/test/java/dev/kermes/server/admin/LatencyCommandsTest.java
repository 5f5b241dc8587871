package dev.kermes.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LatencyCommandsTest {
    @Test
    void recordsASlowCommandOnceAThresholdIsSet() {
        try (TestServer server = new TestServer()) {
            server.check("DEBUG SLEEP 0.01\nLATENCY LATEST -> []");
            server.check("CONFIG SET latency-monitor-threshold 10\nDEBUG SLEEP 0.01");
            long second = TestServer.START_MS / 1000;
            assertThat(server.run("LATENCY LATEST")).containsPattern("\"command\", :" + second + ", :(\\d\\d+), :\\1]");
            assertThat(server.run("LATENCY HISTORY command")).matches("\\[\\[:" + second + ", :\\d\\d+]]");
            assertThat(server.run("LATENCY GRAPH command")).contains("command - high ");
            assertThat(server.run("LATENCY DOCTOR")).contains("command: 1 spike");
            server.check("CONFIG SET latency-monitor-threshold 0\nLATENCY RESET command nonesuch command -> :1");
        }
    }

    @Test
    void recordsASlowDisk(@TempDir Path folder) {
        try (TestServer server = new TestServer("--appendonly", "yes", "--dir", folder.toString())) {
            server.check("CONFIG SET latency-monitor-threshold 10\nDEBUG AOF-FLUSH-SLEEP 10000\nSET k v");
            assertThat(server.run("LATENCY LATEST")).contains("\"aof-write\"");
        }
    }

    @Test
    void recordsAPauseOfTheJvm() {
        try (TestServer server = new TestServer("--latency-monitor-threshold", "1")) {
            Await.until("a collection shows", () -> {
                System.gc();
                return server.run("LATENCY LATEST").contains("\"jvm-pause\"");
            });
        }
    }
}
