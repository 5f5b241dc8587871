package dev.kermes.server.cluster;

import static dev.kermes.server.cluster.TestCluster.address;
import static dev.kermes.server.cluster.TestCluster.await;
import static dev.kermes.server.cluster.TestCluster.id;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.NewerSamples;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.NewerServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** CLUSTER MIGRATION between real servers. Keys with the tag b start at {@link #low}. */
class MigrationTest {
    private final TestCluster cluster = new TestCluster();
    private final TestServer low = cluster.low;
    private final TestServer high = cluster.high;

    @AfterEach
    void stop() {
        cluster.close();
    }

    @Test
    void everyKindOfValueArrivesWholeAndQuietly() {
        TestServer lowCopy = cluster.addReplica(low);
        TestServer highCopy = cluster.addReplica(high);
        low.check("""
                DEBUG POPULATE 3000 {b}
                SET {b}timed 1 PX 5000
                SETRANGE {b}long 3000000 end
                PEXPIRE {b}long 7000
                HSET {b}hash f 1 g 2
                HPEXPIRE {b}hash 6000 FIELDS 1 f
                ZADD {b}zset 1.5 m inf n
                BF.ADD {b}bloom x
                CF.ADD {b}cuckoo x
                CMS.INITBYDIM {b}cms 50 2
                TOPK.RESERVE {b}topk 3
                TOPK.ADD {b}topk x
                TDIGEST.CREATE {b}tdigest
                TDIGEST.ADD {b}tdigest 2 1
                XGROUP CREATE {b}stream g 0 MKSTREAM
                SET c 1
                """);
        low.client()
                .call(
                        "EVAL",
                        "for i=1,20000 do redis.call('rpush','{b}list',i) redis.call('sadd','{b}set','m'..i)"
                                + " redis.call('xadd','{b}stream','*','f',i) end",
                        0);
        low.check("XREADGROUP GROUP g reader COUNT 3000 STREAMS {b}stream >");
        low.client()
                .call("FUNCTION", "LOAD", "#!lua name=lib\nredis.register_function('one', function() return 1 end)");
        String digest = low.run("DEBUG DIGEST");
        String stream = low.run("XINFO STREAM {b}stream");
        List<Client> listeners = new ArrayList<>();
        for (TestServer node : List.of(low, lowCopy, high, highCopy)) {
            low.check("WAIT 1 0");
            node.check("CONFIG SET notify-keyspace-events EA");
            listeners.add(node.connect());
            listeners.get(listeners.size() - 1).run("PSUBSCRIBE *");
        }
        Client blocked = low.connect().send("BLPOP", "{b}none", 0).flush();
        Client subscriber = low.connect();
        subscriber.run("SSUBSCRIBE b");
        low.awaitInfo("blocked_clients", 1);

        String id = migrate(high, "3000 4000 7365 7365");

        assertThat(high.run("DEBUG DIGEST")).isEqualTo(digest);
        assertThat(highCopy.run("DEBUG DIGEST")).isEqualTo(digest);
        assertThat(high.run("XINFO STREAM {b}stream")).isEqualTo(stream);
        high.check(
                "PTTL {b}timed -> :5000\nPTTL {b}long -> :7000\nHPTTL {b}hash FIELDS 1 f -> [:6000]\nFCALL one 0 -> :1");
        low.check("GET b -> -MOVED 3300 " + address(high) + "\nDBSIZE -> :0");
        assertThat(blocked.read()).hasToString("-MOVED 3300 " + address(high));
        assertThat(subscriber.read().texts()).startsWith("sunsubscribe", "b");
        await(low, "CLUSTER MIGRATION STATUS ID " + id, "\"migrate\", \"state\", \"completed\"");
        assertThat(high.run("CLUSTER MIGRATION STATUS ALL"))
                .startsWith("[[\"id\", \"%s\", \"slots\", \"3000-4000 7365-7365\", \"source\", \"%s\", \"dest\", \"%s\""
                        .formatted(id, id(low), id(high)));
        await(lowCopy, "DEBUG DIGEST", "0".repeat(40));
        low.check("PUBLISH last word");
        listeners.forEach(listener -> assertThat(listener.read().texts()).endsWith("last", "word"));
    }

    @Test
    void theValuesAndMetadataOfMissingModulesArrive(@TempDir Path folder) throws IOException {
        NewerSamples.copy(NewerServer.REDIS_8, "modules.rdb", folder.resolve("dump.rdb"));
        try (TestServer origin = new TestServer("--dir", folder.toString())) {
            for (String key : List.of("vectors", "tagged")) {
                String payload = origin.client().call("DUMP", key).text();
                assertThat(low.client().call("RESTORE", "{b}" + key, 5000, payload))
                        .hasToString("+OK");
            }
        }
        low.check("COPY {b}tagged {b}large -> :1");
        low.client().call("EVAL", "for i=1,9000 do redis.call('hset','{b}large',i,'value'..i) end", 0);
        String digest = low.run("DEBUG DIGEST");

        migrate(high, "3300 3300");

        assertThat(high.run("DEBUG DIGEST")).isEqualTo(digest);
        high.check("TYPE {b}vectors -> +vectorset\nPTTL {b}tagged -> :5000");
        for (String key : List.of("{b}tagged", "{b}large")) {
            assertThat(high.client().call("DUMP", key).text()).contains("document-7");
        }
    }

    @Test
    void aClientThatWritesThroughoutLosesNothing() {
        low.check("DEBUG POPULATE 20000 {b}");
        low.client().call("EVAL", "for i=1,60000 do redis.call('rpush','{b}list'..i%2,'item'..i) end", 0);
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<Integer> writer = CompletableFuture.supplyAsync(() -> {
            List<Client> clients = new ArrayList<>(List.of(low.connect(), high.connect()));
            int round = 0;
            while (!isOver.get()) {
                round++;
                assertThat(call(clients, "INCR {b}count")).isEqualTo(":" + round);
                assertThat(call(clients, "LMOVE {b}list0 {b}list1 LEFT RIGHT")).startsWith("\"item");
                assertThat(call(clients, "LMOVE {b}list1 {b}list0 LEFT RIGHT")).startsWith("\"item");
                assertThat(call(clients, "RENAME {b}:" + round % 20_000 + " {b}spare"))
                        .isEqualTo("+OK");
                assertThat(call(clients, "RENAME {b}spare {b}:" + round % 20_000))
                        .isEqualTo("+OK");
                call(clients, "PFADD {b}seen " + round);
                assertThat(call(clients, "PFCOUNT {b}seen")).startsWith(":");
            }
            return round;
        });
        for (TestServer target : List.of(high, low, high)) {
            migrate(target, "3300 3300");
        }
        isOver.set(true);
        high.check("GET {b}count -> \"" + writer.join() + "\"\nLLEN {b}list0 -> :30000\nDBSIZE -> :20004");
        assertThat(Stream.of("0", "1")
                        .flatMap(n -> high.client().call("LRANGE", "{b}list" + n, 0, -1).texts().stream())
                        .distinct())
                .hasSize(60_000);
    }

    @Test
    void importedKeysAreInvisibleAndGoWithACancelOrARestart(@TempDir Path folder) {
        String[] options = {"--dir", folder.toString(), "--appendonly", "yes", "--cluster-config-file", "nodes.conf"};
        TestServer target = cluster.addPrimary(options);
        TestServer copy = cluster.addReplica(target);
        // It never hears that the target is ready, so the data stays half-way.
        low.check("DEBUG POPULATE 500 {b}\nSET b 1 PX 10\nDEBUG DROP-CLUSTER-PACKET-FILTER 75");
        String digest = low.run("DEBUG DIGEST");
        String id = start(target, "3300 3300");
        await(target, "CLUSTER MIGRATION STATUS ALL", "takeover");
        await(copy, "DEBUG DIGEST", digest);
        target.advanceMs(1000);
        for (TestServer node : List.of(target, copy)) {
            node.check("""
                    DBSIZE -> :0
                    KEYS * -> []
                    SCAN 0 COUNT 1000 -> ["0", []]
                    CLUSTER COUNTKEYSINSLOT 3300 -> :0
                    CLUSTER GETKEYSINSLOT 3300 9 -> []
                    """);
            assertThat(node.client().call("RANDOMKEY")).hasToString(low.run("GET {b}none"));
            assertThat(node.run("INFO keyspace")).doesNotContain("db0");
        }
        target.check("CLUSTER MIGRATION IMPORT 3000 3300 -> -ERR overlapping import exists for slot range: 3000-3300");
        target.check("CLUSTER MIGRATION IMPORT 1 1 -> -ERR another ASM task is already in progress");
        assertThat(low.run("CLUSTER SETSLOT 3300 STABLE"))
                .startsWith("-ERR Slot 3300 is currently in an active atomic");
        assertThat(target.run("DEBUG DIGEST")).as("nothing has expired").isEqualTo(digest);

        target.check("CLUSTER MIGRATION CANCEL ID " + id + " -> :1\nCLUSTER MIGRATION CANCEL ALL -> :0");
        await(copy, "DEBUG DIGEST", "0".repeat(40));
        low.check("DEL b -> :1");

        start(target, "3300 3300");
        await(target, "CLUSTER MIGRATION STATUS ALL", "takeover");
        cluster.stop(copy);
        target.check("CONFIG SET shutdown-timeout 0");
        cluster.stop(target);
        TestServer restarted = cluster.add(options);
        restarted.check("DBSIZE -> :0");
        assertThat(restarted.run("CLUSTER NODES")).doesNotContain("[3300");
        low.check("SET b 2\nDBSIZE -> :501");
    }

    @Test
    void aFlushOrAFullTargetLeavesTheSlotsWhereTheyAre() {
        low.check("DEBUG POPULATE 100 {b} 100000");
        high.check("CONFIG SET maxmemory 5mb");
        await(high, "CLUSTER MIGRATION STATUS ID " + start(high, "3300 3300"), "\"failed\", \"last_error\", \"OOM");
        await(high, "DEBUG DIGEST", "0".repeat(40));

        high.check("CONFIG SET maxmemory 0");
        low.check("DEBUG DROP-CLUSTER-PACKET-FILTER 75");
        String status = "CLUSTER MIGRATION STATUS ID " + start(high, "3300 3300");
        await(high, status, "takeover");
        high.check("FLUSHALL");
        await(high, status, "canceled");
        low.check("DEBUG DROP-CLUSTER-PACKET-FILTER -1\nSET b 1\nDBSIZE -> :101");
    }

    @Test
    void aCacheEvictsItsOwnKeysToMakeRoom() {
        low.check("DEBUG POPULATE 200 {b} 10000");
        high.check("DEBUG POPULATE 600 {a} 10000\nCONFIG SET maxmemory-policy allkeys-random");
        high.check("CONFIG SET maxmemory " + high.client().info("used_memory"));
        migrate(high, "3300 3300");
        assertThat(high.run("CLUSTER MIGRATION STATUS ALL")).contains("\"retries\", :0");
        assertThat(high.client().info("evicted_keys")).isNotEqualTo("0");
    }

    @Test
    void theTargetLogsInAsAReplicaWouldAndTheSecretOpensNothing() {
        low.check("SET b 1\nCONFIG SET requirepass sesame");
        await(high, "CLUSTER MIGRATION STATUS ID " + start(high, "3300 3300"), "NOAUTH");
        assertThat(low.connect()
                        .call("AUTH", "internal connection", "0".repeat(40))
                        .toString())
                .startsWith("-ERR Kermes allows no internal connection");
        await(high, "DEBUG INTERNAL_SECRET", low.run("DEBUG INTERNAL_SECRET"));
        high.check("CONFIG SET masterauth sesame");
        migrate(high, "3300 3300");
        high.check("GET b -> \"1\"");
    }

    @Test
    void slotsAreSentOnlyToAUserWhoCouldReadThemAnyway() {
        low.check("""
                SET b 1
                ACL SETUSER app on >word ~app:* +@read +cluster
                ACL SETUSER replica on >word +psync +cluster|syncslots
                ACL SETUSER reader on >word %R~* +cluster|syncslots
                """);
        high.check("CONFIG SET masteruser app masterauth word");
        await(high, "CLUSTER MIGRATION STATUS ID " + start(high, "3300 3300"), "NOPERM slots are sent only");
        high.check("CONFIG SET masteruser reader");
        migrate(high, "1 1");
        high.check("CONFIG SET masteruser replica");
        migrate(high, "3300 3300");
        high.check("GET b -> \"1\"");
    }

    @Test
    void theSourceSendsLittleMoreThanHasBeenAcknowledged() {
        low.check("DEBUG POPULATE 1000 {b} 50000");
        Client target = low.connect();
        String id = "1".repeat(40);
        assertThat(target.call("CLUSTER", "SYNCSLOTS", "SYNC", id, id, id(high), 3300, 3300))
                .hasToString("+OK");
        int values = 0;
        while (!target.read().texts().equals(List.of("PING"))) {
            values++;
        }
        assertThat(values).isBetween(1, 200);

        target.send("CLUSTER", "SYNCSLOTS", "ACK", Long.MAX_VALUE).flush();
        await(low, "CLUSTER MIGRATION STATUS ALL", "the target has acknowledged what was not sent");
        migrate(high, "3300 3300");
        high.check("DBSIZE -> :1000");
    }

    @Test
    void badRequestsChangeNothing() {
        cluster.addReplica(low)
                .check("CLUSTER MIGRATION IMPORT 9000 9000 -> -ERR slot migration not allowed on replica.");
        high.check("""
                CLUSTER MIGRATION IMPORT 1 -> -ERR wrong number of arguments for 'cluster|migration' command
                CLUSTER MIGRATION IMPORT 1 16384 -> -ERR Invalid or out of range slot
                CLUSTER MIGRATION IMPORT 2 1 -> -ERR start slot number 2 is greater than end slot number 1
                CLUSTER MIGRATION IMPORT 1 5 5 6 -> -ERR Slot 5 specified multiple times
                CLUSTER MIGRATION IMPORT 8000 9000 -> -ERR slots belong to different source nodes
                CLUSTER MIGRATION IMPORT 9000 9000 -> -ERR this node is already the owner of the slot range
                CLUSTER MIGRATION STATUS SOME -> -ERR unknown argument
                CLUSTER MIGRATION CANCEL ID -> -ERR wrong number of arguments for 'cluster|migration' command
                CLUSTER MIGRATION EXPORT 1 1 -> -ERR unknown argument
                CLUSTER SYNCSLOTS SYNC a b c 9000 9000 -> -ERR Invalid task id
                TRIMSLOTS RANGES 1 9000 9000 -> -ERR the slot 9000 is served by this node
                DEBUG POPULATE 5 {b}
                CLUSTER MIGRATION IMPORT 3300 3300 -> -ERR this node has keys in slot 3300. Run --cluster fix with --cluster-search-multiple-owners first
                TRIMSLOTS RANGES 1 3300 3300 -> +OK
                DBSIZE -> :0
                CLUSTER MIGRATION STATUS ALL -> []
                """);
        cluster.beginMove(1, low, high);
        high.check(
                "CLUSTER MIGRATION IMPORT 2 2 -> -ERR all slot states must be STABLE to start a slot migration task.");
    }

    /** Follows MOVED, and no other redirection. The client in use comes first. */
    private static String call(List<Client> clients, String command) {
        String reply = clients.get(0).run(command);
        if (reply.startsWith("-MOVED")) {
            clients.add(clients.remove(0));
            return clients.get(0).run(command);
        }
        return reply;
    }

    private static String start(TestServer target, String ranges) {
        Client.Value id = target.client().call((Object[]) ("CLUSTER MIGRATION IMPORT " + ranges).split(" ", -1));
        assertThat(id.text()).matches("[0-9a-f]{40}");
        return id.text();
    }

    private static String migrate(TestServer target, String ranges) {
        String id = start(target, ranges);
        await(target, "CLUSTER MIGRATION STATUS ID " + id, "completed");
        return id;
    }
}
