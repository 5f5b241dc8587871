package dev.kermes.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.math.BigInteger;
import java.util.List;
import java.util.stream.Collectors;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Provide;

/** Quoting, integers and doubles. The JDK is the judge of numbers. */
class SpellingPropertyTest extends CodecProperties {
    @SeededProperty
    void quotedWordsArePrintableAndSplitBack(@ForAll("words") List<String> words) {
        String line = words.stream().map(Slice::of).map(Quoting::quote).collect(Collectors.joining(" "));
        assertThat(line).matches("[ -~]*");
        assertThat(Quoting.split(Slice.of(line)))
                .map(word -> Slice.of(word).toString())
                .isEqualTo(words);
    }

    @SeededProperty
    void integersAreWrittenInDecimalAndReadBack(@ForAll("integer") long number) {
        byte[] bytes = new byte[3 + Integers.MAX_LENGTH];
        Slice text = Slice.of(bytes).part(3, Integers.write(number, bytes, 3));
        assertThat(text).hasToString(Long.toString(number));
        assertThat(Integers.parse(text)).isEqualTo(number);
    }

    @SeededProperty
    void onlyThePlainSpellingOf64BitsIsAnInteger(@ForAll("nearInteger") String text) {
        boolean plain = text.matches("0|-?[1-9]\\d*") && new BigInteger(text).bitLength() < Long.SIZE;
        assertThat(Integers.isInteger(Slice.of(text))).isEqualTo(plain);
        assertThat(Integers.parse(Slice.of(text))).isEqualTo(plain ? Long.parseLong(text) : Integers.INVALID);
    }

    @SeededProperty
    void doublesReadBackBitForBit(@ForAll("anyDouble") double number) {
        for (String text : List.of(Doubles.format(number), Doubles.shortest(number))) {
            assertThat(Double.valueOf(Doubles.parse(Slice.of(text)))).isEqualTo(Double.valueOf(number));
            assertThat(Double.valueOf(text.replace("inf", "Infinity"))).isEqualTo(Double.valueOf(number));
        }
    }

    @SeededProperty
    void decimalsAreRoundedCorrectly(@ForAll("decimal") String text) {
        assertThat(Double.valueOf(Doubles.parse(Slice.of(text)))).isEqualTo(Double.valueOf(text));
    }

    @Provide
    Arbitrary<String> nearInteger() {
        Arbitrary<String> start = Arbitraries.of("", "", "-", "+", "0", "-0", " ");
        Arbitrary<String> end = Arbitraries.of("", "", "0", "9", " ", ".");
        return Arbitraries.oneOf(
                word(), Combinators.combine(start, integer(), end).as((a, number, b) -> a + number + b));
    }

    @Provide
    Arbitrary<Double> anyDouble() {
        return Arbitraries.oneOf(
                Arbitraries.randomValue(random -> Double.longBitsToDouble(random.nextLong()))
                        .filter(number -> !number.isNaN()),
                integer().map(Long::doubleValue),
                decimal().map(Double::valueOf),
                Arbitraries.of(-0.0, Double.MIN_VALUE, Double.MAX_VALUE, Double.NEGATIVE_INFINITY));
    }

    @Provide
    Arbitrary<String> decimal() {
        Arbitrary<String> digits = Arbitraries.strings().numeric().ofMaxLength(12);
        return Combinators.combine(
                        Arbitraries.of("0", "-0", "7", "-1"), digits, digits, Arbitraries.of("", "", "e-200", "E+17"))
                .as((start, whole, fraction, exponent) -> start + whole + "." + fraction + exponent);
    }
}
