package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.aof.Manifest;
import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.FaultyDisk.Operation;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A snapshot holds the data of the moment it began, whatever happens while it is written. */
class PointInTimeTest {
    private static final int ROUNDS = Integer.getInteger("kermes.snapshots", 4);

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    @ParameterizedTest
    @CsvSource({"BGSAVE, yes, 1", "BGREWRITEAOF, yes, 2", "BGREWRITEAOF, no, 3"})
    void underRandomWrites(String command, String preamble, long seed) throws IOException {
        try (TestServer server = new FaultyDisk(folder).serve("--aof-use-rdb-preamble", preamble)) {
            RandomWrites writes = new RandomWrites(server, seed);
            for (int round = 0; round < ROUNDS; round++) {
                server.check("FLUSHALL\nZADD odd 0.1 a 1e-300 b -inf c 2e23 d");
                writes.fill();
                String before = begin(server, command);
                for (int step = 0; step < 150; step++) {
                    writes.step(round % 2 == 1 && step > 60);
                }
                finish(server);
                assertThat(digestOf(command.equals("BGSAVE") ? folder.resolve("dump.rdb") : base()))
                        .as("round " + round)
                        .isEqualTo(before);
                assertAofHoldsTheData(server);
            }
        }
    }

    @Test
    void afterSnapshotsThatFailedOrWereCancelled() throws IOException {
        FaultyDisk disk = new FaultyDisk(folder);
        try (TestServer server = disk.serve()) {
            RandomWrites writes = new RandomWrites(server, 4);
            writes.fill();
            for (int round = 0; round < 3; round++) {
                if (round == 1) {
                    begin(server, "BGREWRITEAOF");
                    writes.step(false);
                    server.check("CONFIG SET appendonly no");
                    assertThat(server.client().info("aof_rewrites")).isEqualTo("0");
                } else {
                    disk.watch((operation, path) -> {
                        if (operation == Operation.WRITE && path.toString().contains("dump.rdb")) {
                            throw new IOException(FaultyDisk.FULL);
                        }
                    });
                    begin(server, "BGSAVE");
                    while (server.client().info("rdb_last_bgsave_status").equals("ok")) {
                        writes.step(false);
                    }
                    disk.mend();
                }
                String before = begin(server, "BGSAVE");
                writes.steps(50);
                finish(server);
                assertThat(digestOf(folder.resolve("dump.rdb"))).isEqualTo(before);
            }
        }
    }

    /** The disk takes nothing, so the walk stops with a collection open, or with large strings yet to write. */
    @ParameterizedTest
    @CsvSource({"20000, 1000", "0, 400000"})
    void aStuckDiskHoldsUpOnlyWritersToWhatIsLarge(int elements, int stringBytes) throws IOException {
        FaultyDisk disk = new FaultyDisk(folder);
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try (TestServer server = disk.serve("--appendonly", "no", "--rdbcompression", "no")) {
            Client writer = server.connect();
            server.check("SELECT 1\nDEBUG POPULATE 100 key " + stringBytes + "\nSELECT 2\nSET small old");
            for (int i = 0; i < elements; i += 2) {
                writer.call("RPUSH", "large", "a".repeat(200), "b".repeat(200));
            }
            disk.watch((operation, path) -> {
                if (operation == Operation.WRITE) {
                    released.join();
                }
            });
            String before;
            try {
                before = begin(server, "BGSAVE");
                server.check("CONFIG SET rdb-key-save-delay 0\nDEBUG SLEEP 0.01");
                writer.send("RPUSH", "large", "new").flush();
                for (int i = 0; i < 100; i++) {
                    server.check("SET small new\nSELECT 0\nLINDEX large 0\nSELECT 2");
                }
                server.check("SELECT 0");
                Await.until(
                        "the push has run, or waits",
                        () -> server.run("LLEN large").equals(":" + Math.max(elements, 1)));
            } finally {
                released.complete(true);
            }
            assertThat(writer.read()).hasToString(":" + (elements + 1));
            finish(server);
            assertThat(digestOf(folder.resolve("dump.rdb"))).isEqualTo(before);
        }
    }

    /** Starts a slowed snapshot, and returns the digest of its moment. */
    private static String begin(TestServer server, String command) {
        server.check("DEBUG SET-ACTIVE-EXPIRE 0\nCONFIG SET rdb-key-save-delay 100");
        String digest = server.run("DEBUG DIGEST");
        assertThat(server.run(command)).endsWith("started");
        if (command.equals("BGREWRITEAOF")) {
            // The log may have to be synced first.
            Await.until(
                    "the snapshot begins",
                    () -> count(server.log(), "rewriting started") > count(server.log(), "rewrite finished"));
        }
        server.check("DEBUG SET-ACTIVE-EXPIRE 1");
        return digest;
    }

    private static long count(String log, String text) {
        return log.lines().filter(line -> line.contains(text)).count();
    }

    private static void finish(TestServer server) {
        server.check("CONFIG SET rdb-key-save-delay 0");
        server.awaitInfo("rdb_bgsave_in_progress", 0);
        server.awaitInfo("aof_rewrite_in_progress", 0);
    }

    private static void assertAofHoldsTheData(TestServer server) {
        server.check("DEBUG SET-ACTIVE-EXPIRE 0");
        String digest = server.run("DEBUG DIGEST");
        server.check("DEBUG LOADAOF\nDEBUG DIGEST -> " + digest);
        assertThat(server.log()).doesNotContain("had no effect", "was edited");
    }

    private Path base() throws IOException {
        Path manifest = folder.resolve("appendonlydir/appendonly.aof.manifest");
        return manifest.resolveSibling(Manifest.read(manifest).parts().get(0).name());
    }

    /** Loads it as an AOF, from which no key is dropped as expired, and at a time before any expires. */
    private String digestOf(Path snapshot) throws IOException {
        Path other = Files.createTempDirectory(scratch, "load");
        Files.copy(snapshot, other.resolve("appendonly.aof"));
        try (TestServer server = new FaultyDisk(other).serve()) {
            assertThat(server.log()).doesNotContain("had no effect", "was edited", "Unexpected end");
            return server.run("DEBUG DIGEST");
        }
    }
}
