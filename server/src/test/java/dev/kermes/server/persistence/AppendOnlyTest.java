package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What goes into the AOF, when it is rewritten, and switching it on and off. */
class AppendOnlyTest {
    @TempDir
    Path folder;

    private FaultyDisk disk;

    @BeforeEach
    void plugIn() throws IOException {
        disk = new FaultyDisk(folder);
    }

    @Test
    void timestampsMarkEachSecondWithAWrite() throws IOException {
        try (TestServer server = disk.serve("--aof-timestamp-enabled", "yes", "--aof-checksums", "no")) {
            server.check("SET a 1\nSET b 2");
            server.advanceMs(5000);
            server.check("GET a\nDEL a\nCONFIG SET aof-timestamp-enabled no");
            server.advanceMs(5000);
            server.check("DEL b");
        }
        assertThat(Files.readString(part("1.incr.aof")))
                .isEqualTo("#TS:1900000000\r\n" + Client.encode("SELECT", 0) + Client.encode("SET", "a", 1)
                        + Client.encode("SET", "b", 2) + "#TS:1900000005\r\n" + Client.encode("DEL", "a")
                        + Client.encode("DEL", "b"));
    }

    @Test
    void aCheckpointFollowsASecondAfterAWrite() {
        try (TestServer server = disk.serve()) {
            server.check("SELECT 5\nSET a 1");
            long size = Long.parseLong(server.client().info("aof_current_size"));
            server.advanceMs(1000);
            server.awaitInfo("aof_current_size", size + "#CP:5:50:01234567\r\n".length());
            assertThat(part("1.incr.aof")).content().containsPattern("#CP:5:50:\\p{XDigit}{8}\r\n$");
        }
    }

    @Test
    void theLogIsRewrittenOnceItHasOutgrownItsBaseAcrossRestarts() {
        String write = "SET a " + "x".repeat(600);
        try (TestServer server = disk.serve()) {
            server.check(write + "\n" + write);
        }
        try (TestServer server = disk.serve("--auto-aof-rewrite-min-size", "1500")) {
            server.check(write);
            server.awaitInfo("aof_rewrites", 1);
            assertThat(Long.parseLong(server.client().info("aof_current_size"))).isLessThan(600);
            server.check(write + "\n" + write + "\n" + write);
            server.awaitInfo("aof_rewrites", 2);
        }
        assertThat(part("1.incr.aof")).doesNotExist();
    }

    @Test
    void switchingOffDropsTheRewriteThatSwitchingOnBegan() {
        try (TestServer server = disk.serve("--appendonly", "no", "--rdb-key-save-delay", "10000000")) {
            server.check("DEBUG POPULATE 1000\nCONFIG SET appendonly yes");
            server.awaitInfo("aof_rewrite_in_progress", 1);
            server.check("CONFIG SET appendonly no");
            assertThat(server.client().info("aof_rewrites")).isEqualTo("0");
            assertThat(part("manifest")).doesNotExist();
        }
    }

    @Test
    void writesAroundASwitchInsideATransactionAreLoggedOnce() {
        try (TestServer server = disk.serve("--appendonly", "no")) {
            server.check("MULTI\nINCR n\nCONFIG SET appendonly yes\nINCR n\nEXEC\nINCR n");
            server.awaitInfo("aof_rewrites", 1);
            server.check("INCR n\nCONFIG SET appendonly no\nINCR n\nCONFIG SET appendonly yes\nINCR n");
        }
        try (TestServer server = disk.serve()) {
            server.check("GET n -> \"6\"");
        }
    }

    @Test
    void switchingOnKeepsTheFilesOfAnAofThatWasNotLoaded() {
        try (TestServer server = disk.serve()) {
            server.check("SET precious 1");
        }
        try (TestServer server = disk.serve("--appendonly", "no")) {
            server.check("CONFIG SET appendonly yes");
        }
        assertThat(part("1.incr.aof")).content().contains("precious");
        assertThat(part("1.replaced.manifest.bak")).content().contains("appendonly.aof.1.incr.aof");
    }

    /** The manifest names a deleted increment as history, and the new increment takes its name. */
    @Test
    void deletingOldPartsSparesANewOneOfTheSameName() {
        try (TestServer server = disk.serve()) {
            server.check("SET a 1\nCONFIG SET appendonly no\nBGREWRITEAOF");
            server.awaitInfo("aof_rewrites", 1);
        }
        CompletableFuture<Boolean> started = new CompletableFuture<>();
        disk.watch((operation, path) -> {
            if (operation == FaultyDisk.Operation.DELETE && path.equals(part("1.incr.aof"))) {
                started.join();
            }
        });
        try (TestServer server = disk.serve()) {
            started.complete(true);
            server.check("INCR a");
        }
        try (TestServer server = disk.serve()) {
            server.check("GET a -> \"2\"");
        }
    }

    @Test
    void aPartThatTakesAnOldNameIsNotListedAsHistory() {
        try (TestServer server = disk.serve()) {
            server.check("CONFIG SET appendonly no\nBGREWRITEAOF");
            server.awaitInfo("aof_rewrites", 1);
        }
        try (TestServer server = disk.serve("--appendonly", "no")) {
            server.check("CONFIG SET appendonly yes");
        }
        assertThat(part("manifest")).content().containsOnlyOnce("appendonly.aof.1.incr.aof");
    }

    @Test
    void loadingASnapshotAtRunTimeStartsTheAofAfresh() {
        try (TestServer server = disk.serve()) {
            server.check(
                    "INCR n\nDEBUG RELOAD\nINCR n\nDEBUG LOADAOF\nGET n -> \"2\"\nDEBUG RELOAD NOSAVE\nINCRBY n 10");
        }
        try (TestServer server = disk.serve()) {
            server.check("GET n -> \"11\"");
        }
    }

    private Path part(String suffix) {
        return folder.resolve("appendonlydir/appendonly.aof." + suffix);
    }
}
