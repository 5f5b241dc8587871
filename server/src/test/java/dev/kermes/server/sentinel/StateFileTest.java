package dev.kermes.server.sentinel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.TestServer;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The config file, as people and both sentinels write it. */
class StateFileTest extends SentinelFixture {
    private static final String SWITCH = "PUBLISH __sentinel__:hello 127.0.0.1,0," + ID + ",7,g,127.0.0.1,%d,7";

    @Test
    void theStateIsKeptUnderTheAuthorsCommentsAndSurvivesARestart() throws IOException {
        String id;
        try (TestServer next = new TestServer()) {
            try (TestServer sentinel = start("\uFEFF" + """
                    # Patience
                    SENTINEL Down-After-Milliseconds g 700

                    # Whom
                    sentinel monitor g 127.0.0.1 PORT 2
                    # The end
                    """.replace("\n", "\r\n"))) {
                id = sentinel.run("SENTINEL MYID");
                sentinel.client().call("SENTINEL", "SET", "g", "auth-pass", "two words\nport 1");
                sentinel.check(SWITCH.formatted(next.port()));
                assertThat(file())
                        .content()
                        .startsWith("\uFEFF# Patience\r\nsentinel down-after-milliseconds g 700\r\n\r\n# Whom\r\n"
                                + "sentinel monitor g 127.0.0.1 " + next.port() + " 2\r\n# The end\r\n")
                        .contains(
                                "sentinel auth-pass g \"two words\\nport 1\"",
                                "sentinel config-epoch g 7",
                                "sentinel current-epoch 7",
                                withPort("sentinel known-replica g 127.0.0.1 PORT"),
                                "sentinel known-sentinel g 127.0.0.1 0 " + ID);
            }
            String before = Files.readString(file());
            try (TestServer sentinel = restart()) {
                assertThat(sentinel.run("SENTINEL MYID")).isEqualTo(id);
                assertThat(field(sentinel, "port")).isEqualTo("" + next.port());
                assertThat(Files.readString(file())).isEqualTo(before);
            }
        }
    }

    @Test
    void aNewPrimaryOutranksAnIncludedFileAndAnOption() throws IOException {
        Files.writeString(
                folder.resolve("shared.conf"),
                withPort("sentinel monitor g 127.0.0.1 PORT 2\nsentinel auth-pass g hidden\n"));
        String[] option = withPort("--sentinel monitor g 127.0.0.1 PORT 2").split(" ", -1);
        try (TestServer next = new TestServer()) {
            try (TestServer sentinel = start("include " + folder.resolve("shared.conf"), option)) {
                sentinel.check(SWITCH.formatted(next.port()));
            }
            try (TestServer sentinel = restart(option)) {
                assertThat(field(sentinel, "port")).isEqualTo("" + next.port());
            }
        }
        assertThat(file()).content().doesNotContain("hidden");
    }

    @Test
    void redisAndKermesReadEachOthersFiles() throws IOException {
        script("run", "");
        String id;
        try (TestServer sentinel = start("""
                sentinel monitor g 127.0.0.1 PORT 2
                sentinel notification-script g ./run
                sentinel client-reconfig-script g ./run
                sentinel auth-user g ann
                sentinel auth-pass g secret
                sentinel rename-command g CONFIG settings
                sentinel master-reboot-down-after-period g 5
                sentinel announce-ip 127.0.0.1
                sentinel announce-port 0
                sentinel sentinel-user bob
                sentinel sentinel-pass other
                sentinel deny-scripts-reconfig no
                sentinel resolve-hostnames yes
                sentinel announce-hostnames yes
                """)) {
            id = sentinel.run("SENTINEL MYID");
            sentinel.check(
                    SWITCH.formatted(primary.port()) + "\nACL SETUSER bob on >other +@all\nSENTINEL FLUSHCONFIG");
        }
        List<String> ours = sentinelLines();
        try (ServerProcess redis = redisSentinel(file());
                Client client = redis.connect()) {
            assertThat(client.run("SENTINEL MYID")).isEqualTo(id);
            TestServer.check(client, "AUTH bob other\nSENTINEL FLUSHCONFIG");
        }
        try (TestServer sentinel = restart()) {
            sentinel.check("AUTH bob other");
        }
        assertThat(sentinelLines()).containsExactlyInAnyOrderElementsOf(ours);
    }

    @Test
    void aBadLineStopsTheStartAndIsNamed() {
        String watching = "sentinel monitor g 127.0.0.1 PORT 2\n";
        Map.of(
                        "sentinel parallel-syncs h 1", "No such master",
                        "sentinel monitor g 127.0.0.1 PORT 2", "Duplicate master name",
                        "sentinel monitor h 127.0.0.1 PORT 0", "Quorum must be 1",
                        "sentinel monitor h localhost PORT 1", "resolve-hostnames yes",
                        "sentinel known-replica g 127.0.0.1 70000", "Invalid port",
                        "sentinel failover-timeout g 5s", "Invalid value for failover-timeout",
                        "sentinel notification-script g nosuch", "non existing",
                        "sentinel myid short", "Malformed",
                        "sentinel current-epoch -1", "Invalid epoch",
                        "sentinel nosuch", "Unrecognized")
                .forEach((line, cause) -> assertThatThrownBy(() -> start(watching + line))
                        .hasMessageContainingAll("sentinel.conf, line 2", cause));
    }

    @Test
    void theModeNeedsAFileAndHasItsOwnPort() throws IOException {
        String file = Files.writeString(file(), "sentinel announce-port 1\n").toString();
        assertThat(ConfigReader.read(List.of(file, "--sentinel")).port.get()).isEqualTo(26_379);
        assertThatThrownBy(() -> ConfigReader.read(List.of(file))).hasMessageContaining("not in sentinel mode");
        assertThatThrownBy(() -> ConfigReader.read(List.of("--sentinel"))).hasMessageContaining("needs config file");
    }

    @Test
    void whileTheFileCannotBeWrittenThereIsNoVote() throws IOException {
        try (TestServer sentinel = start("sentinel monitor g 127.0.0.1 PORT 2\n")) {
            Files.delete(file());
            Files.createDirectory(file());
            String request = withPort("SENTINEL IS-MASTER-DOWN-BY-ADDR 127.0.0.1 PORT 1 " + ID);
            sentinel.check(request + " -> [:0, \"*\", :0]");
            sentinel.check("SENTINEL FLUSHCONFIG -> -ERR Failed to save config file. Check server logs.");
            Files.delete(file());
            sentinel.check(request + " -> [:0, \"" + ID + "\", :1]");
            assertThat(file()).content().contains("sentinel leader-epoch g 1", "sentinel monitor g");
        }
    }

    private List<String> sentinelLines() throws IOException {
        return Files.readAllLines(file()).stream()
                .filter(line -> line.startsWith("sentinel "))
                .map(line -> line.replace("\"", ""))
                .toList();
    }
}
