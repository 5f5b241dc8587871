package dev.kermes.server.type.timeseries;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A series and the destination of its rule, beside a sorted map. */
class SeriesModelTest {
    private static final long BUCKET_MS = 50;

    private final NavigableMap<Long, Double> model = new TreeMap<>();

    @AutoClose
    private final TestServer server;

    SeriesModelTest(@TempDir Path folder) {
        server = new TestServer("--dir", folder.toString());
    }

    @ParameterizedTest
    @CsvSource({
        "1, COMPRESSED, 48",
        "2, COMPRESSED, 512",
        "3, COMPRESSED, 4096",
        "4, UNCOMPRESSED, 56",
        "5, UNCOMPRESSED, 4096"
    })
    void holdsWhatAMapHolds(int seed, String encoding, int chunkBytes) {
        Random random = new Random(seed);
        server.check("TS.CREATE k DUPLICATE_POLICY last ENCODING " + encoding + " CHUNK_SIZE " + chunkBytes
                + "\nTS.CREATE greatest CHUNK_SIZE 48\nTS.CREATERULE k greatest AGGREGATION max " + BUCKET_MS);
        for (int round = 0; round < 150; round++) {
            long last = model.isEmpty() ? 0 : model.lastKey();
            long from = someTime(random);
            long to = from + random.nextInt(1 << random.nextInt(11));
            switch (random.nextInt(8)) {
                case 0 -> {
                    NavigableMap<Long, Double> range = model.subMap(from, true, to, true);
                    server.check("TS.DEL k " + from + " " + to + " -> :" + range.size());
                    range.clear();
                }
                case 1, 2, 3 ->
                    add(random, LongStream.generate(() -> someTime(random)).limit(5));
                case 4 -> add(random, LongStream.of(last + 1 + (random.nextLong() >>> (8 + random.nextInt(56)))));
                default -> {
                    int interval = 1 + random.nextInt(20);
                    add(random, LongStream.rangeClosed(1, random.nextInt(1, 90)).map(i -> last + i * interval));
                }
            }
            assertThat(samples("TS.RANGE k " + from + " " + to))
                    .containsExactlyEntriesOf(model.subMap(from, true, to, true));
            assertThat(samples("TS.REVRANGE k " + from + " " + to))
                    .containsExactlyEntriesOf(model.subMap(from, true, to, true).descendingMap());
            if (round % 30 == 29) {
                assertWhole();
                server.check("DEBUG RELOAD\nDEBUG DIGEST -> " + server.run("DEBUG DIGEST"));
            }
        }
    }

    private void assertWhole() {
        NavigableMap<Long, Double> greatest = new TreeMap<>();
        model.forEach((timestamp, value) ->
                greatest.merge(timestamp - timestamp % BUCKET_MS, value, (old, next) -> next > old ? next : old));
        assertThat(List.copyOf(samples("TS.REVRANGE k - +").entrySet()))
                .isEqualTo(List.copyOf(model.descendingMap().entrySet()));
        assertThat(samples("TS.RANGE k - + AGGREGATION max " + BUCKET_MS)).isEqualTo(greatest);
        assertThat(samples("TS.RANGE greatest - + LATEST")).isEqualTo(greatest);
    }

    /** Near a sample, and often near the last. */
    private long someTime(Random random) {
        List<Long> times = List.copyOf(model.keySet());
        int index = random.nextInt(4) == 0 ? times.size() - 1 : random.nextInt(times.size() + 1) - 1;
        return Math.max(0, (index < 0 ? 0 : times.get(index)) + random.nextInt(-30, 4));
    }

    private void add(Random random, LongStream timestamps) {
        List<Object> words = new ArrayList<>(List.of("TS.MADD"));
        int kind = random.nextInt(7);
        for (long timestamp : timestamps.toArray()) {
            double value = value(random, random.nextInt(10) == 0 ? random.nextInt(7) : kind, timestamp);
            words.addAll(List.of("k", timestamp, value));
            model.put(timestamp, value);
        }
        assertThat(server.client().call(words.toArray()).items()).allMatch(reply -> reply.type() == ':');
    }

    private static double value(Random random, int kind, long timestamp) {
        return switch (kind) {
            case 0 -> 7;
            case 1 -> (double) timestamp;
            case 2 -> random.nextInt(-50, 50) / 10.0;
            case 3 -> (double) (random.nextLong() >> random.nextInt(64)) / Math.pow(10, random.nextInt(12));
            case 4 -> Math.scalb(random.nextDouble() - 0.5, random.nextInt(-1070, 1020));
            case 5 -> random.nextFloat();
            default ->
                List.of(-0.0, 0.0, Double.MAX_VALUE, -0x1p53, 0x1p53 - 1, Double.MIN_VALUE)
                        .get(random.nextInt(6));
        };
    }

    private Map<Long, Double> samples(String query) {
        Map<Long, Double> samples = new LinkedHashMap<>();
        for (Client.Value row :
                server.client().call((Object[]) query.split(" ", -1)).items()) {
            assertThat(samples.put(
                            Long.parseLong(row.texts().get(0)),
                            Double.parseDouble(row.texts().get(1))))
                    .isNull();
        }
        return samples;
    }
}
