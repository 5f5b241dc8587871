package dev.kermes.server.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A cache that is filled on each miss, under keys of Zipf's distribution, beside Redis with as much room for data. */
class HitRateTest {
    private static final int KEYS = 20_000;
    private static final int REQUESTS = 60_000;
    private static final int PIPELINE = 50;

    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"allkeys-lru, 32", "allkeys-lru, 1000", "allkeys-lfu, 32", "allkeys-lfu, 1000"})
    void isAboveThatOfRedis(String policy, int valueBytes) {
        try (TestServer server = new TestServer("--maxmemory-policy", policy);
                ServerProcess redis = ServerProcess.redis(folder, "--maxmemory-policy", policy);
                Client other = redis.connect()) {
            assertThat(hits(server.client(), valueBytes, () -> server.advanceMs(5)))
                    .isGreaterThan(hits(other, valueBytes, () -> {}));
        }
    }

    private static long hits(Client client, int valueBytes, Runnable betweenBatches) {
        client.call("CONFIG", "SET", "maxmemory", Bulk.info(client, "used_memory") + KEYS / 10 * (valueBytes + 100L));
        double[] cumulative = new double[KEYS];
        Arrays.setAll(cumulative, rank -> 1.0 / (rank + 1) + (rank == 0 ? 0 : cumulative[rank - 1]));
        SplittableRandom random = new SplittableRandom(1);
        String value = "v".repeat(valueBytes);
        for (int sent = 0; sent < REQUESTS; sent += PIPELINE) {
            for (int i = 0; i < PIPELINE; i++) {
                int rank = ~Arrays.binarySearch(cumulative, random.nextDouble(cumulative[KEYS - 1]));
                client.send("TOUCH", "key:" + rank).send("SET", "key:" + rank, value, "NX");
            }
            client.flush();
            for (int i = 0; i < 2 * PIPELINE; i++) {
                client.read();
            }
            betweenBatches.run();
        }
        return Bulk.info(client, "keyspace_hits");
    }
}
