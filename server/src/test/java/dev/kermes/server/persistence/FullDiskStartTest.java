package dev.kermes.server.persistence;

import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.DiskModel.Image;
import dev.kermes.server.persistence.FaultyDisk.Operation;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A server that starts on a full disk serves reads, and takes writes once there is room. */
class FullDiskStartTest {
    private static final String INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";
    private static final String TAIL = "*3\r\n$3\r\nSET\r\n$4\r\ntorn";

    /** Files for which a start has something to write. */
    enum Found {
        TORN_TAIL,
        SNAPSHOT,
        SINGLE_FILE,
        BASE_ALONE
    }

    @TempDir
    Path scratch;

    /** The disk fills up before the start's first operation, then before its second, and so on. */
    @ParameterizedTest
    @EnumSource
    void whereverTheRoomRunsOut(Found found) throws IOException {
        Image files = Image.of(prepare(found));
        boolean filled = true;
        for (int room = 0; filled; room++) {
            Path folder = Files.createTempDirectory(scratch, "run");
            files.writeTo(folder);
            FaultyDisk disk = new FaultyDisk(folder);
            AtomicInteger left = new AtomicInteger(room);
            disk.watch((operation, path) -> {
                boolean takesRoom =
                        operation == Operation.CREATE || operation == Operation.WRITE || operation == Operation.RENAME;
                if (takesRoom && left.decrementAndGet() < 0) {
                    throw new IOException(FaultyDisk.FULL);
                }
            });
            PowerCuts cuts = new PowerCuts(disk);
            try (TestServer server = disk.serve("--save", "3600 1", "--appendfsync", "always")) {
                filled = left.get() < 0;
                assertThat(Ledger.audit(server)).isZero();
                if (filled) {
                    assertThat(server.run("SET other 1")).startsWith("-MISCONF").contains(FaultyDisk.FULL);
                    assertThat(server.log()).contains("until the disk has room");
                }
                disk.mend();
                awaitWritable(server);
                assertThat(Ledger.post(server.client(), 1)).isTrue();
                cuts.promise(1);
                cuts.cut("once there is room");
                cuts.verify(scratch);
            }
            if (found == Found.TORN_TAIL || found == Found.SINGLE_FILE) {
                assertThat(Image.of(folder).files().values()).containsOnlyOnce(TAIL);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void theServerCanBeStoppedAndHasDestroyedNothing(Found found) throws IOException {
        Path folder = prepare(found);
        Image before = Image.of(folder);
        FaultyDisk disk = new FaultyDisk(folder);
        disk.fillUpAfter(0);
        try (TestServer server = disk.serve()) {
            assertThat(server.run("BGREWRITEAOF")).isNotEmpty();
            assertThat(server.client().send("SHUTDOWN").awaitClose()).isZero();
        }
        assertThat(Image.of(folder).files()).containsAllEntriesOf(before.files());
    }

    @Test
    void aKeyThatExpiresMeanwhileIsLoggedAsGone() throws IOException {
        Path folder = prepare(Found.BASE_ALONE);
        try (TestServer server = new FaultyDisk(folder).serve()) {
            server.check("SET visits 7 PX 500");
        }
        Files.writeString(folder.resolve(INCREMENT), TAIL, APPEND);
        FaultyDisk disk = new FaultyDisk(folder);
        disk.fillUpAfter(0);
        try (TestServer server = disk.serve()) {
            server.advanceMs(1000);
            server.check("GET visits -> nil");
            disk.fillUpAfter(300);
            awaitWritable(server);
            server.check("INCR visits -> :1");
        }
        try (TestServer server = new FaultyDisk(folder).serve()) {
            server.check("GET visits -> \"1\"\nTTL visits -> :-1");
        }
    }

    @Test
    void filesThatChangedBeforeTheyCouldBeLockedAreLeftAlone() throws IOException {
        Path folder = prepare(Found.BASE_ALONE);
        FaultyDisk disk = new FaultyDisk(folder);
        disk.watch((operation, path) -> {
            if (operation == Operation.CREATE) {
                throw new IOException(FaultyDisk.FULL);
            }
        });
        try (TestServer late = disk.serve()) {
            try (TestServer other = new FaultyDisk(folder).serve()) {
                other.check("SET other 1");
            }
            disk.mend();
            late.advanceMs(1000);
            Await.until("it notices", () -> late.run("SET a 1").contains("has changed since it was loaded"));
        }
    }

    private Path prepare(Found found) throws IOException {
        Path folder = Files.createTempDirectory(scratch, "found");
        try (TestServer server = new FaultyDisk(folder).serve("--appendonly", "no")) {
            Ledger.open(server);
            server.check(found == Found.BASE_ALONE ? "BGREWRITEAOF" : "SAVE");
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
        String log = Client.encode("SET", "logged", 1) + TAIL;
        if (found == Found.TORN_TAIL) {
            new FaultyDisk(folder).serve().close();
            Files.writeString(folder.resolve(INCREMENT), log, APPEND);
        } else if (found == Found.SINGLE_FILE) {
            Files.writeString(Files.move(folder.resolve("dump.rdb"), folder.resolve("appendonly.aof")), log, APPEND);
        }
        return folder;
    }

    private static void awaitWritable(TestServer server) {
        Await.until("writes are taken", () -> {
            server.advanceMs(1000);
            return server.run("DEL none").equals(":0");
        });
    }
}
