package dev.kermes.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FailoverCommandTest {
    private final TestServer first;
    private final TestServer second;

    FailoverCommandTest(@TempDir Path folder) {
        first = new TestServer("--dir", folder.toString(), "--repl-diskless-sync-delay", "0");
        second = new TestServer("--dir", folder.toString(), "--replicaof", "localhost", "" + first.port());
        second.awaitInfo("master_link_status", "up");
    }

    @AfterEach
    void close() {
        first.check("CONFIG SET shutdown-timeout 0");
        second.check("CONFIG SET shutdown-timeout 0");
        try (first) {
            second.close();
        }
    }

    @Test
    void swapsRolesWithoutACopyAndRefusesTheWritesThatWaited() {
        second.check("CLIENT PAUSE 1000 WRITE");
        first.check("SET k v\nFAILOVER");
        Client writer = first.connect().send("SET", "late", 1).flush();
        first.awaitInfo("blocked_clients", 1);
        first.check("GET k -> \"v\"\nREPLICAOF NO ONE -> -ERR REPLICAOF not allowed while failing over.");
        second.check("CLIENT UNPAUSE");
        assertThat(writer.read().toString()).startsWith("-READONLY");
        second.check("GET k -> \"v\"\nSET k w\nWAIT 1 0 -> :1");
        first.check("GET k -> \"w\"");
        assertThat(second.client().info("sync_full")).isEqualTo("0");
    }

    @Test
    void fieldsThatExpireMeanwhileAreHiddenAndDoNotMoveTheOffset() {
        second.check("CLIENT PAUSE 1000 WRITE");
        first.check("HSET h a 1 b 2\nHPEXPIRE h 10 FIELDS 1 a\nFAILOVER");
        String offset = first.client().info("master_repl_offset");
        first.advanceMs(20);
        first.check("HEXISTS h a -> :0\nHRANDFIELD h -> \"b\"\nHLEN h -> :1");
        assertThat(first.client().info("master_repl_offset")).isEqualTo(offset);
        first.check("FAILOVER ABORT");
    }

    @Test
    void aReplicaWhoseLinkWasStoppedIsNoTarget() {
        first.check("DEBUG REPLICATE NO-SUCH-COMMAND");
        first.awaitInfo("connected_slaves", 0);
        first.check("FAILOVER -> -ERR FAILOVER requires connected replicas.");
        assertThat(second.client().info("master_link_error")).contains("NO-SUCH-COMMAND");
    }

    @Test
    void aTimeoutOrAnAbortLetsWritesGoOn() {
        second.check("CLIENT PAUSE 1000 WRITE");
        first.check("SET k v\nFAILOVER\nFAILOVER ABORT\nSET k w\nFAILOVER TIMEOUT 50");
        first.advanceMs(50);
        first.check("SET k x -> +OK\nFAILOVER ABORT -> -ERR No failover in progress.");
    }

    @Test
    void forceHandsOverToAReplicaThatLags() {
        second.check("CLIENT PAUSE 1000 WRITE");
        first.check("SET k v\nFAILOVER TO 127.0.0.1 1 -> -ERR FAILOVER target HOST and PORT is not a replica.");
        second.check("CONFIG SET repl-diskless-sync-delay 0");
        first.check("FAILOVER TO 127.0.0.1 " + second.port() + " FORCE TIMEOUT 50");
        first.advanceMs(50);
        second.awaitInfo("role", "master");
        first.awaitInfo("master_link_status", "up");
        first.check("EXISTS k -> :0");
    }
}
