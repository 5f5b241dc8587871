package dev.kermes.server.persistence;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Real Redis and Kermes load each other's files. Their digests agree as long as both print the scores alike. */
class RedisFilesTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void redisLoadsWhatKermesWrote(String preamble) throws IOException {
        String digest;
        try (TestServer server =
                new FaultyDisk(folder).serve("--aof-use-rdb-preamble", preamble, "--aof-timestamp-enabled", "yes")) {
            RandomWrites writes = new RandomWrites(server.connect(), server.connect(), 5);
            writes.fill();
            server.check("CONFIG SET rdb-key-save-delay 100\nBGREWRITEAOF");
            writes.steps(100);
            server.check("CONFIG SET rdb-key-save-delay 0");
            server.awaitInfo("aof_rewrites", 1);
            server.advanceMs(1000);
            writes.steps(100);
            server.check("SAVE");
            digest = server.run("DEBUG DIGEST");
        }
        assertThat(folder.resolve("appendonlydir/appendonly.aof.2.incr.aof"))
                .content()
                .startsWith("#TS:")
                .contains("\n#CP:");
        for (String appendOnly : new String[] {"yes", "no"}) {
            try (ServerProcess redis = redis("--appendonly", appendOnly, "--aof-load-truncated", "no");
                    Client client = redis.connect()) {
                assertThat(client.run("DEBUG DIGEST")).isEqualTo(digest);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"yes", "no"})
    void kermesLoadsWhatRedisWroteAndGoesOnFromThere(String preamble) throws IOException {
        String digest;
        try (ServerProcess redis = redis(
                        "--appendonly", "yes", "--aof-use-rdb-preamble", preamble, "--aof-timestamp-enabled", "yes");
                Client client = redis.connect();
                Client popper = redis.connect()) {
            RandomWrites writes = new RandomWrites(client, popper, 6);
            writes.fill();
            client.run("BGREWRITEAOF");
            writes.steps(200);
            Await.until(
                    "it is rewritten",
                    () -> client.info("aof_rewrite_in_progress").equals("0"));
            client.run("SAVE");
            digest = client.run("DEBUG DIGEST");
        }
        try (TestServer server = new FaultyDisk(folder).serve("--appendonly", "no")) {
            server.check("DEBUG DIGEST -> " + digest);
        }
        try (TestServer server = new FaultyDisk(folder).serve()) {
            server.check("DEBUG DIGEST -> " + digest + "\nSET added 1");
            digest = server.run("DEBUG DIGEST");
        }
        try (ServerProcess redis = redis("--appendonly", "yes");
                Client client = redis.connect()) {
            assertThat(client.run("DEBUG DIGEST")).isEqualTo(digest);
        }
    }

    @Test
    void eachRestoresWhatTheOtherDumped() {
        try (TestServer server = new TestServer();
                ServerProcess redis = redis();
                Client client = redis.connect()) {
            new RandomWrites(server.connect(), server.connect(), 7).fill();
            for (String key : new String[] {"s9", "l0", "l9", "h0", "h9", "t0", "t9", "z0", "z9"}) {
                server.check("PERSIST " + key);
                client.call("RESTORE", key, 0, server.client().call("DUMP", key).text());
                server.client()
                        .call("RESTORE", "back", 0, client.call("DUMP", key).text(), "REPLACE");
                assertThat(client.run("DEBUG DIGEST-VALUE " + key))
                        .isEqualTo(server.run("DEBUG DIGEST-VALUE " + key))
                        .isEqualTo(server.run("DEBUG DIGEST-VALUE back"));
            }
        }
    }

    private ServerProcess redis(String... options) {
        return ServerProcess.redis(
                folder,
                Stream.concat(Stream.of("--enable-debug-command", "yes"), Stream.of(options))
                        .toArray(String[]::new));
    }
}
