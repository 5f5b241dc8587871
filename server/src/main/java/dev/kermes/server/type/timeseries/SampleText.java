package dev.kermes.server.type.timeseries;

import com.fasterxml.jackson.core.io.NumberOutput;
import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.CommandException;

/** The values of samples as the module reads them, and as it spells them in RESP2. */
final class SampleText {
    /** From here on a double has no fraction, and the zeros at its end become an exponent. */
    private static final double WHOLE = 0x1p52;

    private final byte[] text = new byte[Doubles.MAX_LENGTH + Integers.MAX_LENGTH];
    private final byte[] digits = new byte[Doubles.MAX_LENGTH];
    private final Slice view = new Slice();

    /** Takes a finite number in JSON's notation, or NaN. */
    static double parse(Slice word) {
        double value = isJsonNumber(word) ? Doubles.parseSaturating(word) : Double.NaN;
        if (Double.isFinite(value) || word.is("NAN") || word.is("-NAN") || word.is("+NAN")) {
            return value;
        }
        throw new CommandException("ERR TSDB: invalid value");
    }

    /** The fewest digits that read back the same, with an exponent below 1, as in {@code 5E-1}. It lasts until the next call. */
    Slice format(double value) {
        double size = Math.abs(value);
        if (!Double.isFinite(value)) {
            return Slice.of(Double.toString(value));
        }
        if (size < WHOLE && size == Math.rint(size)) {
            return value == 0 && 1 / value < 0
                    ? Slice.of("-0")
                    : view.set(text, 0, Integers.write((long) value, text, 0));
        }
        int length = Doubles.writeShort(value, text);
        if (length < 0) {
            String shortest = NumberOutput.toString(value, true);
            length = shortest.length();
            for (int i = 0; i < length; i++) {
                text[i] = (byte) shortest.charAt(i);
            }
        }
        return view.set(text, 0, size >= 1 && size < 1e7 ? length : respell(length, size));
    }

    /** The text has a point, and may have an exponent. Returns its new length. */
    private int respell(int length, double size) {
        int first = text[0] == '-' ? 1 : 0;
        int count = 0;
        int exponent = -1;
        int at = first;
        for (boolean fraction = false; at < length && text[at] != 'E'; at++) {
            if (text[at] == '.') {
                fraction = true;
            } else if (count == 0 && text[at] == '0') {
                exponent -= fraction ? 1 : 0;
            } else {
                exponent += fraction ? 0 : 1;
                digits[count++] = text[at];
            }
        }
        exponent += at < length ? (int) Integers.parse(text, at + 1, length) : 0;
        while (digits[count - 1] == '0') {
            count--;
        }
        boolean plain = size >= 1 && count > exponent;
        int whole = plain ? exponent + 1 : 1;
        System.arraycopy(digits, 0, text, first, whole);
        int end = first + whole;
        if (count > whole) {
            text[end] = '.';
            System.arraycopy(digits, whole, text, end + 1, count - whole);
            end += 1 + count - whole;
        }
        if (plain) {
            return end;
        }
        text[end] = 'E';
        return Integers.write(exponent, text, end + 1);
    }

    /** It leaves the exponent to be checked when the number is read. */
    private static boolean isJsonNumber(Slice word) {
        int first = word.length() > 0 && word.at(0) == '-' ? 1 : 0;
        int at = digitsEnd(word, first);
        if (at == first || (word.at(first) == '0' && at > first + 1)) {
            return false;
        }
        if (at < word.length() && word.at(at) == '.') {
            int point = at;
            at = digitsEnd(word, point + 1);
            if (at == point + 1) {
                return false;
            }
        }
        return at == word.length() || (word.at(at) | ' ') == 'e';
    }

    private static int digitsEnd(Slice word, int start) {
        int at = start;
        while (at < word.length() && word.at(at) >= '0' && word.at(at) <= '9') {
            at++;
        }
        return at;
    }
}
