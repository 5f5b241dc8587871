package dev.kermes.server.cluster;

import static dev.kermes.server.cluster.TestCluster.SLOT_A;
import static dev.kermes.server.cluster.TestCluster.SLOT_B;
import static dev.kermes.server.cluster.TestCluster.address;
import static dev.kermes.server.cluster.TestCluster.await;
import static dev.kermes.server.cluster.TestCluster.id;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RoutingTest {
    private static final String CROSS = "-CROSSSLOT Keys in request don't hash to the same slot";

    private final TestCluster cluster = new TestCluster();
    private final TestServer low = cluster.low;
    private final TestServer high = cluster.high;

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void sendsClientsToTheOwnerOfTheirKeys() {
        low.check("""
                SET b 1 -> +OK
                MSET {b}1 x {b}2 y -> +OK
                SET a 1 -> %1$s
                OBJECT ENCODING a -> %1$s
                XREAD STREAMS a 0 -> %1$s
                EVAL return 1 a -> %1$s
                WATCH a -> %1$s
                SSUBSCRIBE a -> %1$s
                MGET b c -> %2$s
                SORT b STORE c -> %2$s
                ZUNIONSTORE b 1 c -> %2$s
                DBSIZE -> :3
                CONFIG SET cluster-preferred-endpoint-type hostname
                GET a -> -MOVED 15495 ?:%3$d
                CONFIG SET cluster-preferred-endpoint-type unknown-endpoint
                GET a -> -MOVED 15495 :%3$d
                CONFIG SET cluster-preferred-endpoint-type hostname
                """.formatted(moved(), CROSS, high.port()));
        high.check("CONFIG SET cluster-announce-hostname high.example cluster-announce-port 7");
        await(low, "GET a", "-MOVED 15495 high.example:7");
    }

    @Test
    void aTransactionStaysInOneSlot() {
        low.check("""
                MULTI
                SET b 1 -> +QUEUED
                SET c 1 -> +QUEUED
                EXEC -> %s
                EXEC -> -ERR EXEC without MULTI
                MULTI
                SET a 1 -> %s
                EXEC -> -EXECABORT Transaction discarded because of previous errors.
                MULTI
                SET b 1
                """.formatted(CROSS, moved()));
        TestServer.check(low.connect(), "CLUSTER SETSLOT 3300 NODE " + id(high));
        low.check("EXEC -> -MOVED 3300 " + address(high) + "\nDBSIZE -> :0");
    }

    @Test
    void whileASlotMovesEachKeyIsServedInOnePlace() {
        high.check("MSET {a}gone 1 {a}stays 2\nSET {a}due 3 PX 5");
        cluster.beginMove(SLOT_A, high, low);
        high.advanceMs(6);
        high.check("""
                MIGRATE 127.0.0.1 %1$d {a}gone 0 5000 -> +OK
                MIGRATE 127.0.0.1 %1$d {a}gone 0 5000 -> +NOKEY
                INCR {a}stays -> :3
                INCR {a}gone -> %2$s
                SET {a}new 1 -> %2$s
                SET {a}due 1 -> %2$s
                MGET {a}gone {a}new -> %2$s
                MGET {a}gone {a}stays -> %3$s
                SPUBLISH a m -> :0
                MULTI
                SPUBLISH a m
                INCR {a}stays
                """.formatted(
                low.port(), "-ASK 15495 " + address(low), "-TRYAGAIN Multiple keys request during rehashing of slot"));
        TestServer.check(high.connect(), "MIGRATE 127.0.0.1 " + low.port() + " {a}stays 0 5000 -> +OK");
        high.check("EXEC -> -ASK 15495 " + address(low));
        low.check("""
                INCR {a}gone -> %1$s
                ASKING
                INCR {a}gone -> :2
                INCR {a}gone -> %1$s
                ASKING
                PING
                INCR {a}gone -> %1$s
                ASKING
                MGET {a}gone {a}new -> -TRYAGAIN Multiple keys request during rehashing of slot
                ASKING
                MGET {a}new {a}new -> [nil, nil]
                ASKING
                MULTI
                INCR {a}gone
                INCR {a}stays
                EXEC -> [:3, :4]
                GET {a}gone -> %1$s
                """.formatted(moved()));
        await(high, "CLUSTER COUNTKEYSINSLOT 15495", ":0");
        cluster.endMove(SLOT_A, high, low);
        low.check("MGET {a}gone {a}stays -> [\"3\", \"4\"]");
        high.check("GET a -> -MOVED 15495 " + address(low));
    }

    @Test
    void aScriptKeepsToTheSlotsThatItsFlagsAllow() {
        String both = "redis.call('set','b',1) return redis.call('set','c',1)";
        assertThat(eval(both)).isEqualTo("+OK");
        assertThat(eval("#!lua flags=allow-cross-slot-keys\n" + both)).isEqualTo("+OK");
        assertThat(eval("#!lua\n" + both))
                .startsWith("-ERR Script attempted to access keys that do not hash to the same slot");
        assertThat(eval("#!lua\nreturn redis.call('get','c')", "b")).contains("do not hash to the same slot");
        assertThat(eval("return redis.call('mget','b','c')")).startsWith("-ERR Command 'mget' in script attempted");
        assertThat(eval("return redis.call('get','a')")).startsWith("-ERR Script attempted to access a non local key");
        assertThat(eval("#!lua flags=no-cluster\nreturn 1"))
                .isEqualTo("-ERR Can not run script on cluster, 'no-cluster' flag is set.");
    }

    @Test
    void aScriptThatDeletesItsKeysWhileTheirSlotMovesRunsToItsEnd() {
        low.check("MSET b old {b}2 old");
        cluster.beginMove(SLOT_B, low, high);
        String renew = "redis.call('del',KEYS[1]) redis.call('rpush',KEYS[1],'new') redis.call('del',KEYS[1])"
                + " return redis.call('mset',KEYS[1],'new',KEYS[2],'new')";
        assertThat(eval(renew, "b", "{b}2")).isEqualTo("+OK");
        assertThat(eval("return redis.call('set','{b}other',1)", "b")).contains("non local key");
        low.check("MIGRATE 127.0.0.1 %1$d b 0 5000\nMIGRATE 127.0.0.1 %1$d {b}2 0 5000".formatted(high.port()));
        assertThat(eval("return redis.call('set','b',1)")).contains("non local key");
        low.check("SET b 1 -> -ASK 3300 " + address(high));
        high.check("ASKING");
        assertThat(high.client().call("EVAL", renew, 2, "b", "{b}2")).hasToString("+OK");
    }

    @Test
    void aClusterThatIsDownServesOnlyWhatItIsToldTo() {
        low.check("SET b 1");
        Client blocked = low.connect().send("BLPOP", "{b}list", 0).flush();
        low.awaitInfo("blocked_clients", 1);
        low.check("CLUSTER DELSLOTS 7365");
        await(low, "CLUSTER INFO", "cluster_state:fail");
        assertThat(blocked.read()).hasToString("-CLUSTERDOWN The cluster is down");
        low.check("""
                GET b -> -CLUSTERDOWN The cluster is down
                GET c -> -CLUSTERDOWN Hash slot not served
                SPUBLISH b m -> :0
                CONFIG SET cluster-allow-reads-when-down yes cluster-allow-pubsubshard-when-down no
                GET b -> "1"
                SET b 2 -> -CLUSTERDOWN The cluster is down and only accepts read commands
                SPUBLISH b m -> -CLUSTERDOWN The cluster is down
                CONFIG SET cluster-require-full-coverage no
                """);
        assertThat(eval("return redis.call('get','c')"))
                .startsWith("-ERR Script attempted to access a slot not served");
        await(low, "SET b 2", "+OK");
    }

    @Test
    void thoseWhoWaitOnASlotLearnThatItHasGone() {
        high.check("XGROUP CREATE {a}stream g $ MKSTREAM");
        Client popper = high.connect().send("BLPOP", "a", 0).flush();
        Client reader = high.connect()
                .send("XREADGROUP", "GROUP", "g", "me", "BLOCK", 0, "STREAMS", "{a}stream", ">")
                .flush();
        Client subscriber = high.connect();
        TestServer.check(subscriber, "SSUBSCRIBE a\nSSUBSCRIBE foo");
        high.awaitInfo("blocked_clients", 2);
        cluster.beginMove(SLOT_A, high, low);
        high.check("MIGRATE 127.0.0.1 " + low.port() + " {a}stream 0 5000");
        assertThat(reader.read()).hasToString("-ASK 15495 " + address(low));
        Client asker = low.connect();
        asker.run("ASKING");
        asker.send("BLPOP", "{a}list", 0).flush();
        low.awaitInfo("blocked_clients", 1);
        low.check("ASKING\nRPUSH {a}list x");
        assertThat(asker.read().texts()).containsExactly("{a}list", "x");
        assertThat(asker.run("LLEN {a}list")).isEqualTo(moved());
        cluster.endMove(SLOT_A, high, low);
        assertThat(popper.read()).hasToString("-MOVED 15495 " + address(low));
        assertThat(subscriber.read().texts()).containsExactly("sunsubscribe", "a", "1");
        high.check("PUBSUB SHARDCHANNELS -> [\"foo\"]");
    }

    @Test
    void aPatternWithAHashTagScansOnlyItsSlot() {
        low.check("DEBUG POPULATE 5000 x{b}\nDEBUG POPULATE 5000 {c}\nSET x{f}:1 1");
        low.check("SCAN 0 MATCH x{f}* -> [\"0\", [\"x{f}:1\"]]\nSCAN 0 MATCH {g}* -> [\"0\", []]");
        Set<String> found = new HashSet<>();
        String cursor = "0";
        do {
            List<Client.Value> step = low.client()
                    .call("SCAN", cursor, "MATCH", "x{b}*", "COUNT", 100)
                    .items();
            cursor = step.get(0).text();
            found.addAll(step.get(1).texts());
        } while (!cursor.equals("0"));
        assertThat(found)
                .hasSize(5000)
                .isEqualTo(Set.copyOf(low.client().call("KEYS", "x{b}*").texts()));
        for (String pattern : List.of("x{?}:1", "x{[bf]}:1", "*x{[^c]}:1", "x{*}:1")) {
            assertThat(low.client().call("KEYS", pattern).texts()).containsExactlyInAnyOrder("x{b}:1", "x{f}:1");
        }
    }

    @Test
    void refusesWhatNeedsOtherDatabasesOrSlots() {
        low.check("""
                SELECT 0 -> +OK
                SELECT 1 -> -ERR SELECT is not allowed in cluster mode
                SWAPDB 0 0 -> -ERR SWAPDB is not allowed in cluster mode
                MOVE b 1 -> -ERR MOVE is not allowed in cluster mode
                COPY b {b}2 DB 1 -> -ERR DB index is out of range
                COPY b {b}2 DB 0 -> :0
                REPLICAOF NO ONE -> -ERR REPLICAOF not allowed in cluster mode.
                FAILOVER -> -ERR FAILOVER not allowed in cluster mode. Use CLUSTER FAILOVER command instead.
                RPUSH b 1 2
                MSET {b}1 9 {b}2 8
                SORT b BY {b}* GET # GET {b}* -> ["2", "8", "1", "9"]
                SORT_RO b BY nosort -> ["1", "2"]
                """);
        for (String option : List.of("BY *{b}", "BY {b*}", "GET {c}*", "GET {}b*", "LIMIT 0 1 GET *")) {
            assertThat(low.run("SORT b " + option)).contains("option of SORT denied in Cluster mode");
        }
    }

    private String eval(String script, String... keys) {
        return low.client()
                .call(Stream.concat(Stream.of("EVAL", script, keys.length), Stream.of(keys))
                        .toArray())
                .toString();
    }

    private String moved() {
        return "-MOVED 15495 " + address(high);
    }
}
