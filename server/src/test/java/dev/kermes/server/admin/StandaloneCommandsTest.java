package dev.kermes.server.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Client.Value;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StandaloneCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void answersAsALoneRedisDoes(@TempDir Path folder) {
        try (ServerProcess redis = ServerProcess.redis(folder);
                Client theirs = redis.connect()) {
            for (String command : List.of(
                    "ROLE",
                    "CLUSTER",
                    "CLUSTER NONESUCH",
                    "CLUSTER INFO",
                    "CLUSTER SLOTS",
                    "CLUSTER KEYSLOT k",
                    "READONLY",
                    "READWRITE",
                    "ASKING",
                    "LOLWUT VERSION x",
                    "LATENCY GRAPH nonesuch",
                    "LATENCY HISTORY nonesuch",
                    "LATENCY RESET nonesuch",
                    "SLOWLOG GET x",
                    "SLOWLOG GET 1 2")) {
                assertThat(server.run(command)).as(command).isEqualTo(theirs.run(command));
            }
        }
    }

    @Test
    void namesTheBuiltInModulesWhereClientsLook() {
        Value modules = server.client().call("MODULE", "LIST");
        assertThat(modules.items().get(0).texts()).startsWith("name", "bf", "ver", "80800");
        assertThat(server.client().call("HELLO").items()).contains(modules);
        assertThat(server.client().call("INFO", "modules").text()).contains("module:name=bf,ver=80800,");
        assertThat(server.client()
                        .call("COMMAND", "LIST", "FILTERBY", "MODULE", "bf")
                        .texts())
                .contains("bf.add")
                .doesNotContain("get");
        server.check("MODULE UNLOAD bf -> -ERR Error unloading module: the module can't be unloaded");
    }

    @Test
    void saysWhyNoModuleLoads() {
        server.check("MODULE LOAD x.so -> -ERR Error loading the extension: Kermes cannot run Redis modules");
    }

    @Test
    void weavesAPictureOfBoundedSize() {
        List<String> lines = server.client()
                .call("LOLWUT", "VERSION", 5, Long.MAX_VALUE, -1)
                .text()
                .lines()
                .toList();
        assertThat(lines).hasSize(3);
        assertThat(lines.get(0)).hasSize(1000);
        assertThat(lines.get(2)).endsWith("Redis ver. 8.8.0");
    }
}
