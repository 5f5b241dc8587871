package dev.kermes.server.replication;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FullSyncsTest extends PrimaryFixture {
    @TempDir
    Path elsewhere;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void theCopyIsOfOneMomentAndTheStreamGoesOnFromIt(String diskless) throws IOException {
        server.check("CONFIG SET repl-diskless-sync " + diskless + " rdb-key-save-delay 1000000\nDEBUG POPULATE 5000");
        String digest = server.run("DEBUG DIGEST");
        Tap tap = tap("capa", "eof");
        tap.psync("?", -2);
        server.check("FLUSHALL\nSET after 1\nCONFIG SET rdb-key-save-delay 0");
        byte[] copy = tap.copy();
        tap.ack();
        assertThat(tap.commands(3)).containsExactly("SELECT 0", "FLUSHALL", "SET after 1");
        assertThat(new String(copy, ISO_8859_1)).contains("repl-id", tap.id, "repl-offset", "repl-stream-db");
        assertThat(ask(copy, "DEBUG DIGEST")).isEqualTo(digest);
        assertThat(Files.exists(folder.resolve("dump.rdb"))).isEqualTo(diskless.equals("no"));
    }

    @Test
    void aServerThatKeepsNoFilesCanRemoveThatOfACopy() throws IOException {
        server.check("CONFIG SET rdb-del-sync-files yes\nSET k v");
        Tap tap = tap();
        tap.psync("?", -2);
        assertThat(ask(tap.copy(), "GET k")).isEqualTo("\"v\"");
        assertThat(folder.resolve("dump.rdb")).doesNotExist();
    }

    @Test
    void replicasThatComeWithinTheDelayShareACopy() throws IOException {
        server.check("CONFIG SET repl-diskless-sync-delay 100 repl-diskless-sync-max-replicas 2\nSET k v");
        Tap first = tap("capa", "eof");
        first.send("PSYNC", "?", -1);
        server.awaitInfo("connected_slaves", 1);
        assertThat(info("slave0")).contains("state=wait_bgsave");
        Tap second = tap("capa", "eof");
        second.psync("?", -2);
        first.answer();
        assertThat(first.copy()).isEqualTo(second.copy());
        assertThat(server.log()).containsOnlyOnce("Starting BGSAVE for SYNC");
    }

    @Test
    void aReplicaWaitsForARunningSaveAndTheNextJoinsItsOwn() throws IOException {
        server.check("DEBUG POPULATE 5000\nCONFIG SET rdb-key-save-delay 1000000\nBGSAVE");
        Tap first = tap();
        first.send("PSYNC", "?", -1);
        server.awaitInfo("connected_slaves", 1);
        server.check("SET late 1\nCONFIG SET rdb-key-save-delay 0");
        first.answer();
        assertThat(ask(first.copy(), "EXISTS late")).isEqualTo(":1");

        server.check("CONFIG SET rdb-key-save-delay 1000000");
        tap().psync("?", -2);
        server.check("SET between 1");
        Tap joining = tap();
        joining.psync("?", -2);
        server.check("CONFIG SET rdb-key-save-delay 0");
        assertThat(ask(joining.copy(), "EXISTS between")).isEqualTo(":0");
        assertThat(joining.commands(2)).containsExactly("SELECT 0", "SET between 1");
    }

    @Test
    void aStalledReplicaHoldsUpNeitherTheSnapshotNorAnother() throws IOException {
        server.check("CONFIG SET rdbcompression no repl-diskless-sync-delay 100 repl-diskless-sync-max-replicas 2");
        writeMegabytes(32);
        Tap stalled = tap("capa", "eof");
        stalled.send("PSYNC", "?", -1);
        byte[] copy = tapAndCopy();
        Await.until("the snapshot is over", () -> !server.run("BGSAVE").startsWith("-"));
        stalled.answer();
        assertThat(Arrays.equals(stalled.copy(), copy)).isTrue();
        assertThat(ask(copy, "DEBUG DIGEST")).isEqualTo(server.run("DEBUG DIGEST"));
    }

    @Test
    void aCopyThatNobodyWantsEnds() throws IOException {
        server.check("DEBUG POPULATE 5000\nCONFIG SET rdb-key-save-delay 1000000");
        Tap tap = tap("capa", "eof");
        tap.psync("?", -2);
        tap.close();
        Await.until("the snapshot is over", () -> !server.run("BGSAVE").startsWith("-"));
    }

    @Test
    void aFailedSaveDropsThoseWhoWaitForIt() throws IOException {
        Files.createDirectories(folder.resolve("dump.rdb/in-the-way"));
        Tap tap = tap();
        tap.psync("?", -2);
        assertThat(tap.rest()).isBlank();
        assertThat(server.log()).contains("its copy failed");
    }

    @Test
    void aBackupGetsWhatItAsksForAndNoStream() throws IOException {
        server.check("CONFIG SET repl-diskless-sync-delay 100\nSET k v");
        server.client()
                .call("FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('f', function() return 7 end)");
        for (Object[] options : new Object[][] {{"capa", "eof"}, {"rdb-filter-only", "functions"}}) {
            Tap tap = tap("capa", "eof", "rdb-only", 1, options[0], options[1]);
            tap.send("SYNC");
            byte[] copy = tap.copy();
            assertThat(tap.rest()).isEmpty();
            assertThat(ask(copy, "FCALL f 0") + ask(copy, "DBSIZE"))
                    .isEqualTo(options[0].equals("capa") ? ":7:1" : ":7:0");
        }
        assertThat(info("repl_backlog_active")).isEqualTo("0");
    }

    @Test
    void aBackupOutlivesTheComingOfTheFirstReplica() throws IOException {
        server.check("DEBUG POPULATE 5000\nCONFIG SET rdb-key-save-delay 1000000");
        Tap backup = tap("capa", "eof", "rdb-only", 1);
        backup.psync("?", -2);
        tap("capa", "eof").send("PSYNC", "?", -1);
        server.awaitInfo("sync_full", 2);
        server.check("CONFIG SET rdb-key-save-delay 0");
        assertThat(ask(backup.copy(), "DBSIZE")).isEqualTo(":5000");
    }

    @Test
    void aSavedCopyIsTheFileThatWasWrittenForIt() throws IOException {
        server.close();
        server = new TestServer("--dir", folder.toString(), "--enable-protected-configs", "yes");
        server.check("SAVE\nCONFIG SET dbfilename other.rdb rdb-key-save-delay 1000000\nDEBUG POPULATE 5000");
        Tap tap = tap();
        tap.psync("?", -2);
        server.check("CONFIG SET dbfilename dump.rdb rdb-key-save-delay 0");
        assertThat(ask(tap.copy(), "DBSIZE")).isEqualTo(":5000");
    }

    private byte[] tapAndCopy() throws IOException {
        Tap tap = tap("capa", "eof");
        tap.psync("?", -2);
        return tap.copy();
    }

    private String ask(byte[] copy, String command) throws IOException {
        Files.write(elsewhere.resolve("dump.rdb"), copy);
        try (TestServer loaded = new TestServer("--dir", elsewhere.toString())) {
            return loaded.run(command);
        }
    }
}
