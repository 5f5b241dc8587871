package dev.kermes.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import org.junit.jupiter.api.Test;

/** What follows when a replica is behind: for it, and for clients who care. */
class LagTest extends PrimaryFixture {
    private static final String TOO_FEW = "NOREPLICAS Not enough good replicas to write.";

    @Test
    void aReplicaThatDoesNotReadIsDroppedAtItsLimitAndAnotherGoesOn() throws IOException {
        server.client().call("CONFIG", "SET", "client-output-buffer-limit", "replica 4mb 0 0");
        online();
        Tap reading = online();
        writeMegabytes(1);
        reading.commands(2);
        for (int i = 0; i < 24; i++) {
            writeMegabytes(1);
            assertThat(reading.commands(1).get(0)).hasSize("SET filler0 ".length() + (1 << 20));
        }
        assertThat(info("connected_slaves") + info("client_output_buffer_limit_disconnections"))
                .isEqualTo("11");
        Await.until("the backlog shrinks", () -> Long.parseLong(info("repl_backlog_histlen")) < 1_100_000);
    }

    @Test
    void theSoftLimitTakesItsTime() throws IOException {
        server.client().call("CONFIG", "SET", "client-output-buffer-limit", "replica 0 1mb 10");
        online();
        writeMegabytes(24);
        assertThat(info("connected_slaves")).isEqualTo("1");
        server.advanceMs(11_000);
        server.awaitInfo("connected_slaves", 0);
    }

    @Test
    void aSilentReplicaTimesOut() throws IOException {
        online();
        awaitAck();
        server.advanceMs(61_000);
        server.awaitInfo("connected_slaves", 0);
        assertThat(server.log()).contains("timed out");
    }

    @Test
    void waitCountsThoseWhoHaveTheClientsOwnWrites() throws IOException {
        Tap tap = online();
        Client writer = server.connect();
        writer.run("SET k v");
        writer.send("WAIT", 1, 0).flush();
        assertThat(tap.commands(3)).containsExactly("SELECT 0", "SET k v", "REPLCONF GETACK *");
        server.check("WAIT 1 0 -> :1");
        assertThat(info("blocked_clients")).isEqualTo("1");
        tap.ack();
        assertThat(writer.read()).hasToString(":1");

        writer.send("WAIT", 2, 100).flush();
        server.awaitInfo("blocked_clients", 1);
        server.advanceMs(101);
        assertThat(writer.read()).hasToString(":1");
        assertThat(writer.call("EVAL", "return redis.call('wait', 2, 0)", 0)).hasToString(":1");
    }

    @Test
    void waitaofCountsOnlyWhatIsOnAReplicasDisk() throws IOException {
        Tap tap = online();
        Client writer = server.connect();
        writer.run("SET k v");
        writer.send("WAITAOF", 0, 1, 0).flush();
        tap.commands(3);
        tap.ack();
        Await.until("the ack has come", () -> info("slave0").contains("offset=" + tap.offset));
        assertThat(info("blocked_clients")).isEqualTo("1");
        tap.send("REPLCONF", "ACK", tap.offset, "FACK", tap.offset);
        assertThat(writer.read().texts()).containsExactly("0", "1");
    }

    @Test
    void writesNeedEnoughGoodReplicas() throws IOException {
        Client queued = server.connect();
        queued.run("MULTI");
        queued.run("SET k v");
        server.check("CONFIG SET min-replicas-to-write 1\nGET k\nSET k v -> -" + TOO_FEW);
        assertThat(queued.run("EXEC")).isEqualTo("-EXECABORT Transaction discarded because of: " + TOO_FEW);
        assertThat(queued.call("EVAL", "return redis.call('set','k','v')", 0).text())
                .contains(TOO_FEW);

        Tap tap = online();
        awaitAck();
        server.check("SET k v");
        server.advanceMs(11_000);
        server.awaitInfo("min_slaves_good_slaves", 0);
        server.check("SET k v -> -" + TOO_FEW);
        tap.ack();
        server.awaitInfo("min_slaves_good_slaves", 1);
        server.check("SET k v");
    }

    @Test
    void shutdownHoldsWritesUntilTheReplicaHasAll() throws IOException {
        Tap tap = online();
        server.check("CONFIG SET shutdown-timeout 1000\nSET k v");
        Client stopper = server.connect().send("SHUTDOWN").flush();
        assertThat(tap.commands(3)).endsWith("REPLCONF GETACK *");
        Client writer = server.connect().send("SET", "late", 1).flush();
        server.check("CLIENT UNPAUSE");
        server.awaitInfo("blocked_clients", 2);
        server.check("EXISTS late -> :0\nSHUTDOWN ABORT -> +OK");
        assertThat(stopper.read()).hasToString("-ERR Errors trying to SHUTDOWN. Check logs.");
        assertThat(writer.read()).hasToString("+OK");

        stopper.send("SHUTDOWN").flush();
        assertThat(tap.commands(2)).containsExactly("SET late 1", "REPLCONF GETACK *");
        tap.ack();
        server.awaitStop();
        assertThat(server.log()).doesNotContain("Lagging");
    }

    @Test
    void shutdownNowDoesNotWait() throws IOException {
        online();
        server.check("CONFIG SET shutdown-timeout 1000\nSET k v");
        server.connect().send("SHUTDOWN", "NOW").flush();
        server.awaitStop();
        assertThat(server.log()).contains("Lagging replicas at shutdown: 1");
    }

    private void awaitAck() {
        server.check("WAIT 1 0 -> :1");
    }
}
