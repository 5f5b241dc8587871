package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Kermes as the replica of a real process. */
class ReplicaIT {
    private static final List<String> WRITES = """
            SET s# # PX 50
            SET t# # EX 1000
            INCRBYFLOAT f# 0.5
            LPUSH l# # #
            RPOP l#
            SADD m# # #
            SPOP m# 2
            HINCRBY h# # 1
            ZADD z# # #
            XADD x# MAXLEN ~ 5 * f #
            PFADD p# #
            EVAL redis.call('INCR','a#');redis.call('INCR','b#') 0
            SELECT 0
            SELECT 5""".lines().toList();

    @TempDir
    Path one;

    @TempDir
    Path two;

    @ParameterizedTest
    @CsvSource({"redis, yes", "redis, no", "kermes, yes"})
    void followsUnderLoadIsPromotedAndIsFollowedBack(String kind, String diskless) {
        String[] options = options("--repl-diskless-sync " + diskless + " --repl-backlog-size 64mb");
        try (ServerProcess old =
                        kind.equals("redis") ? ServerProcess.redis(one, options) : Packaged.server(one, options);
                ServerProcess kermes = Packaged.server(two, options);
                Client first = old.connect();
                Client second = kermes.connect()) {
            underLoad(old, () -> {
                follow(second, old);
                assertThat(first.run("CLIENT KILL TYPE replica")).isEqualTo(":1");
                Await.until("it resyncs", () -> first.info("sync_partial_ok").equals("1"));
            });
            assertSame(first, second);
            assertThat(first.info("sync_full")).isEqualTo("1");

            assertThat(second.run("REPLICAOF NO ONE")).isEqualTo("+OK");
            follow(first, kermes);
            underLoad(kermes, () -> assertThat(second.run("WAIT 1 0")).isEqualTo(":1"));
            assertSame(second, first);
            assertThat(second.info("sync_full")).isEqualTo("0");
        }
    }

    @Test
    void resumesAfterACleanRestartAndCopiesAgainAfterACrash() throws IOException {
        Path file = Files.writeString(two.resolve("kermes.conf"), "");
        List<String> program = List.of(Packaged.program("kermes-server"), file.toString());
        try (ServerProcess redis = ServerProcess.redis(one, options("--requirepass secret --repl-backlog-size 64mb"));
                Client primary = redis.connect()) {
            primary.run("AUTH secret");
            for (String syncs : List.of("1", "1", "2")) {
                try (ServerProcess kermes = new ServerProcess(program, ServerProcess.freePort(), two, options(""));
                        Client replica = kermes.connect()) {
                    boolean isNew = replica.info("role").equals("master");
                    if (isNew) {
                        replica.run("CONFIG SET masterauth secret");
                        follow(replica, redis);
                        assertThat(replica.run("CONFIG REWRITE")).isEqualTo("+OK");
                    }
                    primary.run("RPUSH starts x");
                    assertSame(primary, replica);
                    assertThat(primary.info("sync_full")).isEqualTo(syncs);
                    if (isNew) {
                        replica.send("SHUTDOWN").flush();
                        kermes.process().onExit().join();
                    }
                }
            }
        }
    }

    @Test
    void reachesItsPrimaryByTlsAndTrustsNoOther() {
        Programs.require("openssl");
        String script = """
                make() { n=$1; shift; openssl req -x509 -nodes -days 2 -keyout $n.key -out $n.crt -subj /CN=$n \\
                    -newkey ec -pkeyopt ec_paramgen_curve:P-256 "$@"; }
                make ca && make other && make db -CA ca.crt -CAkey ca.key""";
        assertThat(Outcome.of("", new ProcessBuilder("sh", "-c", script).directory(one.toFile()))
                        .status())
                .isZero();
        int port = ServerProcess.freePort();
        String serving =
                "--tls-port " + port + " --tls-cert-file db.crt --tls-key-file db.key --tls-ca-cert-file ca.crt";
        String dialing = "--tls-replication yes --tls-client-cert-file @db.crt --tls-client-key-file @db.key"
                + " --tls-ca-cert-file @other.crt --replicaof 127.0.0.1 " + port;
        try (ServerProcess redis = ServerProcess.redis(one, options(serving));
                ServerProcess kermes = Packaged.server(two, options(dialing.replace("@", one + "/")));
                Client primary = redis.connect();
                Client replica = kermes.connect()) {
            Await.until("it is refused", () -> kermes.log().contains("TLS failed"));
            assertThat(replica.run("CONFIG SET tls-ca-cert-file " + one.resolve("ca.crt")))
                    .isEqualTo("+OK");
            underLoad(redis, () -> awaitLink(replica));
            assertSame(primary, replica);
        }
    }

    private static String[] options(String more) {
        return ("--enable-debug-command yes --repl-diskless-sync-delay 0 --repl-ping-replica-period 1000 " + more)
                .strip()
                .split(" ", -1);
    }

    private static void follow(Client replica, ServerProcess primary) {
        assertThat(replica.run("REPLICAOF 127.0.0.1 " + primary.port())).isEqualTo("+OK");
        awaitLink(replica);
    }

    private static void awaitLink(Client replica) {
        Await.until("the link is up", () -> replica.info("master_link_status").equals("up"));
    }

    /** The pause stops expiry, and so the stream. */
    private static void assertSame(Client primary, Client replica) {
        awaitLink(replica);
        primary.run("CLIENT PAUSE 60000 WRITE");
        String offset = primary.info("master_repl_offset");
        Await.until("it has caught up", () -> replica.info("slave_repl_offset").equals(offset));
        assertThat(replica.run("DEBUG DIGEST"))
                .isEqualTo(primary.run("DEBUG DIGEST"))
                .doesNotContain("0".repeat(40));
        primary.run("DEBUG SET-ACTIVE-EXPIRE 0");
        primary.run("CLIENT UNPAUSE");
    }

    /** Writes flow before, during and after the task. */
    private static void underLoad(ServerProcess server, Runnable task) {
        try (Client writer = server.connect()) {
            Random random = new Random(1);
            AtomicBoolean going = new AtomicBoolean(true);
            write(writer, random, 5000);
            CompletableFuture<?> load = CompletableFuture.runAsync(() -> {
                while (going.get()) {
                    write(writer, random, 10);
                }
            });
            try {
                task.run();
            } finally {
                going.set(false);
            }
            load.join();
            write(writer, random, 5000);
        }
    }

    private static void write(Client writer, Random random, int count) {
        for (int i = 0; i < count; i++) {
            String command = WRITES.get(random.nextInt(WRITES.size())).replace("#", "" + random.nextInt(500));
            writer.send((Object[]) command.split(" ", -1));
        }
        for (int i = 0; i < count; i++) {
            assertThat(writer.read().toString()).doesNotStartWith("-");
        }
    }
}
