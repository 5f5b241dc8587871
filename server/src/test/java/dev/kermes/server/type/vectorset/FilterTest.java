package dev.kermes.server.type.vectorset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class FilterTest {
    private static final String FILM = """
            { "skipped": {"year": [1, "]}"]}, "year": 1984, "rating": 4.5e0, "genre": "sci-fi", "seen": true, "note": null,
              "tags": ["a", 2, ["b"]], "id": "17", "city": "Z\\u00fcrich \\ud83d\\ude00\\n", "year": 0, "a_b-c": -1 }""";

    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(
            strings = {
                ".year >= 1980 and .year < 1990",
                ".genre == 'sci-fi' && (.rating > 5 || .seen)",
                "'sci' in .genre and not ('fy' in .genre) and '' in .genre",
                "'a' in .tags and '2' in .tags and !('b' in .genre)",
                ".id == 17 and .id in [17] and .year in ['1984', 3,] and !(.id in ['17.0'])",
                "(.note == null) and !.note and .note != 0",
                "2 ** 3 ** 2 == 512 and 7 - 2 - 1 == 4 and 1 + 2 * 3 == 7 and -7 % 4 == -3 and 1e-1 == 1 / 10",
                ".a_b-c == -1 and .year -4 == 1980 and !!.tags",
                ".city == \"Z\303\274rich \360\237\230\200\n\""
            })
    void passes(String expression) {
        assertThat(accepts(expression, FILM)).isTrue();
        assertThat(accepts("!(" + expression + ")", FILM)).isFalse();
    }

    @Test
    void aFieldThatCannotBeReadFailsTheWholeExpression() {
        for (String json : List.of(
                "", "[]", "{\"b\":1}", "{\"a\":{}}", "{\"a\":tru}", "{\"a\":[1,]}", "{\"b\":\"", "{\"a\":1-}")) {
            assertThat(accepts("1 or .a", json)).as(json).isFalse();
        }
        assertThat(accepts(".a", "{\"a\":1, and the rest is not read")).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "1 +", "(1", "1)", "1 2", "'open", "[1", "[.a]", "true", "1e", "-.a", ".a = 1"})
    void refuses(String expression) {
        assertThatThrownBy(() -> accepts(expression, FILM)).hasMessageStartingWith("ERR syntax error in FILTER");
    }

    @Test
    void lengthAndNestingHaveLimits() {
        int depth = FilterParser.MAX_DEPTH;
        assertThat(accepts("(".repeat(depth) + 1 + ")".repeat(depth), FILM)).isTrue();
        assertThat(accepts("1" + "+1".repeat(FilterParser.MAX_BYTES / 2 - 1), FILM))
                .isTrue();
        assertThat(accepts(".a", "{\"a\":" + "[".repeat(1 << 20) + "]".repeat(1 << 20) + "}"))
                .isTrue();
        for (String opening : List.of("(", "!", "1**")) {
            assertThatThrownBy(() -> accepts(opening.repeat(depth + 1) + 1, FILM))
                    .hasMessage("ERR FILTER expression is nested more than 64 deep");
        }
        assertThatThrownBy(() -> accepts(" ".repeat(FilterParser.MAX_BYTES) + 1, FILM))
                .hasMessage("ERR FILTER expression is longer than 65536 bytes");
    }

    @Test
    void findsATextWhereTheJdkDoes() {
        for (int round = 0; round < 20_000; round++) {
            String whole = words(List.of("a", "b", "a", "\351"), 14);
            String part = words(List.of("a", "b", "a", "\351"), 5);
            assertThat(accepts("'" + part + "' in .t", "{\"t\":\"" + whole + "\"}"))
                    .as("%s in %s", part, whole)
                    .isEqualTo(whole.contains(part));
        }
    }

    @Test
    void noiseIsRefusedOrEvaluated() {
        List<String> tokens = List.of(
                "( ) [ ] , ' \" \\ . .year .tags .city 1 - 2e ** % ! not in and || == < null \0 \377".split(" "));
        int parsed = 0;
        int passed = 0;
        for (int round = 0; round < 50_000; round++) {
            try {
                accepts(words(tokens, 7), FILM);
                parsed++;
            } catch (CommandException e) {
                assertThat(e.getMessage()).startsWith("ERR syntax error in FILTER");
            }
            int cut = random.nextInt(FILM.length());
            String spoilt =
                    FILM.substring(0, cut) + words(tokens, 3) + FILM.substring(random.nextInt(cut, FILM.length() + 1));
            passed += accepts(".city and 2 in .tags", spoilt) ? 1 : 0;
        }
        assertThat(parsed).isGreaterThan(500);
        assertThat(passed).isBetween(500, 40_000);
    }

    private String words(List<String> choices, int most) {
        return random.ints(random.nextInt(most + 1), 0, choices.size())
                .mapToObj(choices::get)
                .collect(Collectors.joining());
    }

    private static boolean accepts(String expression, String json) {
        return FilterParser.parse(Slice.of(expression)).accepts(Slice.of(json));
    }
}
