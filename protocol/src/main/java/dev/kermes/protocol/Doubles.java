package dev.kermes.protocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.io.NumberInput;
import com.fasterxml.jackson.core.io.NumberOutput;
import java.math.BigDecimal;
import java.util.regex.Pattern;

/** Doubles as Redis reads and spells them, which differs from Java's way in both directions. */
public final class Doubles {
    /** Room for any that {@link #write} spells. */
    public static final int MAX_LENGTH = 32;

    private static final Pattern DECIMAL = Pattern.compile("[+-]?+(\\d++\\.?+\\d*+|\\.\\d++)([eE][+-]?+\\d++)?+");
    private static final Pattern HEXADECIMAL =
            Pattern.compile("[+-]?+0[xX](\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)([pP][+-]?+\\d++)?+");
    private static final Pattern INFINITY = Pattern.compile("[+-]?inf(inity)?", Pattern.CASE_INSENSITIVE);
    private static final Pattern LEADING_SPACE = Pattern.compile("^\\s++");

    private static final int MILLION = 1_000_000;

    private Doubles() {}

    /** Reads C's notation. Returns NaN for anything else, for "nan", and for a number too large or small to hold. */
    public static double parse(Slice text) {
        return parse(text, true);
    }

    /** As {@link #parse}, but a number too large becomes infinity and one too small zero. */
    public static double parseSaturating(Slice text) {
        return parse(text, false);
    }

    /** As {@link #parseSaturating}, but white space may lead, a zero byte ends the text, and no text at all is 0. */
    public static double parseLeniently(Slice text) {
        double value = parseSaturating(text);
        if (!Double.isNaN(value)) {
            return value;
        }
        String terminated = text.toString().split("\0", 2)[0];
        return terminated.isEmpty()
                ? 0
                : parseAny(LEADING_SPACE.matcher(terminated).replaceFirst(""), false);
    }

    /** Whether the text is a number in decimal, with or without a point and an exponent. */
    public static boolean isDecimal(String text) {
        return DECIMAL.matcher(text).matches();
    }

    /** The fewest digits that read back as the same double. */
    public static String format(double value) {
        byte[] digits = new byte[MAX_LENGTH];
        return new String(digits, 0, write(value, digits), ISO_8859_1);
    }

    /** As {@link #format}, at the start of an array. Returns the length. */
    public static int write(double value, byte[] to) {
        long whole = (long) value;
        // Comparing bits leaves out negative zero.
        if (Double.doubleToRawLongBits((double) whole) == Double.doubleToRawLongBits(value)
                && Math.abs(value) <= 0x1p62) {
            return Integers.write(whole, to, 0);
        }
        int length = writeShort(value, to);
        if (length > 0) {
            return length;
        }
        byte[] text = shortest(value).getBytes(ISO_8859_1);
        System.arraycopy(text, 0, to, 0, text.length);
        return text.length;
    }

    /**
     * Spells a fraction of up to nine digits before the point and six after, which most are. Returns the length, or -1
     * for any other. No two such numbers are the same double, so none is shorter.
     */
    public static int writeShort(double value, byte[] to) {
        double scaled = Math.rint(Math.abs(value) * MILLION);
        if (!(scaled > 0 && scaled < 1e15 && scaled / MILLION == Math.abs(value))) {
            return -1;
        }
        to[0] = '-';
        int point = Integers.write((long) scaled / MILLION, to, value < 0 ? 1 : 0);
        // The first digit keeps the zeros, and becomes the point.
        int end = Integers.write(MILLION + (long) scaled % MILLION, to, point);
        to[point] = '.';
        while (to[end - 1] == '0') {
            end--;
        }
        return end;
    }

    /** As {@link #format}, but a round whole number may get an exponent. */
    public static String shortest(double value) {
        if (!Double.isFinite(value)) {
            return Double.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
        }
        if (value == 0) {
            return 1 / value < 0 ? "-0" : "0";
        }
        String digits = NumberOutput.toString(value, true);
        if (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e4 && value != Math.rint(value)) {
            return digits; // Here the two spellings agree.
        }
        BigDecimal shortest = new BigDecimal(digits).stripTrailingZeros();
        int exponent = shortest.precision() - shortest.scale() - 1;
        boolean plain = shortest.scale() <= 0 ? -shortest.scale() < 8 : shortest.scale() < 7 || Math.abs(exponent) < 4;
        if (plain) {
            return shortest.toPlainString();
        }
        return shortest.scaleByPowerOfTen(-exponent).toPlainString() + (exponent < 0 ? "e" : "e+") + exponent;
    }

    private static double parse(Slice text, boolean checkRange) {
        double value = parseShortDecimal(text);
        if (!Double.isNaN(value)) {
            return value;
        }
        if (text.is("+INF") || text.is("-INF")) { // Ranges have these all the time.
            return text.at(0) == '-' ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return parseAny(text.toString(), checkRange);
    }

    /** Up to 15 digits and a power of ten are both exact as doubles, so one division rounds correctly. */
    private static double parseShortDecimal(Slice text) {
        int first = text.length() > 0 && text.at(0) == '-' ? 1 : 0;
        if (text.length() == first || text.length() - first > 15) {
            return Double.NaN;
        }
        long digits = 0;
        long divisor = 0;
        for (int i = first; i < text.length(); i++) {
            int b = text.at(i);
            if (b >= '0' && b <= '9') {
                digits = digits * 10 + b - '0';
                divisor *= 10;
            } else if (b == '.' && divisor == 0 && i > first) {
                divisor = 1;
            } else {
                return Double.NaN;
            }
        }
        double value = divisor == 0 ? (double) digits : (double) digits / (double) divisor;
        return first == 1 ? -value : value;
    }

    private static double parseAny(String text, boolean checkRange) {
        var number = DECIMAL.matcher(text);
        double value;
        if (number.matches()) {
            value = NumberInput.parseDouble(text, true);
        } else if (number.usePattern(HEXADECIMAL).matches()) {
            value = Double.parseDouble(number.group(2) == null ? text + "p0" : text);
        } else if (INFINITY.matcher(text).matches()) {
            return text.startsWith("-") ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        } else {
            return Double.NaN;
        }
        boolean underflow = value == 0 && number.group(1).chars().anyMatch(digit -> digit > '0');
        return checkRange && (underflow || Double.isInfinite(value)) ? Double.NaN : value;
    }
}
