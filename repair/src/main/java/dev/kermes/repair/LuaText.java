package dev.kermes.repair;

import java.util.Set;

/**
 * Tells damaged Lua 5.1 by its tokens, since the tools have no Lua to compile it: a stray byte, a string, bracket or
 * block that is left open, or prose.
 */
final class LuaText {
    private static final String OPERATORS = "+-*/%^#=~<>;:,.";
    private static final String SPACES = " \t\n\r\f\013";
    private static final Set<String> OTHER_KEYWORDS =
            Set.of("and break else elseif false for in local nil not or return then true while".split(" ", -1));

    private final String text;
    /** For each bracket and block that is open, a char that stands for what closes it. */
    private final StringBuilder open = new StringBuilder();

    private int at;
    private int tokens;
    private int namesInRow;

    private LuaText(String text) {
        this.text = text;
    }

    /** A text with no tokens fails too, since a library must register a function. */
    static boolean mayCompile(String text) {
        LuaText lua = new LuaText(text);
        while (lua.at < text.length()) {
            if (!lua.readNext()) {
                return false;
            }
        }
        return lua.open.isEmpty() && lua.tokens > 0;
    }

    private boolean readNext() {
        if (text.startsWith("--", at)) {
            at += 2;
            return startsLongString() ? readLongString() : readLine();
        }
        char first = text.charAt(at);
        if (SPACES.indexOf(first) >= 0) {
            at++;
            return true;
        }
        tokens++;
        if (isInWord(first)) {
            return readWord();
        }
        namesInRow = 0;
        if (startsLongString()) {
            return readLongString();
        }
        at++;
        return switch (first) {
            case '"', '\'' -> readString(first);
            case '(' -> opens(')');
            case '[' -> opens(']');
            case '{' -> opens('}');
            case ')', ']', '}' -> closes(first);
            default -> OPERATORS.indexOf(first) >= 0;
        };
    }

    private boolean readWord() {
        int start = at;
        while (at < text.length() && isInWord(text.charAt(at))) {
            at++;
        }
        String word = text.substring(start, at);
        int namesBefore = namesInRow;
        namesInRow = 0;
        return switch (word) {
            case "function", "if", "do" -> opens('e');
            case "repeat" -> opens('u');
            case "end", "until" -> closes(word.charAt(0));
            default -> {
                // One name can end a statement and a second begin the next, but that cannot go on with a third.
                namesInRow = OTHER_KEYWORDS.contains(word) ? 0 : namesBefore + 1;
                yield namesInRow < 3;
            }
        };
    }

    private boolean readLine() {
        while (at < text.length() && !endsLine(text.charAt(at))) {
            at++;
        }
        return true;
    }

    private boolean readString(char quote) {
        while (at < text.length()) {
            char next = text.charAt(at++);
            if (next == quote || endsLine(next)) {
                return next == quote;
            }
            if (next == '\\') {
                at += text.startsWith("\r\n", at) || text.startsWith("\n\r", at) ? 2 : 1;
            }
        }
        return false;
    }

    private boolean startsLongString() {
        return text.startsWith("[", at) && text.startsWith("[", at + 1 + level());
    }

    private boolean readLongString() {
        String closing = "]" + "=".repeat(level()) + "]";
        int end = text.indexOf(closing, at + closing.length());
        at = end + closing.length();
        return end >= 0;
    }

    /** The number of equals signs after the bracket. */
    private int level() {
        int level = 0;
        while (text.startsWith("=", at + 1 + level)) {
            level++;
        }
        return level;
    }

    private boolean opens(char closer) {
        open.append(closer);
        return true;
    }

    private boolean closes(char closer) {
        if (open.isEmpty() || open.charAt(open.length() - 1) != closer) {
            return false;
        }
        open.setLength(open.length() - 1);
        return true;
    }

    private static boolean isInWord(char c) {
        return c == '_' || (c < 128 && Character.isLetterOrDigit(c));
    }

    private static boolean endsLine(char c) {
        return c == '\n' || c == '\r';
    }
}
