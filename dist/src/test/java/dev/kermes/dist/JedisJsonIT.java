package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.json.JsonSetParams;
import redis.clients.jedis.json.Path2;

/** Jedis's commands on JSON documents, against the packaged server. */
class JedisJsonIT {
    @TempDir
    Path folder;

    @Test
    void aDocumentIsChangedAndSurvivesAKillARewriteAndAFullSync() throws IOException {
        String digest;
        try (ServerProcess server = start("primary");
                Client client = server.connect();
                RedisClient jedis = RedisClient.create("127.0.0.1", server.port())) {
            jedis.jsonSetWithEscape("k", Map.of("name", "Ann", "visits", 1, "tags", List.of("new")));
            assertThat(jedis.jsonSet("k", Path2.of("name"), "1", new JsonSetParams().nx()))
                    .isNull();
            jedis.jsonSet("k", Path2.of("log"), "[" + "12345,".repeat(50_000) + "0]");
            client.run("BGREWRITEAOF");
            Await.until(
                    "the rewrite ends",
                    () -> client.info("aof_rewrite_in_progress").equals("0"));
            jedis.jsonMerge("k", Path2.ROOT_PATH, "{\"vip\":false}");
            assertThat(jedis.jsonToggle("k", Path2.of("vip"))).containsExactly(true);
            assertThat(jedis.jsonNumIncrBy("k", Path2.of("visits"), 1.5)).hasToString("[2.5]");
            assertThat(jedis.jsonStrAppend("k", Path2.of("name"), "a")).containsExactly(4L);
            assertThat(jedis.jsonArrAppendWithEscape("k", Path2.of("tags"), "sale"))
                    .containsExactly(2L);
            assertThat(jedis.jsonArrPop("k", Path2.of("tags"), 0)).containsExactly("new");
            assertThat(jedis.jsonDel("k", Path2.of("$.log[:10]"))).isEqualTo(10);
            assertThat(jedis.jsonGet("k", Path2.of("$.tags[?(@ =~ '^s')]"))).hasToString("[\"sale\"]");
            assertThat(jedis.jsonType("k", Path2.of("name"))).containsExactly(String.class);
            digest = client.run("DEBUG DIGEST");
            server.kill();
        }
        try (ServerProcess primary = start("primary");
                ServerProcess replica = start("replica");
                Client client = primary.connect();
                Client follower = replica.connect()) {
            assertThat(client.run("DEBUG DIGEST")).isEqualTo(digest);
            follower.run("REPLICAOF 127.0.0.1 " + primary.port());
            Await.until(
                    "the replica has the data",
                    () -> follower.run("DEBUG DIGEST").equals(digest));
            client.run("JSON.ARRTRIM k $.log 5 100");
            String trimmed = client.run("DEBUG DIGEST");
            Await.until(
                    "the replica follows", () -> follower.run("DEBUG DIGEST").equals(trimmed));
        }
    }

    private ServerProcess start(String name) throws IOException {
        return Packaged.server(
                Files.createDirectories(folder.resolve(name)),
                "--enable-debug-command",
                "yes",
                "--repl-diskless-sync-delay",
                "0");
    }
}
