package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.server.persistence.FaultyDisk.Operation;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WaitTest {
    private static final String NO_AOF = "-ERR WAITAOF cannot be used when numlocal is set but appendonly is disabled.";

    private FaultyDisk disk;

    @BeforeEach
    void makeDisk(@TempDir Path folder) throws IOException {
        disk = new FaultyDisk(folder);
    }

    @Test
    void whatWaitaofConfirmsSurvivesAPowerCut(@TempDir Path scratch) throws IOException {
        PowerCuts cuts = new PowerCuts(disk);
        try (TestServer server = disk.serve()) {
            Ledger.open(server);
            for (int entry = 1; entry <= 4; entry++) {
                assertThat(Ledger.post(server.client(), entry)).isTrue();
                if (entry == 2) {
                    server.check("BGREWRITEAOF");
                }
                server.check("WAITAOF 1 0 0 -> [:1, :0]");
                cuts.promise(entry);
                cuts.cut("after WAITAOF " + entry);
            }
        }
        cuts.verify(scratch);
    }

    @Test
    void onlyTheClientsOwnWritesCount() {
        CompletableFuture<Boolean> synced = new CompletableFuture<>();
        try (TestServer server = disk.serve()) {
            server.check("SET mine 1\nWAITAOF 1 0 0 -> [:1, :0]");
            disk.watch((operation, path) -> {
                if (operation == Operation.SYNC) {
                    synced.join();
                }
            });
            try {
                Client other = server.connect();
                TestServer.check(other, "SET theirs 1\nWAITAOF 0 0 0 -> [:0, :0]");
                block(server, other, "WAITAOF", 1, 0, 0);
                server.check("WAITAOF 1 0 0 -> [:1, :0]");
                synced.complete(true);
                assertThat(other.read()).hasToString("[:1, :0]");
            } finally {
                synced.complete(true);
            }
        }
    }

    @Test
    void withoutSyncsItEndsAtItsTimeoutOrWhenTheLogIsSwitchedOff() {
        try (TestServer server = disk.serve("--appendfsync", "no")) {
            Client writer = server.connect();
            TestServer.check(writer, "MULTI\nSET k v\nWAITAOF 1 0 0\nEXEC -> [+OK, [:0, :0]]");
            block(server, writer, "WAITAOF", 1, 0, 50);
            server.advanceMs(51);
            assertThat(writer.read()).hasToString("[:0, :0]");
            block(server, writer, "WAITAOF", 1, 0, 0);
            server.check("CONFIG SET appendonly no");
            assertThat(writer.read()).hasToString(NO_AOF);
            server.check("WAITAOF 1 0 0 -> " + NO_AOF + "\nWAITAOF 0 0 0 -> [:0, :0]");
        }
    }

    @Test
    void replicasNeverCome() {
        try (TestServer server = disk.serve("--appendfsync", "always")) {
            server.check("""
                    WAIT 0 0 -> :0
                    WAIT 1 -1 -> -ERR timeout is negative
                    WAIT 1 1.5 -> -ERR timeout is not an integer or out of range
                    WAIT 1 9223372036854775807 -> -ERR timeout is out of range
                    WAITAOF 2 0 0 -> -ERR value is out of range, value must between 0 and 1
                    """);
            Client writer = server.connect();
            TestServer.check(writer, "SET k v");
            block(server, writer, "WAIT", 1, 50);
            server.advanceMs(51);
            assertThat(writer.read()).hasToString(":0");
            block(server, writer, "WAITAOF", 1, 1, 50);
            server.advanceMs(51);
            assertThat(writer.read()).hasToString("[:1, :0]");
        }
    }

    private static void block(TestServer server, Client client, Object... command) {
        client.send(command).flush();
        server.awaitInfo("blocked_clients", 1);
    }
}
