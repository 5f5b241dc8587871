package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.server.keyspace.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** Parses RedisJSON's dialect of JSONPath. Each char of the text stands for one byte. Spaces may stand between tokens. */
final class PathParser {
    static final int LONGEST = 1 << 20;

    /** A search takes stack for each level of the document, again for each filter that it is in. */
    static final int MOST_NESTED_FILTERS = 8;

    static final int MOST_NESTED_PARENTHESES = 64;

    private static final String NAME_PUNCTUATION = "-_`~+#%$^/:";
    private static final String IN_BRACKETS = "'<string>[,<string>,...]', '<number>', ['start:end:steps'], '*'";
    private static final String NUMBER = "'<number>'";
    private static final String TERM = "'[?(filter_expression)]'";

    private final String text;
    private int at = 1;
    private int filters;
    private int parentheses;

    /** The text starts with the {@code $}. */
    PathParser(String text) {
        this.text = text;
    }

    List<PathSelector> parse() {
        List<PathSelector> path = selectors();
        expect(at == text.length(), "EOI, '..'");
        return path;
    }

    /** What follows {@code $} or {@code @}. The first name needs no dot. */
    private List<PathSelector> selectors() {
        List<PathSelector> path = new ArrayList<>();
        while (true) {
            boolean descends = take("..");
            if (descends) {
                path.add(new PathSelector.Descendants());
            }
            boolean dotted = descends || take(".");
            if (take("[")) {
                path.add(bracketed());
                expect(take("]"), "']'");
            } else if ((dotted || path.isEmpty()) && take("*")) {
                path.add(new PathSelector.Wildcard());
            } else if ((dotted || path.isEmpty()) && isNameChar(peek())) {
                int start = at;
                while (isNameChar(charAt(at))) {
                    at++;
                }
                path.add(new PathSelector.Names(List.of(Slice.of(text.substring(start, at)))));
            } else {
                expect(!dotted, "<string>, '*'");
                return path;
            }
        }
    }

    private PathSelector bracketed() {
        if (take("*")) {
            return new PathSelector.Wildcard();
        } else if (take("?")) {
            limit(++filters <= MOST_NESTED_FILTERS, MOST_NESTED_FILTERS + " filters");
            PathFilter filter = alternatives();
            filters--;
            return new PathSelector.Filtered(filter);
        } else if (isQuote(peek())) {
            return new PathSelector.Names(list(this::string));
        }
        expect(peek() == ':' || isAtNumber(), IN_BRACKETS);
        List<Long> indexes = peek() == ':' ? List.of(0L) : list(this::index);
        if (indexes.size() > 1 || !take(":")) {
            return new PathSelector.Indexes(indexes);
        }
        long end = isAtNumber() ? index() : Long.MAX_VALUE;
        long step = take(":") && peek() >= '1' && peek() <= '9' ? index() : 1;
        return new PathSelector.Range(indexes.get(0), end, step);
    }

    private <T> List<T> list(Supplier<T> item) {
        return joined(",", item);
    }

    private <T> List<T> joined(String separator, Supplier<T> item) {
        List<T> items = new ArrayList<>();
        do {
            items.add(item.get());
        } while (take(separator));
        return items;
    }

    private PathFilter alternatives() {
        List<PathFilter> any = joined("||", () -> {
            List<PathFilter> all = joined("&&", this::condition);
            return all.size() == 1 ? all.get(0) : new PathFilter.All(all);
        });
        return any.size() == 1 ? any.get(0) : new PathFilter.Any(any);
    }

    private PathFilter condition() {
        if (take("(")) {
            limit(++parentheses <= MOST_NESTED_PARENTHESES, MOST_NESTED_PARENTHESES + " parentheses");
            PathFilter inner = alternatives();
            parentheses--;
            expect(take(")"), "and, or, ')'");
            return inner;
        }
        PathFilter.Term left = term();
        for (PathFilter.Operator operator : PathFilter.Operator.values()) {
            if (take(operator.symbol)) {
                return new PathFilter.Comparison(left, operator, term());
            }
        }
        return new PathFilter.Exists(left);
    }

    private PathFilter.Term term() {
        boolean fromRoot = take("$");
        if (fromRoot || take("@")) {
            return new PathFilter.Query(fromRoot, selectors());
        } else if (isQuote(peek())) {
            return new PathFilter.Literal(Node.of(Item.STRING, string()));
        }
        for (String word : List.of("true", "false", "null")) {
            if (take(word)) {
                return new PathFilter.Literal(Node.literal(Slice.of(word)));
            }
        }
        expect(isAtNumber(), TERM);
        int start = skipInteger();
        if (charAt(at) == '.' && isDigit(charAt(at + 1))) {
            do {
                at++;
            } while (isDigit(charAt(at)));
        }
        Slice number = JsonNumbers.respell(Slice.of(text.substring(start, at)));
        if (number == null) {
            number = JsonNumbers.spell(text.charAt(start) == '-' ? -Double.MAX_VALUE : Double.MAX_VALUE);
        }
        return new PathFilter.Literal(Node.literal(number));
    }

    /** A backslash escapes only itself and the quote. */
    private Slice string() {
        int quote = peek();
        expect(isQuote(quote), "<string>");
        StringBuilder string = new StringBuilder();
        for (at++; charAt(at) != quote; at++) {
            if (charAt(at) == '\\') {
                at++;
                expect(charAt(at) == quote || charAt(at) == '\\', "'\\\\', '\\" + (char) quote + "'");
            }
            expect(at < text.length(), "a closing quote");
            string.append(text.charAt(at));
        }
        at++;
        return Slice.of(string.toString());
    }

    /** One that no long holds is as far out as can be. */
    private long index() {
        expect(isAtNumber(), NUMBER);
        int start = skipInteger();
        try {
            return Long.parseLong(text, start, at, 10);
        } catch (NumberFormatException e) {
            return text.charAt(start) == '-' ? Long.MIN_VALUE : Long.MAX_VALUE;
        }
    }

    /** Returns where it started. */
    private int skipInteger() {
        int start = at;
        at += text.charAt(at) == '-' ? 1 : 0;
        boolean isZero = text.charAt(at++) == '0';
        while (!isZero && isDigit(charAt(at))) {
            at++;
        }
        return start;
    }

    private boolean isAtNumber() {
        return isDigit(peek()) || (peek() == '-' && isDigit(charAt(at + 1)));
    }

    private boolean take(String token) {
        boolean found = peek() == token.charAt(0) && text.startsWith(token, at);
        at += found ? token.length() : 0;
        return found;
    }

    /** Moves past spaces, and returns what follows. */
    private int peek() {
        while (charAt(at) == ' ') {
            at++;
        }
        return charAt(at);
    }

    private int charAt(int index) {
        return index < text.length() ? text.charAt(index) : -1;
    }

    private static boolean isQuote(int c) {
        return c == '"' || c == '\'';
    }

    private static boolean isDigit(int c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isNameChar(int c) {
        return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || isDigit(c) || NAME_PUNCTUATION.indexOf(c) >= 0;
    }

    private void expect(boolean holds, String expected) {
        if (!holds) {
            throw new CommandException("Error occurred at position " + at + ", Error at position " + at
                    + ": expected one of the following: " + expected);
        }
    }

    private static void limit(boolean holds, String most) {
        if (!holds) {
            throw new CommandException("ERR the path nests more than " + most);
        }
    }
}
