package dev.kermes.server.replication;

import static dev.kermes.server.replication.FakePrimary.ID;
import static dev.kermes.server.replication.FakePrimary.encode;
import static dev.kermes.server.replication.FakePrimary.snapshot;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The link to the primary, against one that misbehaves on cue. */
class PrimaryLinkTest {
    private final FakePrimary primary = new FakePrimary();

    @TempDir
    Path folder;

    PrimaryLinkTest() throws IOException {}

    @AfterEach
    void closePrimary() throws IOException {
        primary.close();
    }

    @Test
    void introducesItself() throws IOException {
        try (TestServer replica = start("--masteruser bob --masterauth secret --replica-announce-ip db1")) {
            replica.check(primary.replicaof());
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
            assertThat(primary.heard)
                    .containsExactly(
                            "PING",
                            "AUTH bob secret",
                            "REPLCONF listening-port " + replica.port(),
                            "REPLCONF ip-address db1",
                            "REPLCONF capa eof capa psync2 capa rdb-dialects",
                            "REPLCONF version 9.0.0");
            assertThat(replica.log()).contains(":S ").doesNotContain("secret");
        }
    }

    @Test
    void saysInTheSystemsWordsWhyItCannotConnect() throws IOException {
        try (TestServer replica = start("--repl-timeout 60")) {
            String replicaof = primary.replicaof();
            primary.close();
            replica.check(replicaof);
            Await.until(
                    "a try has failed", () -> replica.run("INFO replication").contains("master_link_error"));
            assertThat(replica.client().info("master_link_error")).isEqualTo("Connection refused");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"disabled", "swapdb"})
    void servesTheOldDataUntilAMarkedCopyIsWhole(String diskless) throws IOException {
        String copy = snapshot(folder, "SET new 1\nSETRANGE large 0 " + digits());
        String mark = "m".repeat(40);
        try (TestServer replica = start("--repl-diskless-load " + diskless)) {
            replica.check("SET old 1\n" + primary.replicaof());
            primary.accept();
            primary.write("+FULLRESYNC " + ID + " 7\r\n$EOF:" + mark + "\r\n" + copy + mark.substring(1));
            replica.awaitInfo("master_sync_in_progress", 1);
            replica.awaitInfo("master_sync_read_bytes", copy.length() - 1);
            replica.check("EXISTS old -> :1\nEXISTS new -> :0");
            primary.write("m");
            assertThat(primary.read()).isEqualTo("REPLCONF ACK 7");
            replica.check("EXISTS old -> :0\nEXISTS new -> :1");
            assertThat(replica.client().call("GET", "large").text()).isEqualTo(digits());
        }
    }

    @Test
    void keepsTheOldDataAndItsOffsetWhenACopyIsDamaged() throws IOException {
        try (TestServer replica = start("")) {
            primary.sync(replica, snapshot(folder, "SET old 1"));
            primary.accept();
            primary.sendCopy(snapshot(folder, "SET new good").replace("good", "evil"));
            awaitLog(replica, "its copy cannot be loaded");
            replica.check("EXISTS old -> :1\nEXISTS new -> :0\n" + primary.replicaof());
            assertThat(primary.accept()).isEqualTo("PSYNC " + ID + " 101");
        }
    }

    @Test
    void dropsTheOldDataFirstOnlyForASoundCopyThatDoesNotFitBesideIt() throws IOException {
        String copy = snapshot(folder, megabytes("new") + "\nSET last good");
        try (TestServer replica = new TestServer(TestServer.config("--dir", folder.toString()), 64 << 20)) {
            replica.check(megabytes("old") + "\n" + primary.replicaof());
            primary.accept();
            primary.sendCopy(copy.replace("good", "evil"));
            awaitLog(replica, "its copy cannot be loaded");
            replica.check("EXISTS old1 -> :1\nEXISTS new1 -> :0");
            primary.sync(replica, copy);
            replica.check("EXISTS old1 -> :0\nEXISTS new1 last -> :2");
            assertThat(replica.log()).contains("do not fit in memory together");
        }
    }

