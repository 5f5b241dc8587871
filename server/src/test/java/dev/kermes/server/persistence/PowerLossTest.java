package dev.kermes.server.persistence;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.file.StandardOpenOption.APPEND;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.FaultyDisk.Operation;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The power fails at each file operation, in each way that loses what was not synced. */
class PowerLossTest {
    private static final String INCREMENT = "appendonlydir/appendonly.aof.1.incr.aof";

    /** How far the clock moves for each transaction, so that two seconds hold four. */
    private static final int PACE_MS = 500;

    @TempDir
    Path folder;

    @TempDir
    Path scratch;

    private FaultyDisk disk;
    private PowerCuts cuts;
    private int posted;

    /** The data starts as a dump.rdb. */
    @BeforeEach
    void saveOpeningData() throws IOException {
        try (TestServer server = new FaultyDisk(folder).serve("--appendonly", "no")) {
            Ledger.open(server);
            server.check("SAVE");
        }
        plugIn();
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void duringAFirstStartFromASnapshot(String preamble) throws IOException {
        cuts.watch();
        try (TestServer server = disk.serve("--appendfsync", "always", "--aof-use-rdb-preamble", preamble)) {
            post(server, 2);
        }
        cuts.verify(scratch);
    }

    @Test
    void duringTheStartAfterAFirstStartThatWasCutShort() throws IOException {
        Files.createDirectory(folder.resolve("appendonlydir"));
        for (String name : new String[] {"starting", "1.incr.aof", "1.base.rdb", "2.base.rdb"}) {
            Files.writeString(folder.resolve("appendonlydir/appendonly.aof." + name), name.endsWith("rdb") ? "x" : "");
        }
        plugIn();
        cuts.watch();
        disk.serve().close();
        cuts.verify(scratch);
    }

    @ParameterizedTest
    @CsvSource({"always, yes", "everysec, no"})
    void duringARewrite(String policy, String preamble) throws IOException {
        try (TestServer server = disk.serve("--appendfsync", policy, "--aof-use-rdb-preamble", preamble)) {
            cuts.watch();
            post(server, 2);
            server.check("CONFIG SET rdb-key-save-delay 10000000\nBGREWRITEAOF");
            post(server, 5);
            server.check("CONFIG SET rdb-key-save-delay 0");
            post(server, 1);
            server.awaitInfo("aof_rewrite_in_progress", 0);
            post(server, 1);
            assertThat(server.client().info("aof_last_bgrewrite_status")).isEqualTo("ok");
        }
        cuts.verify(scratch);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void whileTheAofIsSwitchedOn(boolean overAnOlderOne) throws IOException {
        if (overAnOlderOne) {
            disk.serve().close();
        }
        try (TestServer server = disk.serve("--appendonly", "no", "--appendfsync", "always")) {
            cuts.watch();
            server.check("CONFIG SET rdb-key-save-delay 3000 appendonly yes");
            post(server, 2);
            server.awaitInfo("aof_rewrite_in_progress", 0);
        }
        cuts.verify(scratch);
    }

    @Test
    void whileASingleFileIsTakenOver() throws IOException {
        Path single = Files.move(folder.resolve("dump.rdb"), folder.resolve("appendonly.aof"));
        Files.writeString(single, Ledger.commands(++posted) + Ledger.commands(2).substring(0, 40), APPEND);
        plugIn();
        cuts.promise(posted);
        cuts.watch();
        try (TestServer server = disk.serve("--appendfsync", "always")) {
            post(server, 1);
        }
        assertThat(single).doesNotExist();
        cuts.verify(scratch);
    }

    @Test
    void duringASave() throws IOException {
        try (TestServer server = disk.serve("--appendonly", "no")) {
            cuts.watch();
            Ledger.post(server.client(), 1);
            server.check("SAVE");
            cuts.promise(1);
            Ledger.post(server.client(), 2);
            server.check("BGSAVE");
            Ledger.post(server.client(), 3);
            server.awaitInfo("rdb_saves", 2);
            cuts.promise(2);
        }
        cuts.verify(scratch, "--appendonly", "no", "--save", "3600 1");
    }

    /** The killed server never synced its last writes, and the next one has shown them to its clients. */
    @Test
    void afterAKillAndARestart() throws IOException {
        disk.serve().close();
        try (FileChannel file = FileChannel.open(disk.path(INCREMENT), APPEND)) {
            file.write(ISO_8859_1.encode(Ledger.commands(++posted) + Ledger.commands(++posted)));
        }
        try (TestServer server = disk.serve("--appendfsync", "always")) {
            cuts.promise(Ledger.audit(server));
            cuts.watch();
            server.check("CONFIG SET rdb-key-save-delay 10000000\nBGREWRITEAOF");
            post(server, 1);
        }
        cuts.verify(scratch);
    }

    @Test
    void everysecStopsAcknowledgingWhenTheDiskIsTwoSecondsBehind() throws IOException {
        CompletableFuture<Boolean> released = new CompletableFuture<>();
        try (TestServer server = disk.serve()) {
            disk.watch((operation, path) -> {
                if (operation == Operation.SYNC) {
                    released.join();
                }
            });
            Client late = server.connect();
            try {
                post(server, 4);
                late.write(Ledger.commands(5)).send("SET", "seen", 1).flush();
                Await.until("the write has run", () -> server.run("EXISTS seen").equals(":1"));
                assertThat(server.run("CLIENT LIST")).as("its replies are held").containsPattern("obl=[1-9].*cmd=set");
            } finally {
                released.complete(true);
            }
            assertThat(late.read()).hasToString("+OK");
            cuts.promise(1);
            cuts.cut("once the disk has caught up");
        }
        cuts.verify(scratch);
    }

    private void plugIn() throws IOException {
        disk = new FaultyDisk(folder);
        cuts = new PowerCuts(disk);
    }

    private void post(TestServer server, int count) {
        boolean always = server.run("CONFIG GET appendfsync").contains("always");
        for (int i = 0; i < count; i++) {
            assertThat(Ledger.post(server.client(), ++posted)).isTrue();
            cuts.promiseWritten(posted);
            cuts.promise(always ? posted : posted - 2000 / PACE_MS);
            cuts.cut("after transaction " + posted);
            server.advanceMs(PACE_MS);
        }
    }
}
