package dev.kermes.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Integers and quoted words read back as they were written. */
class SpellingTest {
    @Test
    void integersOfEveryLengthSurvive() {
        Random random = new Random(1);
        for (int round = 0; round < 20_000; round++) {
            long number = round < 38 ? (long) Math.pow(10, round >> 1) - round % 2 : random.nextLong() >> round;
            assertThat(Slice.of(number)).hasToString(Long.toString(number));
            assertThat(Integers.parse(Slice.of(number))).isEqualTo(number);
        }
        for (long power = 1; power > 0; power *= 2) {
            assertThat(Slice.of(power)).hasToString(Long.toString(power));
            assertThat(Slice.of(power - 1)).hasToString(Long.toString(power - 1));
        }
        assertThat(Integers.isInteger(Slice.of("-9223372036854775808"))).isTrue();
        assertThat(Integers.parse(Slice.of("9223372036854775807"))).isEqualTo(Long.MAX_VALUE);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "",
                "-",
                "-0",
                "01",
                "+1",
                " 1",
                "1 ",
                "1.0",
                "9223372036854775808",
                "-9223372036854775809",
                "18446744073709551617"
            })
    void otherSpellingsAreNoIntegers(String text) {
        assertThat(Integers.isInteger(Slice.of(text))).isFalse();
    }

    @Test
    void anyBytesSurviveQuoting() {
        Random random = new Random(1);
        for (int round = 0; round < 2000; round++) {
            byte[] bytes = new byte[random.nextInt(40)];
            random.nextBytes(bytes);
            String quoted = Quoting.quote(Slice.of(bytes));
            assertThat(quoted).matches("[ -~]*");
            assertThat(Quoting.split(Slice.of(quoted))).containsExactly(bytes);
        }
    }
}
