package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.DiskModel.Image;
import dev.kermes.server.persistence.FaultyDisk.Operation;
import dev.kermes.testkit.Await;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** What a save or a rewrite keeps after a flush. Each test restores it with the commands in the log. */
class FlushBackupTest {
    private static final long DAY_MS = 86_400_000;
    private static final String DATA = "DEBUG POPULATE 300 a\nSELECT 1\nDEBUG POPULATE 900 b\nSELECT 0";

    enum Kept {
        RDB("dump.rdb"),
        AOF("appendonlydir");

        final String stem;

        Kept(String original) {
            stem = original + ".before-flush-";
        }

        void write(TestServer server) {
            server.check(this == RDB ? "SAVE" : "BGREWRITEAOF");
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
    }

    @TempDir
    Path scratch;

    private Path folder;
    private String log = "";
    private String digest = "";

    @BeforeEach
    void makeFolder() throws IOException {
        folder = Files.createDirectory(scratch.resolve("Ann's data"));
    }

    @Test
    void aSaveRuleKeepsTheSnapshotThatItReplaces() throws Exception {
        try (TestServer server = serve("--save", "60 1")) {
            fill(server, Kept.RDB);
            Object inode = Files.getAttribute(folder.resolve("dump.rdb"), "fileKey");
            server.advanceMs(60_000);
            server.check("FLUSHALL");
            server.awaitInfo("rdb_saves", 2);
            assertThat(Files.getAttribute(backups(Kept.RDB).get(0), "fileKey")).isEqualTo(inode);
            log = server.log();
        }
        assertRestores(Kept.RDB);
    }

    @Test
    void soDoesTheSaveAtShutdownAndWithNoHardLinks() throws Exception {
        FaultyDisk disk = new FaultyDisk(folder);
        disk.watch((operation, path) -> {
            if (operation == Operation.LINK) {
                throw new FileSystemException(path.toString(), null, "Operation not permitted");
            }
        });
        TestServer server = disk.serve("--appendonly", "no", "--save", "60 1");
        try (server) {
            fill(server, Kept.RDB);
            server.check("FLUSHALL");
        }
        log = server.log();
        assertRestores(Kept.RDB);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "RDB | false | FLUSHDB ASYNC",
                "RDB | true  | FLUSHALL",
                "AOF | false | FLUSHDB; SET later 1",
                "AOF | true  | FLUSHALL; SET later 1",
                "AOF | false | MULTI; SET early 1; FLUSHALL; SET later 1; EXEC",
                "AOF | true  | MULTI; SET early 1; SELECT 1; FLUSHDB; EXEC",
                "AOF | false | EVAL redis.call(ARGV[1]) 0 FLUSHALL",
                "AOF | true  | FLUSHALL; SET a 1; SET b 2; FLUSHALL",
                "AOF | false | FLUSHDB; SELECT 1; FLUSHDB"
            })
    void anyFlushCanBeUndoneEvenAfterARestart(Kept kept, boolean restarts, String flush) throws Exception {
        try (TestServer server = serve()) {
            server.check("SET meant 1\nFLUSHALL");
            fill(server, kept);
            if (kept == Kept.AOF) {
                server.check("MULTI\nSET logged 1\nEXEC\nRPUSH last x");
                digest = server.run("DEBUG DIGEST");
            }
            server.check(flush.replace("; ", "\n"));
            // The AOF then holds no trace of the flush, and the snapshot is still to be replaced.
            (restarts && kept == Kept.AOF ? Kept.RDB : Kept.AOF).write(server);
            if (!restarts) {
                kept.write(server);
            }
            log = server.log();
        }
        if (restarts) {
            try (TestServer server = serve()) {
                kept.write(server);
                log = server.log();
            }
        }
        assertRestores(kept);
    }

