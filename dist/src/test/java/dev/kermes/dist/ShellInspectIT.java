package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that look at a whole server. */
class ShellInspectIT extends ShellFixture {
    @Test
    void scansEveryKeyThatMatches() {
        redis.run("DEBUG POPULATE 2000");
        assertThat(sh("cli --scan").out().lines().distinct()).hasSize(2000);
        assertThat(sh("cli --scan --count 7 --pattern 'key:199?'").out().lines())
                .hasSize(10);
        assertThat(sh("cli --scan --no-raw --quoted-pattern '\"key\\x3a7\"'").out())
                .isEqualTo("\"key:7\"\n");
    }

    @Test
    void findsTheBiggestKeys() {
        redis.run("DEBUG POPULATE 998");
        redis.call("SET", "big\n", "x".repeat(5000));
        redis.run("RPUSH list a b c");
        assertThat(sh("cli --bigkeys").out())
                .contains(
                        "Sampled 1000 keys in the keyspace!",
                        "Biggest string found \"big\\n\" has 5000 bytes",
                        "1 lists with 3 items (00.10% of keys, avg size 3.00)");
        assertThat(sh("cli --memkeys").out())
                .contains("Biggest   list found \"list\" has "
                        + redis.call("MEMORY", "USAGE", "list").text() + " bytes");
    }

    @Test
    void findsTheHottestKeys() {
        redis.run("SET cold 1");
        assertThat(sh("cli --hotkeys").err()).contains("LFU");
        redis.run("FLUSHALL");
        redis.run("CONFIG SET maxmemory-policy allkeys-lfu lfu-log-factor 0");
        redis.run("DEBUG POPULATE 100");
        redis.run("MGET" + " key:42".repeat(50));
        assertThat(sh("cli --hotkeys").out().lines().filter(line -> line.startsWith("hot key found")))
                .hasSize(16)
                .first()
                .asString()
                .endsWith("keyname: \"key:42\"");
    }

    @Test
    void reportsInJsonAndCsv() {
        redis.call("SET", "a\"b,\n\377", "xyz");
        assertThat(sh("cli -c --scan --csv")).isEqualTo(new Outcome(0, "\"a\"\"b,\n\\xff\"\n", ""));
        assertThat(sh("cli --scan --quoted-json").out()).isEqualTo("\"a\\\\\\\"b,\\\\n\\\\xff\"\n");
        assertThat(sh("cli --bigkeys --json").out())
                .hasLineCount(1)
                .startsWith(
                        "{\"sampled\":1,\"complete\":true,\"findings\":[{\"type\":\"string\",\"keys\":1,"
                                + "\"total_size\":3,\"unit\":\"bytes\",\"biggest_key\":\"a\\\"b,\\n\\\\xff\",\"biggest_size\":3},");
        assertThat(sh("cli --stat --csv -i 0.01 | head -3").out())
                .matches(
                        "keys,memory,clients,blocked,requests,new_requests,connections,child\n(1(,\\d+){6},\"\"\n){2}");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--json --rdb a.rdb", "--csv --latency-dist", "--quoted-json --cluster fix 127.0.0.1:1"})
    void refusesAFormatThatAModeLacks(String arguments) {
        Outcome outcome = sh("cli " + arguments);
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("has no output for --");
    }

    @Test
    void statGoesOnAfterALostConnection() throws Exception {
        redis.run("DEBUG POPULATE 123");
        start("cli --stat -i 0.01");
        awaitOutput("\n123 ");
        cutOtherClients();
        awaitOutput("Error: ");
        redis.run("SELECT 1");
        redis.run("SET one more");
        awaitOutput("\n124 ");
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void savesASnapshotThatRedisLoads(String diskless) throws Exception {
        redis.run("CONFIG SET repl-diskless-sync " + diskless);
        redis.run("DEBUG POPULATE 20000");
        Path copy = Files.createDirectory(folder.resolve("copy"));
        assertThat(sh("cli --rdb copy/dump.rdb").status()).isZero();
        assertThat(read("copy/dump.rdb")).matches("(?s)REDIS.*\377.{8}");
        try (ServerProcess loaded = ServerProcess.redis(copy, "--enable-debug-command", "yes");
                Client client = loaded.connect()) {
            assertThat(client.run("DEBUG DIGEST")).isEqualTo(redis.run("DEBUG DIGEST"));
        }
    }

    @Test
    void followsTheReplicationStream() throws IOException {
        start("cli --replica");
        awaitOutput("SYNC done");
        redis.call("SET", "k", "a \"b\"\n");
        awaitOutput("\"SET\",\"k\",\"a \\\"b\\\"\\n\"\n");
    }

    @Test
    void aFailedSnapshotLeavesTheOldFile() {
        redis.run("ACL SETUSER default -sync");
        Outcome outcome = sh("mkdir out; echo old > out/a.rdb; cli --rdb out/a.rdb; echo $?; cat out/*");
        assertThat(outcome.out()).isEqualTo("1\nold\n");
        assertThat(outcome.err()).contains("SYNC failed: NOPERM");
    }
}
