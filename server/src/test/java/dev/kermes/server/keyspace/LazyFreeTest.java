package dev.kermes.server.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class LazyFreeTest {
    @AutoClose
    private final TestServer server = new TestServer("--list-max-listpack-size", "4");

    private final Client client = server.client();
    private final long empty = Bulk.info(client, "used_memory");

    @ParameterizedTest
    @ValueSource(strings = {"RPUSH k m#", "SADD k m#", "HSET k m# v", "ZADD k # m#"})
    void aLargeValueLeavesAtOnceAndIsFreedLater(String add) {
        for (String removal : List.of("UNLINK k", "FLUSHDB ASYNC")) {
            Bulk.run(client, add, 0, 30_000);
            assertThat(infoAfter(removal))
                    .contains("lazyfree_pending_objects:1")
                    .doesNotContain("db0:");
            server.awaitInfo("used_memory", empty);
        }
        assertThat(client.info("lazyfreed_objects")).isEqualTo("2");
    }

    @ParameterizedTest
    @CsvSource({"user-del, DEL k", "server-del, SET k v", "server-del, RENAME other k", "user-flush, FLUSHALL"})
    void aDirectiveChoosesForItsCommands(String directive, String removal) {
        for (boolean lazy : new boolean[] {false, true}) {
            server.check("CONFIG SET lazyfree-lazy-" + directive + (lazy ? " yes" : " no") + "\nDEL k\nSET other v");
            Bulk.run(client, "SADD k m#", 0, 1000);
            assertThat(infoAfter(removal).contains("lazyfree_pending_objects:0"))
                    .isEqualTo(!lazy);
        }
    }

    @Test
    void expiryAndEvictionAreLazyByDefault() {
        Bulk.run(client, "SADD expiring m#", 0, 1000);
        Bulk.run(client, "SADD evicted m#", 0, 1000);
        server.check("EXPIRE expiring 1");
        server.advanceMs(2000);
        server.awaitInfo("lazyfreed_objects", 1);
        server.check("CONFIG SET maxmemory-policy allkeys-lru maxmemory 1");
        server.awaitInfo("lazyfreed_objects", 2);
    }

    @Test
    void aSynchronousFlushAnswersWhenTheMemoryIsFree() {
        server.check("DEBUG POPULATE 100000");
        Bulk.run(client, "SET timed# v EX 100", 0, 1000);
        client.send("FLUSHALL").send("INFO").flush();
        assertThat(client.read()).hasToString("+OK");
        assertThat(client.read().text()).contains("lazyfreed_objects:101000", "used_memory:" + empty + "\r");
    }

    @ParameterizedTest
    @ValueSource(strings = {"noeviction", "allkeys-lru"})
    void garbageIsFreedBeforeAKeyIsEvictedOrAWriteRefused(String policy) {
        server.check("DEBUG POPULATE 100");
        Bulk.run(client, "SADD k m#", 0, 100_000);
        client.send("UNLINK", "k").send("CONFIG", "SET", "maxmemory", "100kb", "maxmemory-policy", policy);
        client.send("SET", "new", "v").send("DBSIZE").flush();
        assertThat(List.of(client.read(), client.read(), client.read(), client.read()))
                .hasToString("[:1, +OK, +OK, :101]");
    }

    @Test
    void garbageDoesNotPileUp() {
        Bulk.run(client, "SADD k m#", 0, 20_000);
        long size = Bulk.info(client, "used_memory");
        server.check("MULTI");
        Bulk.run(client, "SUNIONSTORE copy k", 0, 30);
        server.check("EXEC");
        assertThat(Bulk.info(client, "used_memory_peak")).isLessThan(5 * size);
    }

    /** No upkeep comes between the commands of a transaction. */
    private String infoAfter(String command) {
        server.check("MULTI\n" + command + "\nINFO");
        return client.call("EXEC").items().get(1).text();
    }
}