    @ParameterizedTest
    @EnumSource
    void laterFlushesOfLittleOrOfOtherDatabasesLeaveTheBackup(Kept kept) throws Exception {
        try (TestServer server = serve()) {
            fill(server, kept);
            for (String step : List.of("FLUSHDB", "SET x 1", "FLUSHDB", "SELECT 1\nFLUSHDB", "FLUSHALL")) {
                server.check(step);
                kept.write(server);
            }
            log = server.log();
        }
        try (TestServer server = serve()) {
            server.check("MSET x 1 y 2");
            kept.write(server);
            if (kept == Kept.RDB) {
                server.check("DEBUG POPULATE 5000 unsaved");
            }
            server.check("FLUSHALL");
            kept.write(server);
        }
        assertRestores(kept);
    }

    @ParameterizedTest
    @EnumSource
    void oneLargeValueOutweighsAFewKeysAndGivesWayToMoreData(Kept kept) throws Exception {
        try (TestServer server = serve("--rdbcompression", "no")) {
            server.check("SETRANGE large 3000 x");
            kept.write(server);
            server.check("FLUSHALL\nMSET a 1 b 2 c 3");
            kept.write(server);
            List<Path> first = backups(kept);
            server.check("FLUSHALL");
            kept.write(server);
            assertThat(backups(kept)).hasSize(1).isEqualTo(first);

            fill(server, kept);
            server.check("FLUSHALL");
            kept.write(server);
            log = server.log();
        }
        assertRestores(kept);
    }

    @ParameterizedTest
    @EnumSource
    void aFlushWhileTheFileIsWrittenIsKeptByTheNextWrite(Kept kept) throws Exception {
        try (TestServer server = serve()) {
            server.check(DATA + "\nCONFIG SET rdb-key-save-delay 10000000");
            digest = server.run("DEBUG DIGEST");
            server.check((kept == Kept.RDB ? "BGSAVE" : "BGREWRITEAOF") + "\nFLUSHALL");
            server.check("CONFIG SET rdb-key-save-delay 0");
            server.awaitInfo(kept == Kept.RDB ? "rdb_saves" : "aof_rewrites", 1);
            kept.write(server);
            log = server.log();
        }
        assertRestores(kept);
    }

    @ParameterizedTest
    @CsvSource({"RDB, false", "AOF, false", "RDB, true", "AOF, true"})
    void aReplicaKeepsItsFilesWhenItsPrimaryLosesTheData(Kept kept, boolean comesBackEmpty) throws Exception {
        String[] quick = {"--repl-diskless-sync-delay", "0", "--shutdown-timeout", "0", "--dir", scratch.toString()};
        try (TestServer primary = new TestServer(quick);
                TestServer empty = new TestServer(quick);
                TestServer replica = serve("--save", "3600 1")) {
            primary.check(DATA);
            digest = primary.run("DEBUG DIGEST");
            replica.check("REPLICAOF 127.0.0.1 " + primary.port());
            replica.awaitInfo("rdb_saves", 1);
            if (comesBackEmpty) {
                empty.check("SET early 1");
                replica.check("REPLICAOF 127.0.0.1 " + empty.port());
                replica.awaitInfo("rdb_saves", 2);
            } else {
                primary.check("FLUSHALL");
                Await.until("the flush arrives", () -> replica.run("DBSIZE").equals(":0"));
                kept.write(replica);
            }
            log = replica.log();
        }
        assertRestores(kept);
    }

    @ParameterizedTest
    @EnumSource
    void aBackupLastsADayEvenAcrossARestartUnlessItIsRenamed(Kept kept) throws Exception {
        try (TestServer server = serve()) {
            fill(server, kept);
            server.check("FLUSHALL");
            kept.write(server);
        }
        Path renamed = Files.createFile(Path.of(backups(kept).get(0) + ".mine"));
        try (TestServer server = serve()) {
            server.advanceMs(DAY_MS - 1000);
            server.check("SET tick 1 PX 1");
            server.advanceMs(2);
            server.awaitInfo("expired_keys", 1);
            kept.write(server);
            assertThat(backups(kept)).hasSize(2);
            server.advanceMs(1000);
            Await.until("it is deleted", () -> backups(kept).equals(List.of(renamed)));
        }
    }

