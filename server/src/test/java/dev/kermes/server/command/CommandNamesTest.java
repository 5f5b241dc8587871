package dev.kermes.server.command;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CommandNamesTest {
    /** Each renaming is {@code from>to}. */
    private static TestServer server(String renamings, String... options) {
        List<String> all = new ArrayList<>(List.of(options));
        for (String renaming : renamings.split(" ", -1)) {
            all.add("--rename-command");
            all.addAll(List.of(renaming.split(">", -1)));
        }
        return new TestServer(all.toArray(String[]::new));
    }

    @Test
    void onlyTheNewNameCallsACommand() {
        try (TestServer server = server("flushall> CONFIG>Cfg get>read REPLICAOF>")) {
            server.check("""
                    SET k v
                    READ k -> "v"
                    GET k -> -ERR unknown command 'GET', with args beginning with: 'k'\s
                    FLUSHALL -> -ERR unknown command 'FLUSHALL', with args beginning with:\s
                    CONFIG GET port -> -ERR unknown command 'CONFIG', with args beginning with: 'GET' 'port'\s
                    CONFIG x -> -ERR unknown command 'CONFIG', with args beginning with: 'x'\s
                    cfg GET timeout -> ["timeout", "0"]
                    COMMAND INFO flushall config|get -> [nil, nil]
                    COMMAND GETKEYS read k -> ["k"]
                    """);
            assertThat(server.client().call("COMMAND", "LIST").texts())
                    .contains("set")
                    .doesNotContain("flushall", "config|get", "cfg");
        }
    }

    @Test
    void aRenamedWriteMakesRoomInACache() {
        try (TestServer cache = new TestServer("--rename-command", "SET", "put")) {
            cache.check("CONFIG SET maxmemory 100kb maxmemory-policy allkeys-lru");
            assertThat(Bulk.run(cache.client(), "put k# " + "v".repeat(1000), 0, 1000))
                    .containsOnlyKeys("+OK");
        }
    }

    @Test
    void namesCanBeSwappedAndAclsGoByTheRealOnes() {
        try (TestServer server = server("incr>t decr>incr t>decr")) {
            server.check("""
                    INCR k -> :-1
                    DECR k -> :0
                    ACL SETUSER default -incr
                    DECR k -> -NOPERM User default has no permissions to run the 'incr' command
                    T k -> -ERR unknown command 'T', with args beginning with: 'k'\s
                    """);
        }
    }

    @Test
    void theLogHasTheRealNames(@TempDir Path folder) {
        String[] logged = {"--appendonly", "yes", "--dir", folder.toString()};
        String renamings = "set>put rpush>add del> multi>begin";
        try (TestServer server = server(renamings, logged)) {
            server.check("put k v\nbegin\nadd list a b\nSORT list ALPHA DESC STORE list\nEXEC");
        }
        for (String others : List.of(renamings, "keys>")) {
            try (TestServer server = server(others, logged)) {
                server.check("GET k -> \"v\"\nLRANGE list 0 -1 -> [\"b\", \"a\"]");
            }
        }
    }

    @Test
    void aBadLineStopsTheStart() {
        assertThatThrownBy(() -> server("flushal>")).hasMessageContaining("No such command");
        assertThatThrownBy(() -> server("keys> keys>k")).hasMessageContaining("No such command");
        assertThatThrownBy(() -> server("keys>GET")).hasMessageContaining("Target command name already exists");
    }
}
