package dev.kermes.server.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.Slice;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Functions, and the writes of scripts, in the files. */
class ScriptPersistenceTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void functionsComeBackFromTheLogAndItsBaseInKermesAndInRedis(String preamble) {
        try (TestServer server = start("--aof-use-rdb-preamble", preamble)) {
            load(server.client(), "based");
            load(server.client(), "deleted");
            server.check("BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
            server.awaitInfo("aof_rewrite_scheduled", 0);
            server.check("FUNCTION DELETE deleted");
            load(server.client(), "logged");
            server.client()
                    .call(
                            "FUNCTION",
                            "RESTORE",
                            server.client().call("FUNCTION", "DUMP").text(),
                            "FLUSH");
        }
        try (TestServer server = start()) {
            assertHas(server.client(), "based", "logged");
            server.check("DEBUG LOADAOF");
            assertHas(server.client(), "based", "logged");
        }
        try (ServerProcess redis = ServerProcess.redis(folder, "--appendonly", "yes");
                Client client = redis.connect()) {
            assertHas(client, "based", "logged");
        }
    }

    @Test
    void snapshotsAndDumpsGoBothWays() throws IOException {
        String payload;
        try (TestServer server = start("--appendonly", "no")) {
            load(server.client(), "dumped");
            payload = server.client().call("FUNCTION", "DUMP").text();
            server.check("FUNCTION FLUSH\nSET k v");
            load(server.client(), "saved");
            server.check("SAVE");
        }
        assertThat(Files.readString(folder.resolve("dump.rdb"), ISO_8859_1)).startsWith("REDIS0010");
        try (ServerProcess redis = ServerProcess.redis(folder);
                Client client = redis.connect()) {
            client.call("FUNCTION", "RESTORE", payload);
            assertHas(client, "dumped", "saved");
            payload = client.call("FUNCTION", "DUMP").text();
            client.run("SAVE");
        }
        try (TestServer server = start("--appendonly", "no")) {
            assertHas(server.client(), "dumped", "saved");
            server.check("FUNCTION FLUSH");
            server.client().call("FUNCTION", "RESTORE", payload);
            assertHas(server.client(), "dumped", "saved");
        }
    }

    @Test
    void aScriptIsLoggedAsItsWritesEvenIfItFails() {
        try (TestServer server = start()) {
            server.client()
                    .call(
                            "EVAL",
                            "redis.call('set', 'a', math.random()) redis.call('copy', 'a', 'a', 'db', 1)"
                                    + " redis.set_repl(redis.REPL_NONE) redis.call('set', 'unlogged', 1)"
                                    + " redis.set_repl(redis.REPL_ALL) redis.call('select', 1) redis.call('incr', 'n')"
                                    + " error('late')",
                            0);
            server.check("DEL unlogged -> :1");
            String digest = server.run("DEBUG DIGEST");
            server.client().call("EVAL", "redis.set_repl(redis.REPL_NONE) redis.call('set', 'unlogged', 1)", 0);
            server.check("DEBUG LOADAOF\nDBSIZE -> :1\nDEBUG DIGEST -> " + digest);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void stoppingInTheMiddleOfAScriptKeepsAllBeforeItAndNothingOfIt(boolean byCommand) {
        try (TestServer server = start("--busy-reply-threshold", "5", "--save", "900 1")) {
            server.connect()
                    .send("SET", "before", 1)
                    .send("EVAL", "for i = 1, 1000 do redis.call('set', i, i) end while true do end", 0)
                    .flush();
            RunawayScriptsTest.awaitBusy(server.client());
            if (byCommand) {
                server.client().send("SHUTDOWN", "NOSAVE").flush();
                server.awaitStop();
            }
        }
        assertThat(folder.resolve("dump.rdb")).doesNotExist();
        try (TestServer server = start("--aof-load-truncated", "no")) {
            assertThat(server.client().call("KEYS", "*").texts()).containsExactly("before");
        }
    }

    @Test
    void anOldLogMayHoldScripts() throws IOException {
        String script = "return redis.call('incrby', KEYS[1], math.random(1000))";
        Files.writeString(
                folder.resolve("appendonly.aof"),
                Client.encode("EVAL", script, 1, "a")
                        + Client.encode("EVAL", script, 1, "a")
                        + Client.encode("SCRIPT", "LOAD", "return redis.call('set', 'b', 1)")
                        + Client.encode("EVALSHA", new Sha1().hex(Slice.of("return redis.call('set', 'b', 1)")), 0));
        try (TestServer server = start()) {
            assertThat(server.client().call("MGET", "a", "b").texts()).containsExactly("342", "1");
        }
    }

    @Test
    void aLogThatNamesAnUnknownScriptIsNotLoadedInPart() throws IOException {
        Files.writeString(folder.resolve("appendonly.aof"), Client.encode("EVALSHA", "0".repeat(40), 0));
        assertThatThrownBy(this::start).hasMessageContaining("NOSCRIPT");
    }

    private TestServer start(String... more) {
        List<String> options = new ArrayList<>(List.of("--dir", folder.toString(), "--appendonly", "yes"));
        options.addAll(List.of(more));
        return new TestServer(options.toArray(String[]::new));
    }

    private static void load(Client client, String name) {
        String code = "#!lua name=%s\nredis.register_function('%<s', function() return '%<s' end)".formatted(name);
        assertThat(client.call("FUNCTION", "LOAD", code).text()).isEqualTo(name);
    }

    private static void assertHas(Client client, String... names) {
        assertThat(client.call("FUNCTION", "LIST").items()).hasSameSizeAs(names);
        for (String name : names) {
            assertThat(client.call("FCALL", name, 0).text()).isEqualTo(name);
        }
    }
}
