package dev.kermes.server.commands;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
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

    private static boolean matches(String pattern, String text) {
        return Glob.matches(Slice.of(pattern), Slice.of(text));
    }
}
