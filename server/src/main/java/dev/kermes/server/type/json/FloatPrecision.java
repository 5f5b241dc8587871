package dev.kermes.server.type.json;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.server.keyspace.CommandException;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;

/** The types of JSON.SET's FPHA, to which it rounds the numbers of arrays. */
enum FloatPrecision {
    BF16("BF16", 8, Float.MIN_EXPONENT, Float.MAX_EXPONENT),
    FP16("F16", 11, -14, 15),
    FP32("F32", 24, Float.MIN_EXPONENT, Float.MAX_EXPONENT),
    FP64("F64", 53, Double.MIN_EXPONENT, Double.MAX_EXPONENT);

    private final String label;
    private final int bits;
    private final int leastExponent;
    private final int mostExponent;

    FloatPrecision(String label, int bits, int leastExponent, int mostExponent) {
        this.label = label;
        this.bits = bits;
        this.leastExponent = leastExponent;
        this.mostExponent = mostExponent;
    }

    static FloatPrecision named(Slice name) {
        return Arrays.stream(values())
                .filter(precision -> name.is(precision.name()))
                .findAny()
                .orElseThrow(() -> new CommandException("ERR invalid FPHA type"));
    }

    /** Rounds the numbers with which an array starts, up to its first element of another type. */
    JsonSink rounding(JsonSink sink) {
        return new JsonSink() {
            private boolean inNumbers;

            @Override
            public void begin(boolean object) {
                inNumbers = !object;
                sink.begin(object);
            }

            @Override
            public void end(boolean object) {
                inNumbers = false;
                sink.end(object);
            }

            @Override
            public void name(Slice name) {
                sink.name(name);
            }

            @Override
            public void string(Slice piece, boolean last) {
                inNumbers = false;
                sink.string(piece, last);
            }

            @Override
            public void literal(Slice text) {
                inNumbers &= JsonNumbers.isNumber(text);
                sink.literal(inNumbers ? JsonNumbers.spell(shortest(round(JsonNumbers.toDouble(text)))) : text);
            }
        };
    }

    private double round(double value) {
        int shift = bits - 1 - Math.max(Math.getExponent(value), leastExponent);
        return Math.scalb(Math.rint(Math.scalb(value, shift)), -shift);
    }

    /** The number with the fewest digits that rounds to this one. */
    private double shortest(double rounded) {
        if (Math.getExponent(rounded) > mostExponent) {
            throw new CommandException("value out of range for " + label);
        } else if (this == FP32) {
            return Double.parseDouble(NumberOutput.toString((float) rounded, true));
        } else if (this == FP64 || rounded == Math.rint(rounded)) {
            return rounded;
        }
        for (int digits = 1; ; digits++) {
            double shorter =
                    new BigDecimal(rounded).round(new MathContext(digits)).doubleValue();
            if (round(shorter) == rounded) {
                return shorter;
            }
        }
    }
}
