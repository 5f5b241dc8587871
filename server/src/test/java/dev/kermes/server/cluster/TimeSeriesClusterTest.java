package dev.kermes.server.cluster;

import static dev.kermes.server.cluster.TestCluster.await;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Keys with the tag b start at {@link #low}. */
class TimeSeriesClusterTest {
    private static final int SOURCES = 40;

    @AutoClose
    private final TestCluster cluster = new TestCluster();

    private final TestServer low = cluster.low;
    private final TestServer high = cluster.high;

    @Test
    void aNodeAnswersForItsOwnSlotsOnlyOnceThatIsAllowed() {
        low.check(
                "CONFIG SET ts-compaction-policy max:1s:0\nTS.ADD b 1 1 LABELS kind t\nTS.ADD {b}2 1 1 LABELS kind t");
        high.check("TS.ADD a 1 1 LABELS kind t");
        assertThat(low.run("TS.MGET FILTER kind=t"))
                .startsWith("-ERR TSDB: a node knows only the series in its own slots");
        low.check("""
                CONFIG SET ts-cluster-local-queries yes
                TS.QUERYINDEX kind=t -> ["b", "{b}2", "{b}2_MAX_1000"]
                TS.CREATERULE b c AGGREGATION max 1 -> -CROSSSLOT Keys in request don't hash to the same slot
                """);
    }

    /** Each sample closes a bucket, in a destination that may have been copied before its source or after it. */
    @Test
    void rulesMissNoSampleWhileTheirSlotMoves() {
        low.check("DEBUG POPULATE 10000 {b}\nCONFIG SET ts-compaction-policy sum:1m:0 ts-encoding uncompressed");
        Bulk.run(low.client(), "TS.ADD {b}s# 0 1 LABELS kind t", 0, SOURCES);
        low.client().call("EVAL", "for i=1,6000 do redis.call('TS.ADD', '{b}s0', i, i / 7) end", 0);
        AtomicBoolean isOver = new AtomicBoolean();
        CompletableFuture<Void> writer = CompletableFuture.runAsync(() -> {
            List<Client> clients = new ArrayList<>(List.of(low.connect(), high.connect()));
            for (int timestamp = 7000; !isOver.get(); timestamp++) {
                String command = "TS.ADD {b}s" + timestamp % SOURCES + " " + timestamp + " 1";
                String reply = clients.get(0).run(command);
                for (; reply.startsWith("-MOVED"); reply = clients.get(0).run(command)) {
                    clients.add(clients.remove(0));
                }
                assertThat(reply).isEqualTo(":" + timestamp);
            }
        });
        for (TestServer target : List.of(high, low, high)) {
            String id = target.client()
                    .call("CLUSTER", "MIGRATION", "IMPORT", 3300, 3300)
                    .text();
            await(target, "CLUSTER MIGRATION STATUS ID " + id, "completed");
        }
        isOver.set(true);
        writer.join();
        for (int i = 0; i < SOURCES; i++) {
            assertThat(high.run("TS.RANGE {b}s" + i + "_SUM_1 - + LATEST"))
                    .isEqualTo(high.run("TS.RANGE {b}s" + i + " - +"));
        }
        Stream.of(low, high).forEach(node -> node.check("CONFIG SET ts-cluster-local-queries yes"));
        assertThat(high.client().call("TS.QUERYINDEX", "kind=t").items()).hasSize(2 * SOURCES);
        low.check("TS.QUERYINDEX kind=t -> []");
    }
}
