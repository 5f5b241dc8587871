package dev.kermes.shell.format;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.SafeText;
import java.util.HexFormat;
import java.util.regex.Pattern;

/**
 * One line of JSON for each reply. What JSON lacks becomes something it has: an error is an object, an infinity
 * a string, and a byte that is not UTF-8 the text {@code \xHH}.
 */
public final class JsonFormat implements ReplyFormat {
    private static final Pattern NUMBER = Pattern.compile("-?(0|[1-9]\\d*)(\\.\\d+)?([eE][+-]?\\d+)?");
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPE_LETTERS = "\"\\bfnrt";

    private final boolean quoted;

    /** If {@code quoted}, a string holds its bytes as {@link SafeText#escape(Slice)} spells them. */
    JsonFormat(boolean quoted) {
        this.quoted = quoted;
    }

    @Override
    public void print(Reply reply, OutputWriter out) {
        value(reply, out);
        out.write('\n');
    }

    @Override
    public void printPage(Reply reply, OutputWriter out) {
        print(reply, out);
    }

    private void value(Reply reply, OutputWriter out) {
        switch (reply.type()) {
            case STATUS, STRING, VERBATIM -> string(reply.text(), out);
            case ERROR -> string(reply.text(), out.write("{\"error\":")).write('}');
            case NULL, BOOLEAN -> out.write(flat(reply));
            case INTEGER -> out.write(reply.text());
            case DOUBLE, BIG_NUMBER -> {
                if (NUMBER.matcher(reply.string()).matches()) {
                    out.write(reply.text());
                } else {
                    string(reply.text(), out);
                }
            }
            case ARRAY, SET, PUSH -> {
                out.write('[');
                for (int i = 0; i < reply.items().size(); i++) {
                    value(reply.item(i), i == 0 ? out : out.write(','));
                }
                out.write(']');
            }
            case MAP -> {
                out.write('{');
                for (int i = 0; i < reply.items().size(); i += 2) {
                    string(Slice.of(flat(reply.item(i))), i == 0 ? out : out.write(','));
                    value(reply.item(i + 1), out.write(':'));
                }
                out.write('}');
            }
        }
    }

    /** Any reply as text, which is all that a key can be. */
    private static String flat(Reply reply) {
        return switch (reply.type()) {
            case NULL -> "null";
            case BOOLEAN -> Boolean.toString(reply.isTrue());
            case ARRAY, SET, PUSH, MAP -> {
                StringBuilder text = new StringBuilder("[");
                for (int i = 0; i < reply.items().size(); i++) {
                    text.append(i == 0 ? "" : ",").append(flat(reply.item(i)));
                }
                yield text.append(']').toString();
            }
            default -> reply.string();
        };
    }

    private OutputWriter string(Slice bytes, OutputWriter out) {
        String text = quoted ? SafeText.escape(bytes) : SafeText.decode(bytes);
        StringBuilder json = new StringBuilder(text.length() + 2).append('"');
        for (int at = 0; at < text.length(); ) {
            int codePoint = text.codePointAt(at);
            at += Character.charCount(codePoint);
            if (ESCAPED.indexOf(codePoint) >= 0) {
                json.append('\\').append(ESCAPE_LETTERS.charAt(ESCAPED.indexOf(codePoint)));
            } else if (SafeText.isStrayByte(codePoint)) {
                json.append('\\').append(SafeText.escape(codePoint));
            } else if (codePoint < ' ' || (out.isTerminal() && !SafeText.isVisible(codePoint))) {
                for (char unit : Character.toChars(codePoint)) {
                    json.append("\\u").append(HexFormat.of().toHexDigits(unit));
                }
            } else {
                json.appendCodePoint(codePoint);
            }
        }
        return out.write(json.append('"').toString());
    }
}
