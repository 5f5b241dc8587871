package dev.kermes.server.scripting;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;

/** A pattern of Lua's string library, read into steps for {@link PatternSearch}. */
final class LuaPattern {
    /** One item of a pattern. */
    sealed interface Step {}

    /** From {@code least} to {@code most} bytes of a set. */
    record Run(BitSet bytes, int least, int most, boolean greedy) implements Step {}

    /** Notes the position: at an even place the start of a capture, and at the next its end. */
    record Mark(int place) implements Step {}

    record Balanced(int open, int close) implements Step {}

    record Frontier(BitSet bytes) implements Step {}

    record Repeat(int capture) implements Step {}

    record End() implements Step {}

    /** Lua complains of a bad item only if a match gets that far. */
    record Fault(String complaint) implements Step {}

    private static final int MOST_CAPTURES = 32;
    private static final int LONGEST = 32 << 10;

    /** Lua's own matcher calls itself for each item, and gets at most so many of those and so many steps. */
    private static final int LONGEST_NATIVE = 200;

    private static final double MOST_NATIVE_STEPS = 1e8;

    final List<Step> steps = new ArrayList<>();
    final boolean anchored;

    /** The captures that give a position and no text. */
    final BitSet positions = new BitSet();

    int captures;

    private final String text;
    private final ArrayDeque<Integer> open = new ArrayDeque<>();
    private int at;

    LuaPattern(String pattern) {
        int nul = pattern.indexOf(0);
        text = nul < 0 ? pattern : pattern.substring(0, nul);
        anchored = text.startsWith("^");
        at = anchored ? 1 : 0;
        try {
            if (text.length() > LONGEST) {
                throw new ScriptError("pattern too complex");
            }
            while (at < text.length()) {
                steps.add(step());
            }
            if (!open.isEmpty()) {
                throw new ScriptError("unfinished capture");
            }
        } catch (ScriptError malformed) {
            steps.add(new Fault(malformed.text()));
        }
    }

    /**
     * The longest subject on which Lua's own matcher surely ends soon, or -1. At worst it tries every way to place the
     * start and the ends of the k open-ended items in n bytes, which is fewer than (n + k)^k / k! ways.
     */
    static double longestForNative(String pattern) {
        if (pattern.length() > LONGEST_NATIVE) {
            return -1;
        }
        double ways = MOST_NATIVE_STEPS / (pattern.length() + 1);
        int openEnded = 1;
        for (Step step : new LuaPattern(pattern).steps) {
            if (step instanceof Run run && run.most == 1) {
                ways /= run.least == 0 ? 2 : 1;
            } else if (step instanceof Run || step instanceof Balanced || step instanceof Repeat) {
                ways *= ++openEnded;
            }
        }
        return Math.pow(ways, 1.0 / openEnded) - openEnded;
    }

    private Step step() {
        char first = text.charAt(at);
        char second = peek(at + 1);
        if (first == '(' || first == ')') {
            at++;
            return first == '(' ? openCapture(second == ')') : closeCapture();
        }
        if (first == '$' && at + 1 == text.length()) {
            at++;
            return new End();
        }
        if (first == '%' && (second == 'b' || second == 'f' || isDigit(second))) {
            at += 2;
            return second == 'b' ? balanced() : second == 'f' ? frontier() : repeat(second - '1');
        }
        BitSet bytes = single();
        char suffix = peek(at);
        if ("*+-?".indexOf(suffix) < 0) {
            return new Run(bytes, 1, 1, true);
        }
        at++;
        return new Run(bytes, suffix == '+' ? 1 : 0, suffix == '?' ? 1 : Integer.MAX_VALUE, suffix != '-');
    }

    private Step openCapture(boolean isPosition) {
        if (captures == MOST_CAPTURES) {
            throw new ScriptError("too many captures");
        }
        positions.set(captures, isPosition);
        open.push(captures);
        return new Mark(2 * captures++);
    }

    private Step closeCapture() {
        if (open.isEmpty()) {
            throw new ScriptError("invalid pattern capture");
        }
        return new Mark(2 * open.pop() + 1);
    }

    private Step balanced() {
        if (at + 2 > text.length()) {
            throw new ScriptError("unbalanced pattern");
        }
        at += 2;
        return new Balanced(text.charAt(at - 2), text.charAt(at - 1));
    }

    @SuppressWarnings("OrphanedFormatString") // The complaint quotes an item of a pattern.
    private Step frontier() {
        if (peek(at) != '[') {
            throw new ScriptError("missing '[' after '%f' in pattern");
        }
        return new Frontier(single());
    }

    private Step repeat(int capture) {
        if (capture < 0 || capture >= captures || open.contains(capture)) {
            throw new ScriptError("invalid capture index");
        }
        return new Repeat(capture);
    }

    private BitSet single() {
        char first = text.charAt(at++);
        BitSet bytes = new BitSet();
        if (first == '[') {
            set(bytes);
        } else if (first == '.') {
            bytes.set(0, 256);
        } else if (first != '%') {
            bytes.set(first);
        } else if (at < text.length()) {
            addClass(text.charAt(at++), bytes);
        } else {
            throw new ScriptError("malformed pattern (ends with '%')");
        }
        return bytes;
    }

    private void set(BitSet bytes) {
        boolean negated = peek(at) == '^';
        at += negated ? 1 : 0;
        int end = at;
        do {
            if (end >= text.length()) {
                throw new ScriptError("malformed pattern (missing ']')");
            }
            end += text.charAt(end) == '%' ? 2 : 1;
        } while (peek(end) != ']');
        while (at < end) {
            char first = text.charAt(at++);
            if (first == '%') {
                addClass(text.charAt(at++), bytes);
            } else if (peek(at) == '-' && at + 1 < end) {
                bytes.set(first, Math.max(first, text.charAt(at + 1) + 1));
                at += 2;
            } else {
                bytes.set(first);
            }
        }
        at = end + 1;
        if (negated) {
            bytes.flip(0, 256);
        }
    }

    private static void addClass(char letter, BitSet bytes) {
        if (letter > 'z' || "acdlpsuwxz".indexOf(Character.toLowerCase(letter)) < 0) {
            bytes.set(letter);
            return;
        }
        IntPredicate member = switch (Character.toLowerCase(letter)) {
            case 'a' -> Character::isLetter;
            case 'c' -> Character::isISOControl;
            case 'd' -> Character::isDigit;
            case 'l' -> Character::isLowerCase;
            case 'p' -> b -> b > ' ' && b <= '~' && !Character.isLetterOrDigit(b);
            case 's' -> b -> b == ' ' || (b >= '\t' && b <= '\r');
            case 'u' -> Character::isUpperCase;
            case 'w' -> Character::isLetterOrDigit;
            case 'x' -> b -> Character.digit(b, 16) >= 0;
            default -> b -> b == 0;
        };
        IntStream.range(0, 256)
                .filter(b -> (b < 128 && member.test(b)) == Character.isLowerCase(letter))
                .forEach(bytes::set);
    }

    private char peek(int index) {
        return index < text.length() ? text.charAt(index) : 0;
    }

    private static boolean isDigit(char letter) {
        return letter >= '0' && letter <= '9';
    }
}
