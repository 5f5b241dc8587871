package dev.kermes.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The faults, the record and the seed of one embedded server. */
class FaultsTest {
    private final KermesServer.Builder quiet =
            KermesServer.builder().set("loglevel", "nothing").set("io-threads", System.getProperty("io-threads", "1"));

    @Test
    void aStoppedServerRefusesConnectionsAndComesBackOnItsPortAndClock() {
        try (KermesServer server =
                quiet.persistent().frozenClock().seed("SET k v PX 5000").start()) {
            server.stop();
            assertThat(server.isRunning()).isFalse();
            assertThatThrownBy(() -> new Client(server.port())).hasMessageContaining("refused");
            server.advanceClock(Duration.ofSeconds(5));
            server.start();
            assertThat(run(server, "PTTL k")).isEqualTo(":0");
            server.advanceClock(Duration.ofMillis(1));
            assertThat(run(server, "DBSIZE")).isEqualTo(":0");
        }
    }

    @Test
    void aCrashTakesNoSnapshotButKeepsWhatTheAofHas() {
        try (KermesServer logged = quiet.persistent().start();
                KermesServer saved = quiet.set("appendonly", "no").start()) {
            for (KermesServer server : List.of(logged, saved)) {
                run(server, "INCR n");
                server.restart();
                run(server, "INCR n");
                server.crash();
                server.start();
            }
            assertThat(run(logged, "GET n") + run(saved, "GET n")).isEqualTo("\"2\"\"1\"");
        }
    }

    @Test
    void aCrashInAScriptKeepsNoneOfItsWrites() {
        try (KermesServer server =
                        quiet.persistent().set("busy-reply-threshold", "1").start();
                Client looping = new Client(server.port())) {
            looping.send("EVAL", "redis.call('SET', 'half', 1) while true do end", 0)
                    .flush();
            Await.until("it is busy", () -> run(server, "PING").startsWith("-BUSY"));
            server.crash();
            server.start();
            assertThat(run(server, "DBSIZE")).isEqualTo(":0");
        }
    }

    @Test
    void theNextMatchingCommandFailsOnceAndDoesNotRun() {
        try (KermesServer server = quiet.start();
                Client client = new Client(server.port())) {
            server.failNext("incr cart:*", "LOADING not yet");
            server.failNext("CLIENT", "-ERR no\r\n+OK");
            client.send("INCR", "other")
                    .send("INCR", "cart:1")
                    .send("INCR", "cart:1")
                    .send("CLIENT", "ID");
            assertThat(List.of(client.read(), client.read(), client.read(), client.read()))
                    .hasToString("[:1, -LOADING not yet, :1, -ERR no  +OK]");

            client.run("CLIENT SETNAME sentinel-test");
            server.failNext("SET", "OOM full");
            TestServer.check(client, "MULTI\nSET k v -> -OOM full");
            assertThat(client.run("EXEC")).startsWith("-EXECABORT");

            server.failNext("*", "ERR any");
            server.restart();
            assertThat(run(server, "PING")).isEqualTo("-ERR any");
            server.failNext("*", "ERR any");
            server.heal();
            assertThat(run(server, "PING")).isEqualTo("+PONG");
            assertThatThrownBy(() -> server.failNext("GTE k", "ERR x")).hasMessage("No command matches \"GTE k\"");
        }
    }

    @Test
    void aBlackHoleRunsCommandsAndHealingDeliversTheRepliesInOrder() {
        try (KermesServer server = quiet.start();
                Client early = new Client(server.port())) {
            String large = "x".repeat(1 << 20);
            early.call("SET", "large", large);
            server.blackHoleReplies();
            try (Client late = new Client(server.port())) {
                early.send("INCR", "n").send("GET", "large").send("INCR", "n").flush();
                late.send("INCR", "m").send("QUIT").flush();
                Await.until(
                        "they have run", () -> server.call("EXISTS", "n", "m").integer() == 2);
                assertThat(early.available() + late.available()).isZero();
                server.heal();
                assertThat(List.of(
                                early.read().text(),
                                early.read().text(),
                                early.read().text()))
                        .containsExactly("1", large, "2");
                assertThat(late.awaitClose()).isEqualTo(":1\r\n+OK\r\n".length());
            }
        }
    }

    @Test
    void aDelayIsInRealTime() {
        try (KermesServer server = quiet.frozenClock().start();
                Client client = new Client(server.port())) {
            server.delayReplies(Duration.ofMillis(50));
            long startNs = System.nanoTime();
            TestServer.check(client, "PING -> +PONG\nPING -> +PONG");
            // A lower bound, which no slow machine can break.
            assertThat(Duration.ofNanos(System.nanoTime() - startNs)).isGreaterThanOrEqualTo(Duration.ofMillis(100));
        }
    }

