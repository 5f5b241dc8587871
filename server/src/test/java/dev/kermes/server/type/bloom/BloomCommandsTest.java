package dev.kermes.server.type.bloom;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client.Value;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BloomCommandsTest {
    private static final String NO_MEMORY = "-ERR Insufficient memory to create filter";

    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void addsFindsAndDescribes() {
        server.check("""
                BF.ADD k a -> :1
                BF.MADD k a b -> [:0, :1]
                BF.MEXISTS k a c -> [:1, :0]
                BF.CARD k -> :2
                BF.INFO k -> [+Capacity, :100, +Size, :240, +Number of filters, :1, +Number of items inserted, :2, \
                +Expansion rate, :2]
                BF.INFO k items -> [:2]
                TYPE k -> +MBbloom--
                SCAN 0 TYPE MBbloom-- -> ["0", ["k"]]
                BF.INSERT small CAPACITY 2 ERROR 0.0001 NONSCALING ITEMS a b c a -> \
                [:1, :1, -ERR non scaling filter is full]
                BF.ADD small c -> -ERR non scaling filter is full
                HELLO 3
                BF.MADD k a c -> [#f, #t]
                BF.EXISTS missing a -> #f
                BF.INFO small EXPANSION -> %[+Expansion rate, _]
                """);
    }

    @Test
    void refusesBadUse() {
        server.check("""
                SET text x
                BF.ADD k a
                BF.RESERVE k 0.1 10 -> -ERR item exists
                BF.RESERVE n 0.1 0 -> -ERR capacity must be in the range [1, 1073741824]
                BF.RESERVE n nan 1 -> -ERR bad error rate
                BF.RESERVE n 0.1 1 EXPANSION -> -ERR no expansion
                BF.RESERVE n 0.1 1 NONSCALING EXPANSION 2 -> -Nonscaling filters cannot expand
                BF.RESERVE n 0.1 1 EXPANSION -1 -> -ERR expansion must be in the range [0, 32768]
                BF.INSERT n NOCREATE ITEMS a -> -ERR not found
                BF.INSERT n ERROR 1 ITEMS a -> -Bad error rate
                BF.INSERT n CAPACITY 5 ITEMS -> -ERR wrong number of arguments for 'bf.insert' command
                BF.INFO n -> -ERR not found
                BF.INFO k colour -> -Invalid information value
                BF.LOADCHUNK n 2 x -> -ERR not found
                BF.LOADCHUNK k 1 x -> -ERR invalid offset - no link found
                BF.LOADCHUNK k 146 xx -> -ERR invalid chunk - Too big for current filter
                BF.LOADCHUNK k -9223372036854775808 x -> -ERR received bad data
                BF.SCANDUMP k -9223372036854775808 -> [:0, ""]
                BF.EXISTS text x -> :0
                DBSIZE -> :2
                """);
        assertThat(List.of("BF.ADD text x", "BF.CARD text", "GET k"))
                .allMatch(command -> server.run(command).equals(TestServer.WRONG_TYPE));
    }

    @Test
    void refusesWhatCannotFitBeforeTakingAnyOfIt() {
        String peak = server.client().info("used_memory");
        for (long capacity : new long[] {2_000_000_000L, 1L << 50, Long.MAX_VALUE}) {
            server.check("BF.RESERVE k 0.01 " + capacity + " -> " + NO_MEMORY);
        }
        server.check("CONFIG SET maxmemory 50mb\nBF.INSERT k CAPACITY 100000000 ITEMS a -> " + NO_MEMORY);
        assertThat(server.client().info("used_memory")).isEqualTo(peak);
    }

    @Test
    void anItemThatFoundNoRoomIsNotAddedByAReplay(@TempDir Path folder) {
        String[] logged = {"--appendonly", "yes", "--dir", folder.toString()};
        try (TestServer first = new TestServer(logged)) {
            first.check("""
                    CONFIG SET maxmemory 20mb
                    BF.INSERT k CAPACITY 1 EXPANSION 20000000 ITEMS a b a -> [:1, -ERR problem inserting into filter, :0]
                    BF.ADD k c -> -ERR problem inserting into filter
                    """);
        }
        try (TestServer second = new TestServer(logged)) {
            second.check("BF.MEXISTS k a b c -> [:1, :0, :0]\nBF.INFO k FILTERS -> [:1]");
        }
    }

    @Test
    void takesItsDefaultsFromTheDirectivesAndAReplayDoesNot(@TempDir Path folder) {
        String[] logged = {"--appendonly", "yes", "--dir", folder.toString()};
        String made = """
                BF.DEBUG k -> ["size:1", "bytes:8 bits:64 hashes:3 hashwidth:64 capacity:7 size:1 ratio:0.25"]
                BF.INFO k EXPANSION -> [nil]
                BF.DEBUG fine -> ["size:0", "bytes:8 bits:64 hashes:17 hashwidth:64 capacity:1 size:0 ratio:1e-05"]
                """;
        try (TestServer first = new TestServer(logged)) {
            first.check("""
                    CONFIG SET bf-error-rate 0.9 bf-initial-size 7 bf-expansion-factor 0
                    CONFIG GET bf-error-rate -> ["bf-error-rate", "0.25"]
                    BF.ADD k a -> :1
                    BF.RESERVE fine 0.00001 1
                    """ + made);
            assertThat(first.run("CONFIG SET bf-error-rate 1")).contains("must be in the range");
        }
        try (TestServer second = new TestServer(logged)) {
            second.check(made);
        }
    }

    /** The allowance is three standard errors of the measurement. */
    @ParameterizedTest
    @CsvSource({
        "0.01, 50000 NONSCALING, 1, 0.8",
        "0.01, 50000, 1, 0.35",
        "0.01, 500, 7, 0.8",
        "0.001, 1000 EXPANSION 4, 4, 0.6",
        "0.05, 5000 EXPANSION 1, 10, 0.8"
    })
    void keepsItsErrorRate(double rate, String sizes, int layers, double leastShare) {
        server.check("BF.RESERVE k " + rate + " " + sizes);
        int items = 50_000;
        int probes = 200_000;
        yeses("BF.MADD", 1, items);
        server.check("BF.INFO k FILTERS -> [:" + layers + "]");
        assertThat(yeses("BF.MEXISTS", 1, items)).isEqualTo(items);
        double measured = (double) yeses("BF.MEXISTS", 2, probes) / probes;
        assertThat(measured).isBetween(leastShare * rate, rate + 3 * Math.sqrt(rate / probes));
    }

    private long yeses(String command, long seed, int items) {
        Random random = new Random(seed);
        long yeses = 0;
        for (int batch = 0; batch < items / 1000; batch++) {
            List<Object> words = new ArrayList<>(List.of(command, "k"));
            random.longs(1000).forEach(number -> words.add("user:" + number));
            yeses += server.client().call(words.toArray()).items().stream()
                    .map(Value::toString)
                    .filter(":1"::equals)
                    .count();
        }
        return yeses;
    }
}
