package dev.kermes.server.keyspace;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.TestServer;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
    @ParameterizedTest
    @CsvSource({
        "*, '', true", "?, '', false", "a*b*c, abxbc, true", "a*b, abx, false", "[c-a], b, true", "[^a-c], b, false",
        "[^a-c], d, true", "[\\]], ], true", "\\*, *, true", "\\*, a, false", "a\\, a\\, true", "[ab, b, true",
        "[], a, false", "A, a, false", "[a-\u00ff], \u00e9, true"
    })
    void matchesAsRedisDoes(String pattern, String text, boolean expected) {
        assertThat(matches(pattern, text)).isEqualTo(expected);
    }

    @Test
    void agreesWithRegularExpressions() {
        Random random = new Random(1);
        List<String> parts = List.of("a", "b", "*", "*", "?", "[ab]", "[^a]", "[b-c]");
        for (int i = 0; i < 20_000; i++) {
            String pattern = random.ints(random.nextInt(7), 0, parts.size())
                    .mapToObj(parts::get)
                    .collect(Collectors.joining());
            String text = random.ints(random.nextInt(8), 'a', 'd')
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            assertThat(matches(pattern, text))
                    .as("%s on %s", pattern, text)
                    .isEqualTo(text.matches(pattern.replace('?', '.').replace("*", ".*")));
        }
    }

    /** Trying every way to share the text among the stars would never end, and recursion would overflow the stack. */
    @Test
    void manyStarsAreNoHarderThanOne() {
        assertThat(matches("a*".repeat(100) + "b", "a".repeat(10_000))).isFalse();
        assertThat(matches("*?".repeat(100_000), "a".repeat(100_000))).isTrue();
    }

    @Test
    void aRunIsFoundWhereverItOverlapsItself() {
        Random random = new Random(2);
        for (int i = 0; i < 20_000; i++) {
            String run = random.ints(1 + random.nextInt(8), 'a', 'c')
                    .mapToObj(Character::toString)
                    .collect(Collectors.joining());
            String text =
                    random.ints(40, 'a', 'c').mapToObj(Character::toString).collect(Collectors.joining());
            assertThat(matches("*" + run + "*", text)).as("%s in %s", run, text).isEqualTo(text.contains(run));
        }
    }

    /** Each of these would take hours if the time were the product of the lengths. */
    @Test
    void aLongPatternIsNoHarderThanAShortOne() {
        String text = "a".repeat(20_000_000);
        String run = "a".repeat(200_000) + "b";
        for (String pattern : List.of("*" + run, "*" + run + "*", "*[" + "b".repeat(200_000) + "]*")) {
            assertThat(matches(pattern, text)).isFalse();
            assertThat(matches(pattern, text + "b")).isTrue();
        }
    }

    @Test
    void aPatternPastTheLimitsIsRefusedAndChangesNothing() {
        String widest = "?".repeat(Glob.MAX_WILD_RUN);
        assertThat(matches("*" + widest + "*", "a".repeat(200))).isTrue();
        try (TestServer server = new TestServer()) {
            for (String pattern : List.of("*" + widest + "a*", "a".repeat(Glob.MAX_BYTES + 1))) {
                for (String command :
                        List.of("KEYS", "SCAN 0 MATCH", "PSUBSCRIBE fine", "PUBSUB CHANNELS", "CONFIG GET")) {
                    assertThat(server.run(command + " " + pattern)).startsWith("-ERR pattern ");
                }
            }
            server.check("PUBSUB NUMPAT -> :0");
        }
    }

    private static boolean matches(String pattern, String text) {
        return new Glob(Slice.of(pattern)).matches(Slice.of(text));
    }
}
