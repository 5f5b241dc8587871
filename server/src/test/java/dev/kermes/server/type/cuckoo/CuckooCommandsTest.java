package dev.kermes.server.type.cuckoo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CuckooCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void addsCountsAndDeletes() {
        server.check("""
                CF.ADD k a -> :1
                CF.ADDNX k a -> :0
                CF.INSERT k ITEMS a b -> [:1, :1]
                CF.COUNT k a -> :2
                CF.DEL k b -> :1
                CF.DEL k b -> :0
                CF.MEXISTS k a b -> [:1, :0]
                CF.INFO k -> [+Size, :1080, +Number of buckets, :512, +Number of filters, :1, \
                +Number of items inserted, :2, +Number of items deleted, :1, +Bucket size, :2, +Expansion rate, :1, \
                +Max iterations, :20]
                TYPE k -> +MBbloomCF
                CF.RESERVE small 2 BUCKETSIZE 1 EXPANSION 0
                CF.SCANDUMP small 0 -> [:0, nil]
                CF.INSERT small ITEMS a a -> [:1, :-1]
                CF.ADD small a -> -Filter is full
                HELLO 3
                CF.INSERT small ITEMS a -> [#f]
                CF.INSERTNX k ITEMS a c -> [:0, :1]
                CF.EXISTS missing a -> #f
                """);
    }

    @Test
    void refusesBadUse() {
        server.check("""
                SET text x
                CF.ADD k a
                CF.RESERVE k 10 -> -ERR item exists
                CF.RESERVE n 3 -> -Capacity must be in the range [2 * BUCKETSIZE, 1073741824]
                CF.RESERVE n 9 BUCKETSIZE 256 -> -BUCKETSIZE: value must be in the range [1, 255]
                CF.RESERVE n 9 x EXPANSION -> -Couldn't parse EXPANSION
                CF.INSERT n NOCREATE ITEMS a -> -ERR not found
                CF.INSERT n CAPACITY 5 ITEMS -> -ERR wrong number of arguments for 'cf.insert' command
                CF.DEL text a -> -Not found
                CF.COUNT text a -> :0
                CF.LOADCHUNK n 1 x -> -Invalid header
                CF.LOADCHUNK k 1026 xx -> -Couldn't load chunk!
                CF.LOADCHUNK k -9223372036854775808 x -> -Couldn't load chunk!
                CONFIG SET cf-max-expansions 1
                CF.ADD k b -> -Maximum expansions reached
                CF.ADD n b -> -Maximum expansions reached
                DBSIZE -> :2
                """);
    }

    @Test
    void oneItemManyTimesStopsAtTheMostLayers() {
        server.check("CF.RESERVE k 2 BUCKETSIZE 1");
        assertThat(server.run("CF.INSERT k ITEMS" + " a".repeat(50_000))).endsWith(":-1]");
        assertThat(server.run("CF.DEBUG k")).contains("items:1024 ", "filters:1024 ");
    }

    @Test
    void anItemThatFoundNoRoomIsNotAddedByAReplay(@TempDir Path folder) {
        String[] logged = {"--appendonly", "yes", "--dir", folder.toString()};
        String state;
        try (TestServer first = new TestServer(logged)) {
            first.check("""
                    CONFIG SET maxmemory 20mb
                    CF.RESERVE k 1024 BUCKETSIZE 1 EXPANSION 32768
                    CF.INSERT k ITEMS a a a b -> [:1, :1, :-1, :-1]
                    CF.ADD k a -> -ERR Insufficient memory
                    """);
            state = first.run("CF.DEBUG k");
        }
        try (TestServer second = new TestServer(logged)) {
            second.check("CF.DEBUG k -> " + state);
        }
    }

    /** Buckets of three slots lie across pages. */
    @ParameterizedTest
    @ValueSource(strings = {"64 EXPANSION 2", "500 BUCKETSIZE 4", "96 BUCKETSIZE 3 EXPANSION 1024"})
    void neverMissesWhatAMultisetHolds(String sizes) {
        server.check("CF.RESERVE k " + sizes);
        Random random = new Random(1);
        List<Integer> model = new ArrayList<>();
        for (int step = 0; step < 4000; step++) {
            if (model.isEmpty() || random.nextInt(10) < (step < 2000 ? 8 : 3)) {
                model.add(random.nextInt(3000));
                server.check("CF.ADD k " + model.get(model.size() - 1) + " -> :1");
            } else {
                server.check("CF.DEL k " + model.remove(random.nextInt(model.size())) + " -> :1");
            }
        }
        server.check("CF.COMPACT k");
        assertThat(server.run("CF.DEBUG k")).contains("items:" + model.size() + " ");
        assertThat(server.run("CF.MEXISTS k " + join(model))).doesNotContain(":0");
        List<Integer> absent = IntStream.range(3000, 5000).boxed().toList();
        assertThat(server.run("CF.MEXISTS k " + join(absent)).split(":1")).hasSizeLessThan(200);
    }

    private static String join(List<Integer> items) {
        return items.stream().map(String::valueOf).collect(Collectors.joining(" "));
    }
}
