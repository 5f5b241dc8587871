package dev.kermes.server.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class EvictionTest {
    private static final String OOM = "-OOM command not allowed when used memory > 'maxmemory'.";
    private static final String VALUE = "v".repeat(200);

    @AutoClose
    private TestServer server = new TestServer();

    @TempDir
    Path folder;

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "allkeys-lfu", "allkeys-random"})
    void aCacheStaysAtItsLimitInEveryDatabase(String policy) {
        server.check("CONFIG SET maxmemory 1000000 maxmemory-policy " + policy);
        for (int database = 0; database < 3; database++) {
            server.check("SELECT " + database);
            assertThat(bulk("SET k# " + VALUE, 0, 10_000)).containsOnlyKeys("+OK");
            advanceMs(1000);
        }
        assertThat(info("used_memory")).isBetween(950_000L, 1_000_000L);
        assertThat(info("evicted_keys")).isGreaterThan(25_000);
        server.check("SELECT 0");
        assertThat(size()).isLessThan(200);
    }

    @ParameterizedTest
    @ValueSource(strings = {"volatile-lru", "volatile-lfu", "volatile-random", "volatile-ttl"})
    void aVolatilePolicySparesKeysWithoutADeadline(String policy) {
        server.check("CONFIG SET maxmemory 1000000 maxmemory-policy " + policy);
        assertThat(bulk("SET cached# " + VALUE + " EX 1000", 0, 10_000)).containsOnlyKeys("+OK");
        bulk("PERSIST cached#", 9000, 10_000);
        int persistent = bulk("TTL cached#", 9000, 10_000).get(":-1");
        Map<String, Integer> replies = bulk("SET kept# " + VALUE, 0, 5000);
        assertThat(replies).containsOnlyKeys("+OK", OOM);
        assertThat(size()).isEqualTo(persistent + replies.get("+OK"));
        server.check("DEL kept0 kept1 kept2 kept3 -> :4");
    }

    @ParameterizedTest
    @ValueSource(strings = {"allkeys-lru", "volatile-lru", "allkeys-lfu", "volatile-lfu"})
    void keysInUseSurviveEvenWithinOneSecond(String policy) {
        server.check("CONFIG SET maxmemory-policy " + policy);
        bulk("SET old# " + VALUE + " EX 1000", 0, 4000);
        advanceMs(50);
        bulk("GET old#", 0, 1000);
        server.check("CONFIG SET maxmemory " + info("used_memory"));
        bulk("SET new# " + VALUE + " EX 1000", 0, 1500);
        assertThat(bulk("EXISTS old#", 0, 1000).get(":1")).isGreaterThan(990);
    }

    @Test
    void volatileTtlTakesTheKeysThatExpireFirst() {
        bulk("SET k# " + VALUE + " EX #", 1000, 5000);
        server.check("CONFIG SET maxmemory-policy volatile-ttl maxmemory " + info("used_memory") * 3 / 4);
        awaitLimit();
        assertThat(bulk("EXISTS k#", 1000, 1500).getOrDefault(":1", 0)).isLessThan(150);
        assertThat(bulk("EXISTS k#", 3500, 5000).get(":1")).isGreaterThan(1490);
    }

    @Test
    void aCacheMakesRoomForABlockThatItHadToRefuse() {
        server.close();
        server = new TestServer(TestServer.config("--maxmemory-policy", "allkeys-random"), 24 << 20);
        bulk("SET k# " + "v".repeat(10_000), 0, 6000);
        for (int i = 0; i < 10; i++) {
            String command = "SETRANGE large" + i + " 1399999 x";
            Await.until("there is room", () -> server.run(command).equals(":1400000"));
        }
    }

    @Test
    void writesGoOnWhileALoweredLimitIsReached() {
        server.check("DEBUG POPULATE 200000\nCONFIG SET maxmemory-policy allkeys-lru maxmemory-eviction-tenacity 0");
        Client client = server.client();
        client.send("CONFIG", "SET", "maxmemory", "100kb")
                .send("SET", "a", 1)
                .send("DBSIZE")
                .flush();
        assertThat(client.read() + " " + client.read()).isEqualTo("+OK +OK");
        assertThat(Long.parseLong(client.read().text())).isGreaterThan(100_000);
        awaitLimit();
        assertThat(size()).isGreaterThan(1000);
    }

    @Test
    void noWriterOutrunsEviction() {
        server.check("DEBUG POPULATE 200000");
        long limit = info("used_memory");
        server.check("CONFIG SET maxmemory-policy allkeys-lru maxmemory-eviction-tenacity 0 maxmemory " + limit);
        advanceMs(1000);
        assertThat(bulk("SETRANGE big# 499999 x", 0, 100)).containsOnlyKeys(":500000");
        assertThat(info("used_memory_peak")).isLessThan(limit + limit / 16 + 700_000);
    }

    @Test
    void aRequestLargerThanTheLimitEvictsNothing() {
        server.check("CONFIG SET maxmemory-policy allkeys-lru maxmemory 100kb\nSET a 1");
        assertThat(server.client().call("SET", "big", "v".repeat(200_000))).hasToString(OOM);
        server.check("DBSIZE -> :1");
    }

    @Test
    void nothingIsEvictedInsideATransaction() {
        server.check("""
                CONFIG SET maxmemory-policy allkeys-random maxmemory 100kb
                MULTI
                SET a 1
                SETRANGE b 200000 x
                SET c 1
                DBSIZE
                EXEC -> [+OK, :200001, +OK, :3]
                EXISTS b -> :0""");
    }

    @Test
    void anEvictionIsAnnouncedAndTripsAWatch() {
        server.check("CONFIG SET notify-keyspace-events Ee maxmemory-policy allkeys-lfu\nSET a 1\nWATCH a");
        Client listener = server.connect();
        listener.call("SUBSCRIBE", "__keyevent@0__:evicted");
        server.check("CONFIG SET maxmemory 1\nSET b 1 -> " + OOM);
        assertThat(listener.read().texts()).last().isEqualTo("a");
        server.check("CONFIG SET maxmemory 0\nMULTI\nEXEC -> nil-array");
    }

    @Test
    void theLogReplaysEvictionsAndALoadMakesNone() {
        String[] options = {"--dir", folder.toString(), "--appendonly", "yes", "--maxmemory-policy", "allkeys-lru"};
        restart(options);
        bulk("RPUSH list# " + VALUE, 0, 5000);
        server.check("CONFIG SET maxmemory 500000");
        bulk("RPUSH list# " + VALUE, 0, 5000);
        awaitLimit();
        String digest = server.run("DEBUG DIGEST");
        restart(options[0], options[1], options[2], options[3], options[4], options[5], "--maxmemory", "500000");
        server.check("DEBUG DIGEST -> " + digest);
        assertThat(info("evicted_keys")).isZero();
    }

    @Test
    void aRunningSnapshotKeepsTheKeysThatAreEvicted() {
        restart("--dir", folder.toString(), "--maxmemory-policy", "allkeys-random");
        server.check("DEBUG POPULATE 3000");
        bulk("SADD large member#", 0, 5000);
        String digest = server.run("DEBUG DIGEST");
        server.check("CONFIG SET rdb-key-save-delay 100\nBGSAVE\nCONFIG SET maxmemory 1");
        Await.until("all is evicted", () -> size() == 0);
        server.check("CONFIG SET rdb-key-save-delay 0 maxmemory 0");
        server.awaitInfo("rdb_saves", 1);
        server.check("DEBUG RELOAD NOSAVE\nDEBUG DIGEST -> " + digest);
    }

    @Test
    void flushedDataThatASnapshotHoldsCausesNoEviction() {
        restart("--dir", folder.toString(), "--maxmemory-policy", "allkeys-lru");
        bulk("SET old# " + VALUE, 0, 3000);
        server.check("CONFIG SET rdb-key-save-delay 10000000 maxmemory " + info("used_memory") + "\nBGSAVE\nFLUSHALL");
        assertThat(bulk("SET new# " + VALUE, 0, 2000)).containsOnlyKeys("+OK");
        assertThat(info("mem_not_counted_for_evict")).isGreaterThan(600_000);
        server.check("CONFIG SET rdb-key-save-delay 0");
        server.awaitInfo("lazyfreed_objects", 3000);
        assertThat(size()).isEqualTo(2000);
    }

    @Test
    void aCacheEvictsAtTheBudgetAsValueSizesShift() {
        server.close();
        server = new TestServer(TestServer.config("--maxmemory-policy", "allkeys-random"), 48 << 20);
        for (int size : new int[] {300, 3000, 100_000, 1_500_000, 1000}) {
            String command = "SET " + size + ":# " + "v".repeat(size);
            assertThat(bulk(command, 0, (48 << 20) / size)).containsOnlyKeys("+OK");
            assertThat(info("used_memory")).as("after values of " + size).isGreaterThan(12 << 20);
        }
    }

    private void restart(String... options) {
        server.close();
        server = new TestServer(options);
    }

    /** The clock of last use is read after each turn. */
    private void advanceMs(long ms) {
        server.advanceMs(ms);
        server.check("PING");
    }

    private void awaitLimit() {
        Await.until("memory is within its limit", () -> info("used_memory") <= info("maxmemory"));
    }

    private Map<String, Integer> bulk(String command, int first, int end) {
        return Bulk.run(server.client(), command, first, end);
    }

    private long info(String field) {
        return Bulk.info(server.client(), field);
    }

    private long size() {
        return Long.parseLong(server.client().call("DBSIZE").text());
    }
}
