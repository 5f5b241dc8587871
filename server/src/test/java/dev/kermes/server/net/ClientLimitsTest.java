package dev.kermes.server.net;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class ClientLimitsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void onlySmallRequestsAreReadBeforeAuthentication() {
        server.check("CONFIG SET requirepass sesame");
        Client many = server.connect().write("*11\r\n");
        assertThat(many.read()).hasToString("-ERR Protocol error: unauthenticated multibulk length");
        assertThat(many.awaitClose()).isZero();
        Client large = server.connect().write("*2\r\n$4\r\nAUTH\r\n$16385\r\n");
        assertThat(large.read()).hasToString("-ERR Protocol error: unauthenticated bulk length");

        Client eager = server.connect().send("AUTH", "sesame").send("SET", "k", "x".repeat(5 << 20));
        assertThat(eager.read() + " " + eager.read()).isEqualTo("+OK +OK");
    }

    @Test
    void theSoftLimitCountsOnlyTheTimeSpentAboveIt() {
        try (TestServer server = new TestServer("--client-output-buffer-limit", "pubsub", "0", "1kb", "3")) {
            server.connect().call("SUBSCRIBE", "news");
            server.check("DEBUG PAUSE-CRON 1");
            server.advanceMs(4000);
            server.client().call("PUBLISH", "news", "m".repeat(20 << 20));
            server.check("DEBUG PAUSE-CRON 0");
            // The limits are looked at on every second tick.
            server.check("DEBUG SLEEP 0.11\nDEBUG SLEEP 0.11\nDEBUG SLEEP 0.11\nPUBLISH news m -> :1");
            server.advanceMs(3001);
            server.awaitInfo("client_output_buffer_limit_disconnections", 1);
        }
    }

    @Test
    void aReplyJustPastTheHardLimitIsNotSent() {
        server.client().call("SET", "k", "x".repeat(100_000));
        server.client().call("CONFIG", "SET", "client-output-buffer-limit", "normal 100000 0 0");
        assertThat(server.connect().send("GET", "k").awaitClose()).isZero();
    }

    @Test
    void aSparedClientOutlivesTheBudgetAndCostsOthersNothing() {
        server.check("CONFIG SET maxmemory 100mb maxmemory-clients 1%");
        Client spared = server.connect();
        TestServer.check(spared, "CLIENT NO-EVICT ON\nMULTI");
        assertThat(spared.call("SET", "k", "x".repeat(3 << 20))).hasToString("+QUEUED");
        Client ordinary = server.connect();
        ordinary.call("MULTI");
        ordinary.send("SET", "a", "x".repeat(200_000)).read();
        ordinary.send("SET", "b", "x".repeat(500_000)).awaitClose();
        TestServer.check(spared, "EXEC -> [+OK]");
        assertThat(server.client().info("evicted_clients")).isEqualTo("1");
    }
}
