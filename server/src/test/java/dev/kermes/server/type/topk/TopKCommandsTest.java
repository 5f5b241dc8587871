package dev.kermes.server.type.topk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class TopKCommandsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @Test
    void listsAndExpels() {
        server.check("""
                TOPK.RESERVE k 2 50 5 0.9 -> +OK
                TOPK.ADD k a b a -> [nil, nil, nil]
                TOPK.INCRBY k c 5 -> ["b"]
                TOPK.LIST k WITHCOUNT -> ["c", :5, "a", :2]
                TOPK.QUERY k a b -> [:1, :0]
                TOPK.COUNT k a b d -> [:2, :1, :0]
                TOPK.INFO k -> [+k, :2, +width, :50, +depth, :5, +decay, "0.9"]
                TYPE k -> +TopK-TYPE
                TOPK.RESERVE k 2 -> -TopK: key already exists
                TOPK.RESERVE n 0 -> -TopK: invalid k
                TOPK.RESERVE n 1 1 1 nan -> -TopK: invalid decay value. must be '<= 1' & '> 0'
                TOPK.RESERVE n 1 1 65537 1 -> -TopK: invalid depth, the most is 65536
                TOPK.ADD n a -> -TopK: key does not exist
                TOPK.LIST k x -> -WITHCOUNT keyword expected
                """);
        assertThat(server.run("TOPK.INCRBY k a 1 a 100001 a 1")).matches("\\[nil, -TopK: increment must [^]]*000]");
        server.check("TOPK.COUNT k a -> [:3]");
    }

    @Test
    void anItemKeepsItsZeroBytes() {
        Client client = server.client();
        server.check("TOPK.RESERVE k 2 50 5 0.9");
        client.call("TOPK.INCRBY", "k", "a\0b", 2, "", 1);
        client.call("RESTORE", "copy", 0, client.call("DUMP", "k").text());
        assertThat(client.call("TOPK.LIST", "copy").texts()).containsExactly("a\0b", "");
    }

    @Test
    void findsTheMostFrequentItemsOfAMap() {
        server.check("TOPK.RESERVE k 10 300 4 0.9");
        Random random = new Random(1);
        Map<String, Integer> model = new HashMap<>();
        for (int batch = 0; batch < 100; batch++) {
            List<String> items = random.doubles(500)
                    .mapToObj(draw -> "item" + (int) Math.pow(10_000, draw))
                    .toList();
            items.forEach(item -> model.merge(item, 1, Integer::sum));
            server.check("TOPK.ADD k " + String.join(" ", items));
        }
        List<String> listed =
                server.client().call("TOPK.LIST", "k", "WITHCOUNT").texts();
        List<Integer> highest =
                model.values().stream().sorted(Comparator.reverseOrder()).toList();
        for (int place = 0; place < 10; place++) {
            int count = model.get(listed.get(2 * place));
            assertThat(count).isCloseTo(highest.get(place), within(count / 20));
            assertThat(Integer.parseInt(listed.get(2 * place + 1))).isBetween(count * 9 / 10, count);
        }
    }

    /** What remains, or with a minus what the newcomer has, against trying each unit in turn. */
    @ParameterizedTest
    @CsvSource({
        "0.9, 5, 1",
        "0.9, 3, 4",
        "0.9, 40, 300",
        "0.9, 60, 20000",
        "0.999, 900, 700",
        "0.999, 300, 700",
        "1, 50, 80"
    })
    void decayFollowsItsDefinition(double rate, int count, int increment) {
        Random random = new Random(1);
        int rounds = increment > 1000 ? 200 : 2000;
        double defined = 0;
        double drawn = 0;
        for (int round = 0; round < rounds; round++) {
            int left = count;
            for (int units = increment; units > 0 && left > 0; units--) {
                left = random.nextDouble() >= Math.pow(rate, left) ? left : left > 1 ? left - 1 : -units;
            }
            defined += left;
            drawn += (double) Decay.apply(rate, count, increment, round);
        }
        assertThat(drawn / rounds).isCloseTo(defined / rounds, within(0.03 * Math.abs(defined / rounds) + 0.1));
    }
}
