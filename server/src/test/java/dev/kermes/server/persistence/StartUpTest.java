package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.kermes.server.TestServer;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.persistence.DiskModel.Image;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What a server with the default settings makes of the files that it finds. */
class StartUpTest {
    @TempDir
    Path folder;

    private Path manifest;
    private Path base;
    private Path increment;
    private Path rdb;

    /** The base holds "first", and the increment "second" and "third". */
    @BeforeEach
    void writeFiles() {
        manifest = folder.resolve("appendonlydir/appendonly.aof.manifest");
        base = manifest.resolveSibling("appendonly.aof.1.base.rdb");
        increment = manifest.resolveSibling("appendonly.aof.2.incr.aof");
        rdb = folder.resolve("dump.rdb");
        try (TestServer server = start()) {
            server.check("SET first alpha\nBGREWRITEAOF");
            server.awaitInfo("aof_rewrites", 1);
            server.check("SET second beta\nSET third gamma");
        }
    }

    static Stream<String> tails() {
        String set = Client.encode("SET", "lost", 1);
        return Stream.of(
                set.substring(0, set.length() - 3),
                "\0".repeat(5000),
                set.substring(0, 9) + "\0".repeat(100),
                Client.encode("MULTI") + set,
                "#CP:0:12");
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("tails")
    void aTornTailIsKeptInABackup(String tail) throws IOException {
        long sound = Files.size(increment);
        Files.writeString(increment, tail, APPEND);
        assertThat(refusal("--aof-load-truncated", "no")).contains(increment + ", offset", "kermes-check-aof --fix");

        Path backup = Path.of(increment + "." + sound + ".bak");
        try (TestServer server = start()) {
            server.check("DBSIZE -> :3\nSET fourth delta");
            assertThat(server.log()).contains(backup.toString());
        }
        assertThat(read(backup)).isEqualTo(tail);
        try (TestServer server = start("--aof-load-truncated", "no")) {
            server.check("DBSIZE -> :4");
        }
    }

    @Test
    void damageInTheMiddleIsRefused() throws IOException {
        int offset = read(increment).indexOf("*3");
        edit(increment, text -> text.replaceFirst("\\*3", "?3"));
        assertThat(refusal()).contains(increment + ", offset " + offset, "kermes-check-aof " + manifest);
    }

    @Test
    void aChangedValueFailsItsCheckpoint() throws IOException {
        edit(increment, text -> text.replace("beta", "bets"));
        assertThat(refusal()).contains(increment + ", offset ", "checksum", "kermes-check-aof " + manifest);
    }

    @Test
    void aBadChecksumInASnapshotIsRefused() throws IOException {
        edit(base, text -> text.replace("alpha", "alphb"));
        assertThat(refusal()).contains(base + ", offset ", "checksum", "kermes-check-aof " + manifest);
        edit(rdb, text -> text.replace("alpha", "alphb"));
        assertThat(refusal("--appendonly", "no")).contains(rdb + ", offset ", "checksum", "kermes-check-rdb " + rdb);
    }

    /** A base is durable before it is listed, so no crash cuts it, even if nothing has been logged since. */
    @ParameterizedTest
    @ValueSource(strings = {"", "\0\0\0\0\0\0\0\0\0\0\0\0", "REDIS0009", "*3\r\n$3\r\nSET\r\n$5\r\nfir"})
    void aCutBaseIsRefused(String content) throws IOException {
        Files.writeString(base, content);
        Files.writeString(increment, "");
        assertThat(refusal()).contains(base + ", offset ", "kermes-check-aof " + manifest);
    }

    @Test
    void aTornIncrementIsRefusedIfALaterOneHoldsData() throws IOException {
        Files.copy(increment, increment.resolveSibling("appendonly.aof.3.incr.aof"));
        Files.writeString(manifest, "file appendonly.aof.3.incr.aof seq 3 type i\n", APPEND);
        Files.writeString(increment, "*3\r\n", APPEND);
        assertThat(refusal()).contains(increment + ", offset ", "kermes-check-aof " + manifest);
    }

    @Test
    void aMissingPartIsRefused() throws IOException {
        Files.delete(base);
        assertThat(refusal()).contains(base + " is missing", "kermes-check-aof " + manifest);
    }

    @Test
    void aDamagedOrMissingManifestIsRefused() throws IOException {
        edit(manifest, text -> text.replace("seq", "sex"));
        assertThat(refusal()).contains(manifest + ", offset ", "kermes-check-aof " + manifest);
        Files.delete(manifest);
        assertThat(refusal()).contains(manifest + " is missing", "kermes-check-aof " + manifest.getParent());
        Files.writeString(folder.resolve("appendonly.aof"), Client.encode("SET", "stale", 1));
        assertThat(refusal()).contains(manifest + " is missing");
    }

    @Test
    void aLinkToASnapshotThatIsNotThereIsRefused() throws IOException {
        Files.delete(rdb);
        Files.createSymbolicLink(rdb, folder.resolve("unmounted/dump.rdb"));
        assertThat(refusal("--appendonly", "no")).contains(rdb.toString(), "No such file");
    }

    @Test
    void aLengthBeyondTheFileIsAFaultAndNoDemandForMemory() throws IOException {
        Files.writeString(rdb, "REDIS0009\0\1k\200\177\377\377\360short", ISO_8859_1);
        assertThat(refusal("--appendonly", "no")).contains(rdb + ", offset ", "kermes-check-rdb " + rdb);
    }

    @Test
    void aRefusalNamesTheDamagedKeyUnlessUserDataIsHidden() throws IOException {
        try (TestServer server = new TestServer("--dir", folder.toString())) {
            server.check("SET private value\nSAVE");
        }
        edit(folder.resolve("dump.rdb"), text -> text.substring(0, text.indexOf("value")));
        assertThat(refusal("--appendonly", "no")).contains("private");
        assertThat(refusal("--appendonly", "no", "--hide-user-data-from-log", "yes"))
                .contains("*redacted*", "kermes-check-rdb")
                .doesNotContain("key \"private");
    }

    @Test
    void dataThatTheServerCannotHoldIsRefusedByName() throws IOException {
        Files.writeString(increment, Client.encode("SELECT", 20), APPEND);
        assertThat(refusal()).contains("Raise the databases directive");
        Files.writeString(increment, Client.encode("GRAPH.QUERY", "k", "$", "1"), APPEND);
        assertThat(refusal("--databases", "32"))
                .startsWith("Unknown command 'GRAPH.QUERY' reading the append only file");
    }

    @ParameterizedTest
    @ValueSource(strings = {"Bad data", "ERR Bad data format in input.", "OOM", "NOSCRIPT x", "ERR internal error"})
    void wordsThatAnErrorQuotesDoNotStopTheStart(String words) throws IOException {
        String commands = Client.encode("XADD", "s", "1-1", "f", "v")
                + Client.encode("XGROUP", "CREATECONSUMER", "s", words, "c")
                + Client.encode("EVAL", "error(redis.error_reply(ARGV[1]))", 0, words)
                + Client.encode("SET", "fourth", "delta");
        Files.writeString(increment, commands, APPEND);
        try (TestServer server = start()) {
            server.check("DBSIZE -> :5");
            assertThat(server.log()).contains("XGROUP CREATECONSUMER had no effect", "EVAL had no effect");
        }
    }

    @Test
    void aCommandThatCannotBeRepeatedIsRefused() throws IOException {
        String sound = read(increment);
        Files.writeString(increment, sound + Client.encode("EVALSHA", "0".repeat(40), 0), ISO_8859_1);
        assertThat(refusal()).contains("EVALSHA failed: NOSCRIPT");
        String restore = Client.encode("RESTORE", "k", 0, DumpCommandsTest.sealed("\1\5"));
        Files.writeString(increment, sound + restore, ISO_8859_1);
        assertThat(refusal()).contains("RESTORE failed: ERR Bad data format");
    }

    @Test
    void theAofWinsOverASnapshotThatWasSavedWithIt() throws IOException {
        try (TestServer server = start("--save", "")) {
            server.check("SET fourth delta");
        }
        makeNewer(rdb);
        try (TestServer server = start()) {
            server.check("DBSIZE -> :4");
        }
    }

    @Test
    void aNewerSnapshotThatWasSavedWithoutTheAofNeedsADecision() throws IOException {
        try (TestServer server = start("--appendonly", "no")) {
            server.check("SET fourth delta");
        }
        makeNewer(rdb);
        assertThat(refusal()).contains(rdb + " is newer than the AOF " + manifest, "--appendonly yes");
        try (TestServer server = start("--appendonly", "yes", "--save", "")) {
            server.check("DBSIZE -> :3");
        }
        Files.move(manifest.getParent(), folder.resolve("moved"));
        try (TestServer server = start()) {
            server.check("DBSIZE -> :4");
        }
    }

    @Test
    void removingAFlushallInAnEditorBringsTheDataBack() throws IOException {
        try (TestServer server = start()) {
            server.check("FLUSHALL");
        }
        edit(increment, text -> text.replace(Client.encode("FLUSHALL"), ""));
        try (TestServer server = start()) {
            server.check("MGET first third -> [\"alpha\", \"gamma\"]");
            assertThat(server.log()).contains("was edited");
        }
    }

    @Test
    void aKeyThatWasKeptAliveLaterDoesNotExpireDuringTheLoad() throws IOException {
        Files.writeString(
                increment, Client.encode("PEXPIREAT", "first", 1) + Client.encode("PERSIST", "first"), APPEND);
        Files.writeString(increment, Client.encode("PEXPIREAT", "second", 1), APPEND);
        try (TestServer server = start()) {
            server.check("MGET first second -> [\"alpha\", nil]");
        }
    }

    @Test
    void aSecondServerIsKeptOffTheFiles() throws IOException {
        try (TestServer first = start()) {
            assertThat(refusal("--save", "")).contains("appendonlydir: In use by a running Kermes");
            assertThat(refusal("--appendonly", "no")).contains(rdb + ": In use by a running Kermes");
            try (TestServer second = start("--appendonly", "no", "--save", "")) {
                assertThat(second.run("SAVE")).contains("In use by a running Kermes");
                assertThat(second.run("CONFIG SET appendonly yes")).contains("In use by a running Kermes");
            }
            first.check("SAVE");
        }
    }

    @Test
    void onlyTheOwnerCanReadTheFiles() throws IOException {
        Files.writeString(increment, "*3", APPEND);
        start().close();
        assertThat(Image.of(folder).files().keySet())
                .hasSize(5)
                .allSatisfy(file -> assertThat(Files.getPosixFilePermissions(folder.resolve(file)))
                        .isEqualTo(PosixFilePermissions.fromString("rw-------")));
    }

    /** Returns the reason for not starting, having seen that no file has changed. */
    private String refusal(String... options) throws IOException {
        Image before = Image.of(folder);
        BadSetting refusal =
                catchThrowableOfType(BadSetting.class, () -> start(options).close());
        assertThat(refusal).as("the refusal to start").isNotNull();
        assertThat(Image.of(folder)).isEqualTo(before);
        return refusal.reason();
    }

    private TestServer start(String... options) {
        List<String> all = new ArrayList<>(List.of("--port", "0", "--bind", "127.0.0.1", "--dir", folder.toString()));
        all.addAll(List.of(options));
        return new TestServer(ConfigReader.read(all), 1L << 30);
    }

    private static void makeNewer(Path file) throws IOException {
        Files.setLastModifiedTime(
                file, FileTime.fromMillis(Files.getLastModifiedTime(file).toMillis() + 10_000));
    }

    private static String read(Path file) throws IOException {
        return Files.readString(file, ISO_8859_1);
    }

    private static void edit(Path file, UnaryOperator<String> change) throws IOException {
        Files.writeString(file, change.apply(read(file)), ISO_8859_1);
    }
}
