package dev.kermes.protocol;

import dev.kermes.protocol.resp.ByteQueue;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.Provide;

/** The values that the properties of the codecs share. A string has one char for each byte. */
public abstract class CodecProperties {
    /** It remarks on each property that has more edge cases than tries. Only a logger that is held keeps its level. */
    private static final Logger JQWIK = Logger.getLogger("net.jqwik");

    static {
        JQWIK.setLevel(Level.WARNING);
    }

    /** Any bytes, those that mean something to a codec, integers of each width, and text that compresses. */
    @Provide
    protected Arbitrary<String> word() {
        return Arbitraries.oneOf(
                bytes(80),
                Arbitraries.strings().withChars("\r\n\0 \"'\\*$#-+01x").ofMaxLength(12),
                integer().map(String::valueOf),
                Combinators.combine(bytes(9), Arbitraries.integers().between(1, 600))
                        .as(String::repeat));
    }

    @Provide
    protected Arbitrary<List<String>> words() {
        return word().list().ofMinSize(1).ofMaxSize(6);
    }

    /** Any, and those around the powers of two and ten, where an encoding changes its width. */
    @Provide
    protected Arbitrary<Long> integer() {
        Arbitrary<Long> powers = Arbitraries.oneOf(
                Arbitraries.integers().between(0, 63).map(exponent -> 1L << exponent),
                Arbitraries.integers().between(0, 18).map(exponent -> (long) Math.pow(10, exponent)));
        return Arbitraries.oneOf(
                Arbitraries.longs(),
                Combinators.combine(powers, Arbitraries.of(1, -1), Arbitraries.of(0, 1, -1))
                        .as((power, sign, step) -> power * sign + step));
    }

    protected static Arbitrary<String> bytes(int maxLength) {
        return Arbitraries.strings().withCharRange('\0', '\u00ff').ofMaxLength(maxLength);
    }

    protected static Slice drain(ByteQueue queue) {
        byte[] bytes = new byte[(int) queue.size()];
        queue.moveTo(bytes);
        return Slice.of(bytes);
    }
}
