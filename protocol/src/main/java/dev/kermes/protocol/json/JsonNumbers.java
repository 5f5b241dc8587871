package dev.kermes.protocol.json;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import dev.kermes.protocol.Slice;
import java.math.BigInteger;
import org.jspecify.annotations.Nullable;

/**
 * The one spelling of each number. An integer from -2^63 to 2^64 - 1 is its digits. Any other is a double in its fewest
 * digits, and always has a point or an exponent: {@code 1.0}, {@code 0.00001}, {@code 1e-6}, {@code 1.5e16}.
 */
public final class JsonNumbers {
    /** Any integer of so many characters fits a long. */
    private static final int SAFE_INTEGER_LENGTH = 18;

    private static final int LONGEST_INTEGER = 20;

    /** No two decimals of so many digits are the same double. */
    private static final int EXACT_DIGITS = 15;

    private static final int MOST_WHOLE_DIGITS = 16;
    private static final int MOST_LEADING_ZEROS = 4;

    private JsonNumbers() {}

    /** Whether a literal is a number. */
    public static boolean isNumber(Slice literal) {
        return literal.at(0) <= '9';
    }

    public static boolean isInteger(Slice number) {
        for (int i = 0; i < number.length(); i++) {
            if (number.at(i) == '.' || number.at(i) > '9') {
                return false;
            }
        }
        return true;
    }

    /** Whether it fits 64 bits, with a sign or without. */
    public static boolean fits(BigInteger integer) {
        return integer.bitLength() <= (integer.signum() < 0 ? Long.SIZE - 1 : Long.SIZE);
    }

    public static double toDouble(Slice number) {
        return NumberInput.parseDouble(number.toString(), true);
    }

    /** Spells a number that has JSON's syntax, or returns null if it is too large for a double. */
    public static @Nullable Slice respell(Slice number) {
        if (isInteger(number) ? isPlainInteger(number) : isPlainFraction(number)) {
            return number;
        }
        double value = toDouble(number);
        return Double.isFinite(value) ? spell(value) : null;
    }

    /** The value must be finite. */
    public static Slice spell(double value) {
        if (value == 0) {
            return Slice.of(1 / value < 0 ? "-0.0" : "0.0");
        }
        String java = NumberOutput.toString(value, true);
        int exponentAt = java.indexOf('E');
        if (exponentAt < 0) {
            return Slice.of(java);
        }
        String sign = value < 0 ? "-" : "";
        char first = java.charAt(sign.length());
        String rest = java.substring(sign.length() + 2, exponentAt);
        rest = rest.equals("0") ? "" : rest;
        int exponent = Integer.parseInt(java, exponentAt + 1, java.length(), 10);
        if (exponent >= MOST_WHOLE_DIGITS || exponent < -MOST_LEADING_ZEROS - 1) {
            return Slice.of(sign + first + (rest.isEmpty() ? "" : ".") + rest + "e" + exponent);
        } else if (exponent < 0) {
            return Slice.of(sign + "0." + "0".repeat(-exponent - 1) + first + rest);
        }
        rest += "0".repeat(Math.max(exponent + 1 - rest.length(), 0));
        return Slice.of(sign + first + rest.substring(0, exponent) + "." + rest.substring(exponent));
    }

    private static boolean isPlainInteger(Slice number) {
        if (number.length() > SAFE_INTEGER_LENGTH) {
            return number.length() <= LONGEST_INTEGER && fits(new BigInteger(number.toString()));
        }
        return number.at(0) != '-' || number.at(1) != '0';
    }

    /** Most fractions are short, and come as they are spelled here. */
    private static boolean isPlainFraction(Slice number) {
        int length = number.length();
        int leadingZeros = 0;
        boolean leading = true;
        for (int i = 0; i < length; i++) {
            int b = number.at(i);
            if (b > '9') {
                return false;
            }
            leading &= b <= '0';
            leadingZeros += leading && b == '0' ? 1 : 0;
        }
        return length <= EXACT_DIGITS + 1
                && leadingZeros <= MOST_LEADING_ZEROS + 1
                && (number.at(length - 1) != '0' || number.at(length - 2) == '.');
    }
}
