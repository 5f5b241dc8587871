package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.rdb.module.ModuleData;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.NewerSamples;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.NewerServer;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The data of modules that Kermes lacks. Redis 8.8 wrote {@code modules.rdb}, with a vector set, a value of a test module,
 * aux data of that module on both sides of the keys, and metadata on the hash {@code tagged}.
 */
class ModuleDataTest {
    private static final String METADATA = "document-7";

    private final Path folder;

    ModuleDataTest(@TempDir Path folder) throws IOException {
        this.folder = folder;
        NewerSamples.copy(NewerServer.REDIS_8, "modules.rdb", folder.resolve("dump.rdb"));
    }

    @Test
    void theCommandsOnAnyKeyWork() {
        try (TestServer server = start("no", "yes")) {
            assertThat(server.log()).contains("type test__rdb.", "type META-KMT1.");
            String payload = dump(server, "custom");
            assertThat(NewerSamples.file(NewerServer.REDIS_8, "modules.rdb"))
                    .contains(payload.substring(1, payload.length() - 10));
            server.check("""
                    TYPE vectors -> +vectorset
                    TYPE custom -> +test__rdb
                    SCAN 0 TYPE test__rdb COUNT 100 -> ["0", ["custom"]]
                    PEXPIRETIME vectors -> :4102444800000
                    COPY custom copy -> :1
                    RENAME copy renamed
                    MOVE renamed 1 -> :1
                    PEXPIRE custom 5 -> :1
                    DEL vectors -> :1""");
            server.check("GET custom -> " + TestServer.WRONG_TYPE);
            server.advanceMs(6);
            server.check("EXISTS custom vectors -> :0\nSELECT 1");
            assertThat(dump(server, "renamed")).isEqualTo(payload);
        }
    }

