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
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Redis, and both shells, as replicas of Kermes. */
class RedisAsReplicaIT {
    private static final String SCRIPT = "local m = redis.call('spop', KEYS[1]) redis.call('set', KEYS[2], m or 'none',"
            + " 'px', 30) redis.call('incrbyfloat', 'sum', 0.1) return redis.call('lpush', 'times', redis.call('time')[2])";

    /** In these, # is a small number and % a large one. Most have effects that differ from the command. */
    private static final List<String> WRITES = List.of(
            "SET key:% %",
            "SET brief# % PX #0",
            "SETEX lasting# 1000 %",
            "GETEX lasting# EX 2000",
            "PEXPIRE key:% #",
            "APPEND brief# x",
            "INCRBYFLOAT float# 0.#",
            "GETDEL key:%",
            "SETBIT bits# % 1",
            "PFADD count# %",
            "PFCOUNT count#",
            "HSET hash# % %",
            "HINCRBYFLOAT hash# total 1.#",
            "RPUSH list# % % %",
            "BLMOVE list# list# LEFT RIGHT 0.001",
            "LMPOP 2 list# list# RIGHT COUNT 2",
            "SORT list# LIMIT 0 5 STORE sorted#",
            "SADD set# % % % m%",
            "SPOP set# 2",
            "SUNIONSTORE union# set# set#",
            "ZADD zset# % m% #.5 n%",
            "BZPOPMIN zset# 0.001",
            "GEOADD geo# #.# #.# p%",
            "XADD stream# MAXLEN ~ 200 * f %",
            "XGROUP CREATE stream# g 0 MKSTREAM",
            "XREADGROUP GROUP g c# COUNT 2 STREAMS stream# >",
            "XAUTOCLAIM stream# g c# 0 0 COUNT 2",
            "RENAME key:% key:%",
            "COPY hash# copy# REPLACE",
            "MOVE key:% 1",
            "PUBLISH news %",
            "FCALL bump 1 calls#");

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void redisFollowsUnderLoadAndResumesACutLink(String diskless) throws IOException {
        try (ServerProcess kermes = kermes("--repl-diskless-sync", diskless, "--repl-backlog-size", "64mb");
                ServerProcess redis = redis("--propagation-error-behavior", "panic");
                Client primary = kermes.connect();
                Client replica = redis.connect()) {
            primary.run("DEBUG POPULATE 100000");
            primary.call("FUNCTION", "LOAD", library("bump"));
            AtomicBoolean stop = new AtomicBoolean();
            CompletableFuture<Void> load = CompletableFuture.runAsync(() -> write(kermes, stop));
            try {
                Await.until(
                        "there is a bit of everything",
                        () -> primary.run("EXISTS times").equals(":1"));
                replica.call("REPLICAOF", "127.0.0.1", kermes.port());
                awaitProgress(replica);
                assertThat(primary.run("CLIENT KILL TYPE replica")).isEqualTo(":1");
                primary.call("FUNCTION", "LOAD", library("later"));
                Await.until("it resumes", () -> primary.info("sync_partial_ok").equals("1"));
                awaitProgress(replica);
            } finally {
                stop.set(true);
                load.join();
            }
            primary.run("DEBUG SET-ACTIVE-EXPIRE 0");
            primary.run("SET last 1");
            assertThat(primary.run("WAIT 1 0")).isEqualTo(":1");
            assertThat(primary.info("sync_full")).isEqualTo("1");
            for (String question : List.of(
                    "DEBUG DIGEST", "DBSIZE", "XPENDING stream1 g", "XINFO GROUPS stream2", "FCALL_RO later 0")) {
                assertThat(replica.run(question)).as(question).isEqualTo(primary.run(question));
            }
        }
    }

    @Test
    void bothShellsFetchASnapshotAndFollowTheStream() throws IOException {
        try (ServerProcess kermes = kermes();
                Client primary = kermes.connect()) {
            primary.run("DEBUG POPULATE 10000");
            for (String shell : List.of(Packaged.program("kermes-cli"), Programs.require("redis-cli"))) {
                String[] command = {shell, "-p", "" + kermes.port(), "--rdb", folder + "/redis/dump.rdb"};
                Files.createDirectories(folder.resolve("redis"));
                assertThat(Outcome.of("", command).status()).isZero();
                try (ServerProcess redis = redis();
                        Client loaded = redis.connect()) {
                    assertThat(loaded.run("DEBUG DIGEST")).isEqualTo(primary.run("DEBUG DIGEST"));
                }
                Process follower = new ProcessBuilder(shell, "-p", "" + kermes.port(), "--replica").start();
                try (Client fresh = kermes.connect()) {
                    Await.until("it follows", () -> fresh.run("WAIT 1 10").equals(":1"));
                    primary.call("SET", "by", shell);
                    primary.call("SET", "filler", "x".repeat(20_000));
                    assertThat(follower.inputReader()
                                    .lines()
                                    .filter(line -> line.contains("by"))
                                    .findFirst())
                            .hasValue("\"SET\",\"by\",\"" + shell + "\"");
                } finally {
                    follower.destroyForcibly();
                }
                Await.until("it is gone", () -> primary.info("connected_slaves").equals("0"));
            }
        }
    }

    private static void awaitProgress(Client replica) {
        Await.until("the link is up", () -> replica.info("master_link_status").equals("up"));
        long from = Long.parseLong(replica.info("slave_repl_offset"));
        Await.until("writes arrive", () -> Long.parseLong(replica.info("slave_repl_offset")) > from + 1_000_000);
    }

    private static void write(ServerProcess server, AtomicBoolean stop) {
        Random random = new Random(1);
        try (Client client = server.connect()) {
            while (!stop.get()) {
                boolean transaction = random.nextBoolean();
                client.send("SELECT", random.nextInt(4) / 3 * 2).send(transaction ? "MULTI" : "PING");
                for (int i = 0; i < 50; i++) {
                    client.send((Object[]) fill(WRITES.get(random.nextInt(WRITES.size())), random)
                            .split(" ", -1));
                }
                client.send("EVAL", SCRIPT, 2, fill("set#", random), fill("brief#", random));
                client.send(transaction ? "EXEC" : "PING").flush();
                for (int i = 0; i < 54; i++) {
                    client.read();
                }
            }
        }
    }

    private static String fill(String pattern, Random random) {
        StringBuilder text = new StringBuilder();
        pattern.chars()
                .forEach(c -> text.append(
                        c == '#'
                                ? "" + (1 + random.nextInt(9))
                                : c == '%' ? "" + random.nextInt(100_000) : "" + (char) c));
        return text.toString();
    }

    private static String library(String name) {
        return "#!lua name=" + name + "\nredis.register_function{function_name='" + name + "', callback=function(keys)"
                + " return keys[1] and redis.call('incr', keys[1]) or 7 end"
                + (name.equals("bump") ? "}" : ", flags={'no-writes'}}");
    }

    private ServerProcess kermes(String... options) {
        return Packaged.server(
                folder, with(options, "--repl-diskless-sync-delay", "0", "--enable-debug-command", "yes"));
    }

    private ServerProcess redis(String... options) throws IOException {
        return ServerProcess.redis(
                Files.createDirectories(folder.resolve("redis")), with(options, "--enable-debug-command", "yes"));
    }

    private static String[] with(String[] options, String... more) {
        return Stream.of(options, more).flatMap(Stream::of).toArray(String[]::new);
    }
}
