package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.aof.Manifest;
import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.FaultyDisk.Operation;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The AOF on a disk that is full, or whose operations fail. */
class DiskFaultTest {
    private static final String REFUSED = "-MISCONF Errors writing to the AOF file: ";

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private FaultyDisk disk;
    private PowerCuts cuts;

    @BeforeEach
    void logOpeningData() throws IOException {
        disk = new FaultyDisk(folder);
        cuts = new PowerCuts(disk);
        try (TestServer server = disk.serve()) {
            Ledger.open(server);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"always", "everysec", "no"})
    void aFullDiskHoldsTheWriteThatMetItAndRefusesOthers(String policy) throws IOException {
        try (TestServer server = disk.serve("--appendfsync", policy)) {
            disk.fillUpAfter(70);
            Client writer = sendHeld(server);
            assertRefusesWrites(server, FaultyDisk.FULL);
            assertThat(Ledger.post(server.client(), 2)).isFalse();
            cuts.cut("while the disk is full");

            disk.mend();
            assertThat(writer.read()).hasToString("+OK");
            cuts.promiseWritten(1);
            cuts.cut("once there is room");
            assertThat(Ledger.post(server.client(), 2)).isTrue();
            assertThat(server.client().info("aof_last_write_status")).isEqualTo("ok");
        }
        cuts.promise(2);
        cuts.verify(scratch);
    }

    @Test
    void aFailedSyncHoldsTheWriteUntilTheDataHasBeenWrittenAfresh() throws IOException {
        try (TestServer server = disk.serve("--appendfsync", "always")) {
            disk.failEvery(Operation.SYNC);
            Client writer = sendHeld(server);
            server.awaitInfo("aof_last_bgrewrite_status", "err");
            assertRefusesWrites(server, FaultyDisk.BROKEN);
            cuts.cut("while syncs fail");

            disk.mend();
            server.advanceMs(1000);
            assertThat(writer.read()).hasToString("+OK");
            cuts.promise(1);
            cuts.cut("once syncs work");
            assertThat(Ledger.post(server.client(), 2)).isTrue();
            cuts.promise(2);
        }
        cuts.verify(scratch);
    }

    @Test
    void aFailedBackgroundSyncIsMendedSoonHoweverOftenRewritesFailedBefore() throws IOException {
        try (TestServer server = disk.serve()) {
            disk.failEvery(Operation.CREATE);
            for (int i = 0; i < 12; i++) {
                assertThat(server.run("BGREWRITEAOF")).contains(FaultyDisk.BROKEN);
            }
            assertThat(Ledger.post(server.client(), 1)).isTrue();
            disk.failEvery(Operation.SYNC);
            server.advanceMs(1000);
            server.awaitInfo("aof_last_write_status", "err");
            assertRefusesWrites(server, FaultyDisk.BROKEN);

            disk.mend();
            awaitWritable(server);
            cuts.promise(1);
            cuts.cut("once syncs work");
        }
        cuts.verify(scratch);
    }

    @Test
    void writesAreRefusedWhileTheAofCannotBeSwitchedOn() throws IOException {
        try (TestServer server = disk.serve()) {
            server.check("CONFIG SET appendonly no");
            disk.fillUpAfter(10);
            server.check("CONFIG SET appendonly yes");
            server.awaitInfo("aof_last_bgrewrite_status", "err");
            assertRefusesWrites(server, FaultyDisk.FULL);

            disk.mend();
            awaitWritable(server);
            assertThat(Ledger.post(server.client(), 1)).isTrue();
        }
        cuts.promise(1);
        cuts.verify(scratch);
    }

    @Test
    void aFullDiskDoesNotKeepTheServerFromStoppingIfAllThatWasAcknowledgedIsSafe() throws IOException {
        try (TestServer server = disk.serve()) {
            disk.fillUpAfter(70);
            Client writer = sendHeld(server);
            assertThat(server.client().send("SHUTDOWN").awaitClose()).isZero();
            assertThat(writer.awaitClose()).isZero();
        }
        cuts.verify(scratch);
    }