    @Test
    void aCutNeverSplitsATransaction() throws IOException {
        try (TestServer replica = start("")) {
            primary.sync(replica, snapshot(folder, "PING"));
            String whole = encode("SELECT 3\nINCR a");
            String part = encode("MULTI\nINCR a\nSELECT 4\nINCR b");
            primary.write(whole + part);
            replica.awaitInfo("slave_read_repl_offset", 100 + whole.length() + part.length());
            replica.check("SELECT 3\nGET a -> \"1\"");
            assertThat(primary.accept()).isEqualTo("PSYNC " + ID + " " + (101 + whole.length()));
            primary.write("+CONTINUE " + "b".repeat(40) + "\r\n");
            for (char each : (part + encode("EXEC")).toCharArray()) {
                primary.write(String.valueOf(each));
            }
            replica.awaitInfo("slave_repl_offset", 100 + (whole + part + encode("EXEC")).length());
            replica.check("GET a -> \"2\"\nSELECT 4\nGET b -> \"1\"");
            assertThat(replica.client().info("master_replid2")).isEqualTo(ID);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "GRAPH.QUERY k $ 1",
                "LPUSH text a",
                "SELECT 99",
                "SET k",
                "CONFIG SET timeout 1",
                "MULTI\nSET after 1\nGRAPH.QUERY k $ 1\nEXEC"
            })
    void stopsAtWhatItCannotApply(String commands) throws IOException {
        try (TestServer replica = start("")) {
            primary.sync(replica, snapshot(folder, "SET text a"));
            primary.write(encode(commands + "\nSET after 1"));
            replica.awaitInfo("master_link_status", "down");
            assertThat(replica.log()).contains("== CRITICAL ==", "A full sync is tried in 10 seconds");
            assertThat(replica.client().info("master_link_error")).contains("from the primary failed");
            replica.check("EXISTS after -> :0\n" + primary.replicaof());
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"RELOAD NOSAVE", "LOADAOF"})
    void olderDataFromAFileNeedsAFullSync(String load) throws IOException {
        try (TestServer replica = start("--appendonly yes")) {
            replica.check("SET old 1\nCONFIG SET appendonly no");
            primary.sync(replica, snapshot(folder, "SET new 1"));
            replica.check("DEBUG RELOAD");
            primary.stream(replica, "SET newer 1");
            replica.check("DEBUG " + load + "\nEXISTS newer -> :0");
            assertThat(replica.client().info("master_link_status")).isEqualTo("down");
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
        }
    }

    @Test
    void aChangeOfUsersLeavesTheLinkAlone() throws IOException {
        try (TestServer replica = start("")) {
            primary.sync(replica, snapshot(folder, "PING"));
            replica.check("ACL SETUSER default -set");
            assertThat(replica.client().info("master_link_status")).isEqualTo("up");
            primary.stream(replica, "SET k v");
            replica.check("EXISTS k -> :1");
        }
    }

    @Test
    void givesUpOnASilentPrimary() throws IOException {
        try (TestServer replica = start("--repl-timeout 1")) {
            primary.sync(replica, snapshot(folder, "PING"));
            awaitLog(replica, "MASTER timeout");
            assertThat(primary.accept()).isEqualTo("PSYNC " + ID + " 101");
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"--appendonly yes", "--save 1000 1"})
    void goesOnAfterACleanRestart(String files) throws IOException {
        String stream = "SELECT 2\nSET brief 1 PXAT 5";
        try (TestServer replica = start(files)) {
            replica.check("SET old 1");
            primary.sync(replica, snapshot(folder, "SET new 1"));
            primary.stream(replica, stream);
        }
        try (TestServer replica =
                start(files + " --replicaof " + primary.replicaof().substring(10))) {
            assertThat(primary.accept())
                    .isEqualTo("PSYNC " + ID + " " + (101 + encode(stream).length()));
            primary.write("+CONTINUE\r\n");
            primary.stream(replica, "PERSIST brief");
            replica.check("EXISTS old -> :0\nEXISTS new -> :1\nSELECT 2\nEXISTS brief -> :1");
        }
    }

    @Test
    void forgetsItsOffsetIfTheAofHasChangedSince() throws IOException {
        try (TestServer replica = start("--appendonly yes")) {
            primary.sync(replica, snapshot(folder, "SET new 1"));
        }
        try (var parts = Files.newDirectoryStream(folder.resolve("appendonlydir"), "*.incr.aof")) {
            Files.writeString(parts.iterator().next(), encode("DEL new"), StandardOpenOption.APPEND);
        }
        try (TestServer replica =
                start("--appendonly yes --replicaof " + primary.replicaof().substring(10))) {
            assertThat(primary.accept()).isEqualTo("PSYNC ? -1");
            replica.check("EXISTS new -> :0");
        }
    }

    private TestServer start(String options) {
        return new TestServer(("--dir " + folder + " " + options).strip().split(" ", -1));
    }

    private static void awaitLog(TestServer server, String text) {
        Await.until("the log says: " + text, () -> server.log().contains(text));
    }

    /** Longer than a block in memory, even when compressed. */
    private static String digits() {
        return IntStream.range(0, 100_000)
                .mapToObj(i -> Integer.toString(i * 7919 * i))
                .collect(Collectors.joining());
    }

    private static String megabytes(String prefix) {
        return IntStream.range(0, 36)
                .mapToObj(i -> "SETRANGE " + prefix + i + " 1000000 x")
                .collect(Collectors.joining("\n"));
    }
}