    @ParameterizedTest
    @EnumSource
    void zeroKeepsNoneAndNorDoesAWriteWithNoFlush(Kept kept) throws IOException {
        try (TestServer server = serve()) {
            server.check("FLUSHALL");
            fill(server, kept);
            kept.write(server);
            assertThat(backups(kept)).isEmpty();
            server.check("CONFIG SET flush-backup-seconds 0\nFLUSHALL");
            kept.write(server);
            assertThat(backups(kept)).isEmpty();
        }
    }

    @Test
    void aServerThatKeepsNothingWritesNothing() throws IOException {
        try (TestServer server = serve("--appendonly", "no")) {
            server.check(DATA + "\nFLUSHALL");
        }
        assertThat(folder).isEmptyDirectory();
    }

    /** Wherever the power fails, the next save or rewrite leaves the data in place, or in one backup. */
    @ParameterizedTest
    @EnumSource
    void aPowerCutLosesNoBackup(Kept kept) throws Exception {
        FaultyDisk disk = new FaultyDisk(folder);
        PowerCuts cuts = new PowerCuts(disk);
        try (TestServer server = disk.serve("--appendfsync", "always")) {
            server.check("SET meant 1");
            kept.write(server);
            server.check("FLUSHALL");
            fill(server, kept);
            Await.until("the older backup is alone", () -> backups(kept).size() == 1);
            cuts.watch();
            server.check("FLUSHALL");
            kept.write(server);
            log = server.log();
        }
        String commands = commands(kept).replaceFirst(".*? && ", "");
        for (Image image : cuts.images()) {
            folder = Files.createTempDirectory(scratch, "cut");
            image.writeTo(folder);
            try (TestServer server = serve()) {
                if (server.run("DEBUG DIGEST").equals(digest)) {
                    continue;
                }
                kept.write(server);
                Await.until(
                        "one backup is left of " + image, () -> backups(kept).size() == 1);
                log = server.log();
            }
            assertRestores(kept, log.contains("is kept in") ? commands(kept) : commands);
        }
    }

    private TestServer serve(String... options) throws IOException {
        return new FaultyDisk(folder).serve(options);
    }

    private void fill(TestServer server, Kept kept) {
        server.check(DATA);
        kept.write(server);
        digest = server.run("DEBUG DIGEST");
    }

    private List<Path> backups(Kept kept) {
        return Arrays.stream(Objects.requireNonNull(folder.toFile().list()))
                .filter(name -> name.startsWith(kept.stem))
                .map(folder::resolve)
                .toList();
    }

    /** The last that the log gives. */
    private String commands(Kept kept) {
        List<String> found = new ArrayList<>();
        Pattern.compile("is kept in .*" + kept.stem + ".*To restore it.*?: (cd .*)")
                .matcher(log)
                .results()
                .forEach(line -> found.add(line.group(1)));
        assertThat(found).as(log).isNotEmpty();
        return found.get(found.size() - 1);
    }

    private void assertRestores(Kept kept) throws Exception {
        for (Path file : Image.of(folder).files().keySet()) {
            assertThat(Files.getPosixFilePermissions(folder.resolve(file)))
                    .isEqualTo(PosixFilePermissions.fromString("rw-------"));
        }
        assertRestores(kept, commands(kept));
    }

    private void assertRestores(Kept kept, String commands) throws Exception {
        assertThat(backups(kept)).hasSize(1);
        Process shell = new ProcessBuilder("sh", "-c", commands)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .start();
        assertThat(shell.getInputStream()).isEmpty();
        assertThat(shell.waitFor()).as(commands).isZero();
        try (TestServer server = serve("--aof-load-truncated", "no")) {
            server.check("DEBUG DIGEST -> " + digest);
        }
    }
}