    @Test
    void auxDataIsSavedOnItsSideOfTheKeysAndOutlastsAFlush() {
        try (TestServer server = start("no", "yes")) {
            server.check("DEBUG RELOAD\nSAVE");
            checkSaved(folder);
            server.check("FLUSHALL\nSAVE");
            assertThat(folder.resolve("dump.rdb"))
                    .content(ISO_8859_1)
                    .startsWith("REDIS0009")
                    .contains("index-definition", "index-content")
                    .doesNotContain(METADATA);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void anAofKeepsAllOfIt(String preamble) throws IOException {
        start("yes", preamble).close();
        Files.delete(folder.resolve("dump.rdb"));
        try (TestServer server = start("yes", preamble)) {
            server.client().call("RESTORE", "again", 0, dump(server, "tagged"));
            server.client().call("RESTORE", "more", 0, dump(server, "custom"));
            server.check("DEL tagged custom\nDEBUG LOADAOF\nRENAME again tagged\nRENAME more custom\nSAVE");
            checkSaved(folder);
        }
    }

    @Test
    void metadataGoesWithItsValue() {
        try (TestServer server = start("no", "yes")) {
            server.check("HSET tagged g w\nRENAME tagged a\nCOPY a b\nCOPY a c\nCOPY a d DB 2\nSWAPDB 2 3");
            server.check("DEL b\nHSET b f v\nSET c x");
            assertThat(dump(server, "a")).contains(METADATA);
            assertThat(dump(server, "b") + dump(server, "c")).doesNotContain(METADATA);
            server.check("SELECT 3");
            assertThat(dump(server, "d")).contains(METADATA);
            server.check("DEL d\nSELECT 0\nDEL a\nSAVE");
            assertThat(folder.resolve("dump.rdb")).content(ISO_8859_1).startsWith("REDIS0009");
        }
    }

    @Test
    void aReplicaAndATargetOfMigrateGetAllOfIt(@TempDir Path other) {
        try (TestServer primary = start("no", "yes");
                TestServer replica = new TestServer("--dir", other.toString());
                TestServer target = new TestServer()) {
            primary.check("CONFIG SET repl-diskless-sync-delay 0");
            replica.check("REPLICAOF 127.0.0.1 " + primary.port());
            replica.awaitInfo("master_link_status", "up");
            Await.until(
                    "the full sync's own save is over",
                    () -> replica.run("SAVE").equals("+OK"));
            checkSaved(other);

            assertThat(primary.run("MIGRATE 127.0.0.1 " + target.port() + "  0 20000 COPY KEYS custom tagged"))
                    .isEqualTo("+OK");
            assertThat(dump(target, "custom")).isEqualTo(dump(primary, "custom"));
            assertThat(dump(target, "tagged")).contains(METADATA);

            target.check("CONFIG SET repl-diskless-sync-delay 0");
            replica.check("REPLICAOF 127.0.0.1 " + target.port());
            replica.awaitInfo("master_link_status", "up");
            Await.until(
                    "the full sync's own save is over",
                    () -> replica.run("SAVE").equals("+OK"));
            assertThat(other.resolve("dump.rdb")).content(ISO_8859_1).doesNotContain("index-");
        }
    }

    @ParameterizedTest
    @CsvSource({"0, aof", "65520, aof", "200000, aof", "4500000, rdb"})
    void aValueOfAnyLengthIsAccountedAndRewritten(int length, String base) throws IOException {
        Files.delete(folder.resolve("dump.rdb"));
        String payload = payload(length);
        try (TestServer server = start("yes", "no")) {
            server.check("SET other x");
            long before = used(server);
            assertThat(server.client().call("RESTORE", "k", 0, payload)).hasToString("+OK");
            assertThat(used(server) - before).isBetween((long) length, length + length / 4 + 100_000L);
            server.check("COPY k copy\nBGREWRITEAOF");
            server.awaitInfo("aof_rewrites", 1);
            assertThat(folder.resolve("appendonlydir")).isDirectoryContaining("glob:**.base." + base);
            server.check("DEBUG LOADAOF\nTYPE copy -> +graphdata");
            assertThat(dump(server, "copy").equals(payload)).isTrue();
            server.check("UNLINK k copy");
            Await.until("nothing is left", () -> used(server) == before);
        }
    }

    @Test
    void aValueThatDoesNotFitOrIsDamagedLeavesNothing() {
        try (TestServer server = new TestServer(TestServer.config(), 8 << 20)) {
            server.check("SET other x");
            long before = used(server);
            String payload = payload(3 << 20);
            List<String> replies = IntStream.range(0, 3)
                    .mapToObj(i ->
                            server.client().call("RESTORE", "k" + i, 0, payload).text())
                    .toList();
            assertThat(replies).contains("OK").anyMatch(reply -> reply.startsWith("OOM"));
            ByteQueue cut = new ByteQueue();
            cut.add(Slice.of(payload.substring(0, 100)));
            assertThat(server.client().call("RESTORE", "k", 0, Dump.finish(cut)))
                    .hasToString("-ERR Bad data format");
            server.check("DEL k0 k1 k2\nDBSIZE -> :1");
            Await.until("nothing is left", () -> used(server) == before);
        }
    }

    @Test
    void redisUsesAVectorSetThatKermesHasSaved() throws IOException {
        String payload;
        try (TestServer server = start("no", "yes")) {
            payload = dump(server, "vectors");
        }
        Files.delete(folder.resolve("dump.rdb"));
        try (TestServer server = start("no", "yes")) {
            server.client().call("RESTORE", "v", 0, payload);
            server.check("SAVE");
        }
        try (ServerProcess redis = NewerServer.REDIS_8.start(folder);
                Client client = redis.connect()) {
            assertThat(client.run("VSIM v VALUES 2 0 1")).isEqualTo("[\"north\", \"east\"]");
        }
    }

    private static void checkSaved(Path dir) {
        assertThat(dir.resolve("dump.rdb"))
                .content(ISO_8859_1)
                .startsWith("REDIS0013")
                .containsOnlyOnce("index-definition")
                .containsOnlyOnce("index-content")
                .containsSubsequence("index-definition", METADATA, "tagged", "index-content")
                .containsSubsequence("index-definition", "vectors", "north", "index-content");
    }

    private static String payload(int length) {
        byte[] text = new byte[length];
        new Random(length).nextBytes(text);
        ByteQueue value = new ByteQueue();
        RdbWriter writer = new RdbWriter(value);
        writer.encoding(RdbEncoding.MODULE);
        writer.count(ModuleData.id("graphdata", 3));
        writer.stringItem(length, 0, Slice.of(text));
        writer.endModuleValue();
        return Dump.finish(value).toString();
    }

    private static long used(TestServer server) {
        return Long.parseLong(server.client().info("used_memory_dataset"));
    }

    private static String dump(TestServer server, String key) {
        return server.client().call("DUMP", key).text();
    }

    private TestServer start(String appendonly, String preamble) {
        return new TestServer(
                "--dir", folder.toString(), "--appendonly", appendonly, "--aof-use-rdb-preamble", preamble);
    }
}
