package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Slice;
import java.io.ByteArrayOutputStream;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Picks fields out of an element's attributes, which should be a JSON object. Redis stores any text there, and reads only
 * as far and as strictly as it must, so a parser that validates would pass other elements. Nothing here recurses.
 */
final class AttributeReader extends TextCursor {
    private static final FilterValue INNER_ARRAY = new FilterValue.Array(List.of());
    private static final int UNICODE_ESCAPE = 6;

    AttributeReader(Slice json) {
        super(json);
    }

    /** The first value of each name, at its index. Returns null if one is missing, malformed or an object. */
    FilterValue @Nullable [] fields(Map<Slice, Integer> indexes) {
        FilterValue[] fields = new FilterValue[indexes.size()];
        String separator = "{";
        for (int missing = fields.length; missing > 0; separator = ",") {
            Slice name = take(separator) && next() == '"' ? takeQuoted() : null;
            if (name == null || !take(":")) {
                return null;
            }
            Integer index = indexes.get(name);
            if (index != null && fields[index] == null) {
                FilterValue value = take("[") ? array() : scalar();
                if (value == null) {
                    return null;
                }
                fields[index] = value;
                missing--;
            } else if (!skipValue()) {
                return null;
            }
        }
        return fields;
    }

    private @Nullable FilterValue array() {
        List<FilterValue> items = new ArrayList<>();
        while (!take("]")) {
            if (!items.isEmpty() && !take(",")) {
                return null;
            }
            FilterValue item = next() != '[' ? scalar() : skipValue() ? INNER_ARRAY : null;
            if (item == null) {
                return null;
            }
            items.add(item);
        }
        return new FilterValue.Array(items);
    }

    private @Nullable FilterValue scalar() {
        if (next() == '"') {
            Slice quoted = takeQuoted();
            return quoted == null ? null : new FilterValue.Text(unescape(quoted));
        }
        FilterValue literal = literal();
        if (literal != null) {
            return next() == END || next() == ',' || next() == ']' || next() == '}' ? literal : null;
        }
        double number = number(takeNumber());
        return Double.isNaN(number) ? null : new FilterValue.Numeric(number);
    }

    private @Nullable FilterValue literal() {
        boolean truth = take("true");
        return truth || take("false") ? FilterValue.Numeric.of(truth) : take("null") ? FilterValue.Null.NULL : null;
    }

    private Slice takeNumber() {
        return takeWhile(c -> isDigit(c) || c == '-' || c == '+' || c == '.' || isExponent(c));
    }

    private boolean skipValue() {
        return switch (next()) {
            case '"' -> takeQuoted() != null;
            case '[' -> skipNested('[', ']');
            case '{' -> skipNested('{', '}');
            default -> literal() != null || takeNumber().length() > 0;
        };
    }

    private boolean skipNested(char opening, char closing) {
        int depth = 0;
        do {
            int c = next();
            if (c == END || (c == '"' && takeQuoted() == null)) {
                return false;
            }
            at += c == '"' ? 0 : 1;
            depth += c == opening ? 1 : c == closing ? -1 : 0;
        } while (depth > 0);
        return true;
    }

    private static Slice unescape(Slice quoted) {
        int plain = 0;
        while (plain < quoted.length() && quoted.at(plain) != '\\') {
            plain++;
        }
        if (plain == quoted.length()) {
            return quoted;
        }
        ByteArrayOutputStream out = new ByteArrayOutputStream(quoted.length());
        for (int i = 0; i < quoted.length(); ) {
            // A character may take two escapes, so a run of them is encoded together.
            StringBuilder characters = new StringBuilder();
            for (; isUnicodeEscape(quoted, i); i += UNICODE_ESCAPE) {
                characters.append((char) HexFormat.fromHexDigits(
                        quoted.part(i + 2, i + UNICODE_ESCAPE).toString()));
            }
            if (!characters.isEmpty()) {
                out.writeBytes(characters.toString().getBytes(StandardCharsets.UTF_8));
            } else if (quoted.at(i++) == '\\') {
                int known = "bfnrt".indexOf(quoted.at(i));
                out.write(known < 0 ? quoted.at(i) : "\b\f\n\r\t".charAt(known));
                i++;
            } else {
                out.write(quoted.at(i - 1));
            }
        }
        return Slice.of(out.toByteArray());
    }

    private static boolean isUnicodeEscape(Slice quoted, int at) {
        return at + UNICODE_ESCAPE <= quoted.length()
                && quoted.at(at) == '\\'
                && quoted.at(at + 1) == 'u'
                && IntStream.range(at + 2, at + UNICODE_ESCAPE).allMatch(i -> HexFormat.isHexDigit(quoted.at(i)));
    }
}
