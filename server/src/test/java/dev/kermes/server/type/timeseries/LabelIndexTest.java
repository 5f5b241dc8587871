package dev.kermes.server.type.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.Bulk;
import dev.kermes.server.TestServer;
import dev.kermes.testkit.Await;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Queries by label, however keys come and go. */
class LabelIndexTest {
    private static final List<String> CHANGES = List.of(
            "TS.ADD A 1 1 LABELS x N y N",
            "TS.CREATE A LABELS x N",
            "TS.CREATE A LABELS x 0 x N",
            "TS.ALTER A LABELS y N x N",
            "TS.ALTER A LABELS",
            "TS.CREATE A LABELS y N x N",
            "DEL A",
            "UNLINK A",
            "SET A 1",
            "SUNIONSTORE A none",
            "PEXPIRE A 5",
            "RENAME A B",
            "MOVE A N",
            "COPY A B REPLACE",
            "COPY A B DB N REPLACE",
            "SWAPDB 0 1",
            "SELECT N",
            "TS.CREATERULE A B AGGREGATION sum 5");

    @Test
    void agreesWithTheKeys(@TempDir Path folder) {
        Random random = new Random(1);
        try (TestServer server = new TestServer("--dir", folder.toString())) {
            Client client = server.client();
            long empty = Bulk.info(client, "used_memory_dataset");
            for (int round = 1; round <= 1200; round++) {
                client.call(
                        Stream.of(CHANGES.get(random.nextInt(CHANGES.size())).split(" "))
                                .map(word -> word.matches("[AB]")
                                        ? "k" + random.nextInt(6)
                                        : word.equals("N") ? "" + random.nextInt(2) : word)
                                .toArray());
                server.advanceMs(1);
                if (round % 10 == 0) {
                    client.call("RESTORE", "k0", 0, client.call("DUMP", "k1").text(), "REPLACE");
                }
                if (round % 150 == 0) {
                    server.check(round % 300 == 0 ? "DEBUG RELOAD" : "FLUSHDB ASYNC");
                }
                List<String> expected = client.call("KEYS", "*").texts().stream()
                        .filter(key -> client.run("TS.INFO " + key).contains("[\"x\", \"1\"]"))
                        .sorted()
                        .toList();
                assertThat(client.call("TS.QUERYINDEX", "x=1").texts()).isEqualTo(expected);
            }
            server.check("SELECT 0\nDEL k0 k1 k2 k3 k4 k5\nSELECT 1\nDEL k0 k1 k2 k3 k4 k5");
            Await.until("the index is gone with the keys", () -> Bulk.info(client, "used_memory_dataset") == empty);
        }
    }

    @Test
    void forgetsEvictedKeysAndIsCounted() {
        try (TestServer server = new TestServer("--maxmemory-policy", "allkeys-random")) {
            Client client = server.client();
            long empty = Bulk.info(client, "used_memory");
            Bulk.run(client, "TS.ADD sensor:# 1 1 LABELS kind temperature id #", 0, 8000);
            long used = Bulk.info(client, "used_memory") - empty;
            assertThat(8000
                            * Long.parseLong(client.call("MEMORY", "USAGE", "sensor:5000")
                                    .text()))
                    .isBetween(used * 85 / 100, used * 115 / 100);
            server.check("CONFIG SET maxmemory " + (empty + used / 2));
            Await.until("keys are evicted", () -> Bulk.info(client, "used_memory") <= empty + used / 2);
            server.check("CONFIG SET maxmemory 0");
            assertThat(client.call("TS.QUERYINDEX", "kind=temperature").texts())
                    .hasSizeBetween(1, 5000)
                    .isEqualTo(
                            client.call("KEYS", "*").texts().stream().sorted().toList());
        }
    }
}