    @Test
    void aFailedSyncKeepsTheServerFromStopping() throws IOException {
        try (TestServer server = disk.serve()) {
            assertThat(Ledger.post(server.client(), 1)).isTrue();
            disk.failEvery(Operation.SYNC);
            server.check("SHUTDOWN NOSAVE -> -ERR Errors trying to SHUTDOWN. Check logs.");
            disk.mend();
            assertThat(server.client().send("SHUTDOWN").awaitClose()).isZero();
        }
        cuts.promise(1);
        cuts.verify(scratch);
    }

    /** One server meets a failure at the first operation of a rewrite, then at the second of the next, and so on. */
    @Test
    void aRewriteThatFailsAtAnyOperationLosesNothingAndLeavesNothingBehind() throws IOException {
        int posted = 0;
        try (TestServer server = disk.serve("--appendfsync", "always")) {
            AtomicInteger left = new AtomicInteger();
            while (left.get() <= 0) {
                assertThat(Ledger.post(server.client(), ++posted)).isTrue();
                cuts.promise(posted);
                cuts.cut("before rewrite " + posted);
                left.set(posted);
                disk.watch((operation, path) -> {
                    if (operation != Operation.DELETE && left.decrementAndGet() == 0) {
                        throw new IOException(FaultyDisk.BROKEN);
                    }
                });
                server.run("BGREWRITEAOF");
                server.awaitInfo("aof_rewrite_in_progress", 0);
                disk.mend();
                awaitWritable(server);
            }
        }
        assertThat(posted).isGreaterThan(15);
        Path parts = folder.resolve("appendonlydir");
        List<String> listed = Manifest.read(parts.resolve("appendonly.aof.manifest")).parts().stream()
                .map(Manifest.Part::name)
                .toList();
        try (Stream<Path> files = Files.list(parts)) {
            assertThat(files.map(file -> file.getFileName().toString()).filter(name -> !listed.contains(name)))
                    .containsExactlyInAnyOrder("appendonly.aof.manifest", "kermes.lock");
        }
        cuts.verify(scratch);
    }

    @Test
    void aFileSystemThatCannotSyncFoldersIsUsedAllTheSame() {
        disk.watch((operation, path) -> {
            if (operation == Operation.SYNC_FOLDER) {
                throw new IOException("Invalid argument");
            }
        });
        try (TestServer server = disk.serve()) {
            assertThat(Ledger.post(server.client(), 1)).isTrue();
            server.check("SAVE\nBGREWRITEAOF");
            server.awaitInfo("aof_rewrites", 1);
        }
        try (TestServer server = disk.serve()) {
            assertThat(Ledger.audit(server)).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"WRITE", "TRUNCATE", "SYNC", "SYNC_FOLDER"})
    void aStartThatTheDiskFailsNamesTheFile(Operation failing) throws IOException {
        Files.writeString(folder.resolve("appendonlydir/appendonly.aof.1.incr.aof"), "*3", StandardOpenOption.APPEND);
        FaultyDisk broken = new FaultyDisk(folder);
        broken.failEvery(failing);
        assertThatThrownBy(broken::serve)
                .hasMessageStartingWith(folder.toString())
                .hasMessageEndingWith(": " + FaultyDisk.BROKEN);
    }

    private void assertRefusesWrites(TestServer server, String cause) {
        assertThat(server.run("SET other 1")).startsWith(REFUSED + cause + " (" + folder.resolve("appendonlydir"));
        server.check("GET opening:1 -> \"value:1\"");
    }

    /** Sends the first transaction, and sees that it runs but is not answered. */
    private static Client sendHeld(TestServer server) {
        Client writer = server.connect().write(Ledger.commands(1)).flush();
        server.awaitInfo("aof_last_write_status", "err");
        assertThat(server.run("CLIENT LIST")).containsPattern("obl=[1-9].*cmd=exec");
        return writer;
    }

    /** Lets at most a minute pass. */
    private static void awaitWritable(TestServer server) {
        server.advanceMs(60_000);
        Await.until("writes are taken", () -> {
            boolean writable = server.run("DEL none").equals(":0");
            server.advanceMs(writable ? 0 : 5);
            return writable;
        });
    }
}
