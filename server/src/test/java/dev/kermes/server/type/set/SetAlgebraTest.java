package dev.kermes.server.type.set;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Unions, intersections and differences of operands of all sizes, beside the JDK's collections. */
class SetAlgebraTest {
    private static final int MEMBERS_PER_COMMAND = 1000;

    @AutoClose
    private final TestServer server = new TestServer();

    /** The largest table has so many segments that its tags no longer start its members' hashes. */
    @ParameterizedTest
    @CsvSource({
        "30, 100, 0",
        "200, 200, 300",
        "150, 5000, 0",
        "3000, 4000, 0",
        "9000, 9000, 0",
        "9000, 20000, 0",
        "2000, 120000, 0"
    })
    void setsAndSortedSetsCombineAsMapsDo(int firstSize, int secondSize, int padding) {
        Random random = new Random(firstSize);
        Map<String, Integer> first = fill("a", firstSize, 2 * secondSize, padding, random);
        Map<String, Integer> second = fill("b", secondSize, 2 * secondSize, padding, random);
        Map<String, Integer> union = new HashMap<>(first);
        second.forEach((member, score) -> union.merge(member, score, Integer::sum));
        Map<String, Integer> shared = new HashMap<>(union);
        shared.keySet().removeIf(member -> !first.containsKey(member) || !second.containsKey(member));
        Map<String, Integer> own = new HashMap<>(first);
        own.keySet().removeAll(second.keySet());

        checkSets("SINTER", shared.keySet());
        checkSets("SUNION", union.keySet());
        checkSets("SDIFF", own.keySet());
        checkSortedSets("ZINTERSTORE", shared);
        checkSortedSets("ZUNIONSTORE", union);
        checkSortedSets("ZDIFFSTORE", own);
        server.check("SINTERCARD 3 sb sa sb -> :" + shared.size());
        server.check("ZINTERCARD 2 sb za -> :" + shared.size());
        server.check("ZINTERCARD 2 zb sa LIMIT 7 -> :7");
        server.check("SINTERCARD 2 sb sb -> :" + secondSize);
        server.check("ZRANGESTORE out zb 0 -1 -> :" + secondSize);
        checkOut(second);
    }

    @Test
    void aUnionOfIntegersIsSortedAndWidensOrBecomesATable() {
        server.check("""
                SADD small 3 -2 1 -> :3
                SADD wide 9223372036854775807 -9223372036854775808 1 70000 -> :4
                SADD last 9223372036854775807 -> :1
                SUNIONSTORE out small wide last small -> :6
                OBJECT ENCODING out -> "intset"
                """);
        assertThat(texts("SMEMBERS", "out"))
                .containsExactly("-9223372036854775808", "-2", "1", "3", "70000", "9223372036854775807");
        server.check("""
                CONFIG SET set-max-intset-entries 5 -> +OK
                SUNIONSTORE out small wide -> :6
                OBJECT ENCODING out -> "hashtable"
                """);
    }

    private void checkSets(String command, Set<String> expected) {
        server.check(command + "STORE out sa sb -> :" + expected.size());
        for (List<String> members : List.of(texts(command, "sa", "sb"), texts("SMEMBERS", "out"))) {
            assertThat(members.size()).as(command).isEqualTo(expected.size());
            assertThat(new HashSet<>(members).equals(expected)).as(command).isTrue();
        }
    }

    private void checkSortedSets(String command, Map<String, Integer> expected) {
        server.check(command + " out 2 za zb -> :" + expected.size());
        checkOut(expected);
    }

    private void checkOut(Map<String, Integer> expected) {
        List<String> ranked = new ArrayList<>();
        expected.entrySet().stream()
                .sorted(Map.Entry.<String, Integer>comparingByValue()
                        .thenComparing(Map.Entry::getKey, Comparator.naturalOrder()))
                .forEach(member ->
                        ranked.addAll(List.of(member.getKey(), member.getValue().toString())));
        assertThat(texts("ZRANGE", "out", 0, -1, "WITHSCORES").equals(ranked)).isTrue();
        int rank = expected.size() / 2;
        assertThat(server.client().call("ZRANK", "out", ranked.get(2 * rank)).text())
                .isEqualTo(Integer.toString(rank));
    }

    /** Stores the same members as a set and as a sorted set. */
    private Map<String, Integer> fill(String name, int size, int names, int padding, Random random) {
        Map<String, Integer> scores = new HashMap<>();
        while (scores.size() < size) {
            scores.put("m".repeat(padding + 1) + random.nextInt(names), random.nextInt(400) - 200);
        }
        List<String> members = List.copyOf(scores.keySet());
        for (int done = 0; done < size; done += MEMBERS_PER_COMMAND) {
            List<Object> plain = new ArrayList<>(List.of("SADD", "s" + name));
            List<Object> scored = new ArrayList<>(List.of("ZADD", "z" + name));
            for (String member : members.subList(done, Math.min(size, done + MEMBERS_PER_COMMAND))) {
                plain.add(member);
                scored.addAll(List.of(scores.get(member), member));
            }
            server.client().call(plain.toArray());
            server.client().call(scored.toArray());
        }
        return scores;
    }

    private List<String> texts(Object... command) {
        return server.client().call(command).texts();
    }
}
