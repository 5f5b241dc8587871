package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A place in a filter's expression or in JSON, whose words are much alike. */
abstract class TextCursor {
    static final int END = -1;

    final Slice text;
    int at;

    TextCursor(Slice text) {
        this.text = text;
    }

    static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    static boolean isExponent(int c) {
        return c == 'e' || c == 'E';
    }

    /** Returns NaN if it is none. */
    static double number(Slice word) {
        return word.length() > FilterValue.MAX_NUMBER_BYTES ? Double.NaN : Doubles.parseSaturating(word);
    }

    /** Moves past white space, and returns the byte there. */
    final int next() {
        for (; at < text.length(); at++) {
            int c = text.at(at) & 0xff;
            if (c != ' ' && (c < '\t' || c > '\r')) {
                return c;
            }
        }
        return END;
    }

    /** Moves past a word if that comes next. */
    final boolean take(String word) {
        if (next() != word.charAt(0) || word.length() > text.length() - at) {
            return false;
        }
        for (int i = 1; i < word.length(); i++) {
            if (text.at(at + i) != word.charAt(i)) {
                return false;
            }
        }
        at += word.length();
        return true;
    }

    final Slice takeWhile(IntPredicate belongs) {
        int start = at;
        while (at < text.length() && belongs.test(text.at(at) & 0xff)) {
            at++;
        }
        return text.part(start, at);
    }

    /** What lies between the quote that is here and its mate, with its escapes. Returns null if there is no mate. */
    final @Nullable Slice takeQuoted() {
        byte quote = text.at(at);
        for (int end = at + 1; end < text.length(); end += text.at(end) == '\\' ? 2 : 1) {
            if (text.at(end) == quote) {
                Slice quoted = text.part(at + 1, end);
                at = end + 1;
                return quoted;
            }
        }
        return null;
    }
}
