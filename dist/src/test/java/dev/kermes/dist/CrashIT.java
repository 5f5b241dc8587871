package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * Kills the packaged server under writes and rewrites, and starts it again on the same port. {@code -Dkermes.kills=N}
 * sets the number of kills, which the two policies share, and {@code -Dkermes.seed=N} chooses the moments.
 */
class CrashIT {
    private static final int KILLS = Integer.getInteger("kermes.kills", 10);
    private static final long SEED = Long.getLong("kermes.seed", 1);
    private static final List<String> SERVER = List.of(Packaged.program("kermes-server"));
    private static final Executor OWN_THREAD = task -> new Thread(task).start();
    private static final int IDLE_KEYS = 10_000;

    /** A list this long is written to a snapshot in steps. */
    private static final int RECENT = 3000;

    @TempDir
    Path folder;

    /** A client whose nth round is a transaction on three keys, then a plain write to a fourth. */
    private static final class Writer {
        private final int database;
        private volatile long sent;
        private volatile long transactionsAcknowledged;
        private volatile long writesAcknowledged;

        Writer(int database) {
            this.database = database;
        }

        void writeUntilKilled(Client client, int depth) {
            client.call("SELECT", database);
            while (true) {
                long first = sent + 1;
                sent = first + depth - 1;
                for (long n = first; n <= sent; n++) {
                    client.send("MULTI").send("INCR", "count").send("RPUSH", "recent", n);
                    client.send("LTRIM", "recent", -RECENT, -1).send("HSET", "last", "n", n);
                    client.send("EXEC").send("SET", "plain", n);
                }
                for (long n = first; n <= sent; n++) {
                    for (int i = 0; i < 5; i++) {
                        client.read();
                    }
                    assertThat(client.read().items().get(0)).hasToString(":" + n);
                    transactionsAcknowledged = n;
                    assertThat(client.read()).hasToString("+OK");
                    writesAcknowledged = n;
                }
            }
        }

        void audit(Client client) {
            client.call("SELECT", database);
            long count = number(client.call("GET", "count"));
            assertThat(count).isBetween(transactionsAcknowledged, sent);
            assertThat(number(client.call("HGET", "last", "n"))).isEqualTo(count);
            assertThat(number(client.call("GET", "plain"))).isBetween(writesAcknowledged, count);
            assertThat(client.call("LRANGE", "recent", 0, -1).texts())
                    .isEqualTo(LongStream.rangeClosed(Math.max(1, count - RECENT + 1), count)
                            .mapToObj(Long::toString)
                            .toList());
            sent = count;
            transactionsAcknowledged = count;
        }

        private static long number(Client.Value reply) {
            return reply.type() == 'n' ? 0 : Long.parseLong(reply.text());
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"always", "everysec"})
    void nothingAcknowledgedIsLostAndNoTransactionIsHalfApplied(String policy) throws Exception {
        Random random = new Random(SEED + policy.hashCode());
        List<Writer> writers = List.of(new Writer(1), new Writer(2), new Writer(3));
        int port = ServerProcess.freePort();
        int killsInRewrites = 0;
        for (int kills = 0; kills <= KILLS / 2; kills++) {
            String preamble = random.nextBoolean() ? "yes" : "no";
            try (ServerProcess server = new ServerProcess(
                            SERVER,
                            port,
                            folder,
                            "--appendfsync " + policy,
                            "--aof-use-rdb-preamble " + preamble,
                            "--enable-debug-command yes");
                    Client client = server.connect()) {
                if (kills == 0) {
                    client.call("DEBUG", "POPULATE", IDLE_KEYS);
                }
                assertThat(client.run("DBSIZE")).isEqualTo(":" + IDLE_KEYS);
                writers.forEach(writer -> writer.audit(client));
                if (kills < KILLS / 2) {
                    killUnderLoad(server, writers, random);
                    killsInRewrites += isRewriteUnfinished() ? 1 : 0;
                }
            }
        }
        System.out.printf(
                "%s: %d kills, %d in a rewrite, %d transactions%n",
                policy,
                KILLS / 2,
                killsInRewrites,
                writers.stream().mapToLong(writer -> writer.sent).sum());
    }

    private static void killUnderLoad(ServerProcess server, List<Writer> writers, Random random)
            throws InterruptedException {
        long before = writers.get(0).writesAcknowledged;
        List<CompletableFuture<Void>> clients = new ArrayList<>();
        for (Writer writer : writers) {
            int depth = 1 + random.nextInt(50);
            clients.add(untilKilled(server, client -> writer.writeUntilKilled(client, depth)));
        }
        int pauseMs = 1 + random.nextInt(100);
        clients.add(untilKilled(server, client -> {
            while (true) {
                client.run("BGREWRITEAOF");
                client.call("BLPOP", "never", pauseMs / 1000.0);
            }
        }));
        Await.until(
                "writes flow",
                () -> writers.get(0).writesAcknowledged > before
                        || clients.get(0).isDone());
        Thread.sleep(random.nextInt(600));
        assertThat(server.process().isAlive()).as(server::log).isTrue();
        server.kill();
        clients.forEach(CompletableFuture::join);
        assertThat(server.log()).doesNotContain("Internal error", "failed");
    }

    private static CompletableFuture<Void> untilKilled(ServerProcess server, Consumer<Client> work) {
        Client client = server.connect();
        return CompletableFuture.runAsync(
                () -> {
                    try (client) {
                        work.accept(client);
                    } catch (UncheckedIOException killed) {
                        // That is how each client ends.
                    }
                },
                OWN_THREAD);
    }

    private boolean isRewriteUnfinished() throws IOException {
        try (Stream<Path> files = Files.list(folder.resolve("appendonlydir"))) {
            return files.anyMatch(file -> file.toString().endsWith(".kermes-tmp"));
        }
    }
}