    @Test
    void theRecordHasEachCommandOnceAsAPersonWouldTypeIt() {
        try (KermesServer server = quiet.start();
                Client client = new Client(server.port())) {
            assertThatThrownBy(server::commands).hasMessageContaining("recordCommands");
            client.run("CLIENT PAUSE 600000 WRITE");
            server.recordCommands();
            client.send("set", "caf\u00c3\u00a9", "good day\u00ff").flush();
            Await.until("it waits", () -> !server.commands().isEmpty());
            server.call("CLIENT", "UNPAUSE");
            client.read();
            client.run("config get port");
            client.run("nope 1");
            assertThat(server.commands())
                    .containsExactly("SET caf\u00e9 \"good day\\xff\"", "CONFIG GET port", "nope 1");
        }
    }

    @Test
    void resettingBringsBackTheSeed(@TempDir Path folder) throws IOException {
        Path script = Files.writeString(
                folder.resolve("seed.redis"),
                "\ufeff# A comment\r\n\r\nset greeting \"good day\"\r\nSELECT 2\r\nRPUSH l a\r\n"
                        + "FUNCTION LOAD \"#!lua name=l\\nredis.register_function('f', function() return 7 end)\"");
        try (KermesServer server = quiet.seed(script).seed("INCR n").start();
                Client client = new Client(server.port())) {
            TestServer.check(client, "INCR n -> :2\nSET extra 1");
            server.failNext("GET", "ERR left over");
            client.run("CLIENT PAUSE 600000 WRITE");
            server.reset();
            TestServer.check(client, "DBSIZE -> :2\nGET n -> \"1\"\nFCALL f 0 -> :7\nSELECT 2\nLLEN l -> :1");
        }
    }

    @Test
    void anRdbSeedsAServerOrAClusterAndIsLeftAlone(@TempDir Path folder) throws IOException {
        Instant now = Instant.parse("2030-01-01T00:00:00Z");
        quiet.clock(InstantSource.fixed(now));
        KermesServer.builder()
                .config("appendonly no\nloglevel nothing")
                .clock(InstantSource.fixed(now))
                .dir(folder)
                .seed("SET a 1 EX 60\nHSET \"b\\xff\" f v\nZADD c 1 m")
                .start()
                .close();
        Path rdb = folder.resolve("dump.rdb");
        byte[] before = Files.readAllBytes(rdb);
        try (KermesServer server = quiet.seed(rdb).start();
                KermesTopology cluster = quiet.startCluster(2, 0)) {
            assertThat(run(server, "HGET b\u00ff f") + run(server, "TTL a")).isEqualTo("\"v\":60");
            assertThat(run(cluster.primaryFor("a"), "TTL a") + run(cluster.primaryFor("c"), "ZCARD c"))
                    .isEqualTo(":60:1");
        }
        assertThat(rdb).hasBinaryContent(before);

        Path cut = Files.write(folder.resolve("cut.rdb"), Arrays.copyOf(before, before.length - 12));
        assertThatThrownBy(KermesServer.builder().seed(cut)::start).hasMessageContainingAll("seed", "offset");
    }

    @Test
    void aBadSeedNamesItsCommand() {
        assertThatThrownBy(quiet.seed("SET k v\nLPUSH k x")::start)
                .hasMessageStartingWith("LPUSH k x has failed: WRONGTYPE");
        assertThatThrownBy(() -> quiet.seedResource("missing.redis")).hasMessageContaining("not on the class path");
    }

    @Test
    void tlsHasAFreePortThatOutlivesARestartAndLeavesNoFile() {
        Path certificate;
        try (KermesServer server =
                quiet.tls().password("a b@").set("tls-auth-clients", "yes").start()) {
            certificate = server.certificate().orElseThrow();
            assertThat(server.uri()).isEqualTo("rediss://:a%20b%40@127.0.0.1:" + server.port());
            server.restart();
            try (Client client = new Client(server.sslContext().getSocketFactory(), server.port())) {
                assertThat(client.call("AUTH", "a b@")).hasToString("+OK");
            }
        }
        assertThat(certificate).doesNotExist();
    }

    @Test
    void onlyTheTestModeTakesFaultsOverTheWire() {
        try (KermesServer server = quiet.set("enable-debug-command", "yes").start()) {
            for (String command : List.of("ADVANCE-CLOCK 1", "CRASH", "BLACK-HOLE", "FAIL-NEXT * x")) {
                assertThat(run(server, "TESTMODE " + command)).startsWith("-ERR TESTMODE is only for");
            }
        }
    }

    static String run(KermesServer server, String command) {
        try (Client client = new Client(server.port())) {
            return client.run(command);
        }
    }
}
