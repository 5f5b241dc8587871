package dev.kermes.protocol.json;

import dev.kermes.protocol.Slice;
import java.util.function.Consumer;

/** Spells values as JSON text. Only quotes, backslashes and control characters are escaped. */
public final class JsonPrinter implements JsonSink {
    /** What goes before a line for each level, at the end of a line, and after a colon. */
    public record Layout(Slice indent, Slice newline, Slice space) {
        public static final Layout COMPACT = new Layout(new Slice(), new Slice(), new Slice());
    }

    private static final int PIECE_BYTES = 16 << 10;
    private static final String ESCAPED = "\"\\\b\f\n\r\t";
    private static final String ESCAPES = "\"\\bfnrt";

    private final Layout layout;
    private final boolean hasLines;
    private final Consumer<Slice> pieces;
    private final Bytes text = new Bytes(128);
    private long passedBytes;
    private int depth;
    private boolean atFirst = true;
    private boolean afterName;
    private boolean inString;

    /** The text is passed on in pieces of some kilobytes, each of which lasts only for the call. */
    public JsonPrinter(Layout layout, Consumer<Slice> pieces) {
        this.layout = layout;
        this.pieces = pieces;
        hasLines = layout.indent.length() > 0 || layout.newline.length() > 0;
    }

    public JsonPrinter(Consumer<Slice> pieces) {
        this(Layout.COMPACT, pieces);
    }

    /** The bytes of all the text so far. */
    public long length() {
        return passedBytes + text.length();
    }

    /** The text that has not been passed on yet. */
    public Slice rest() {
        return text.from(0);
    }

    public void flush() {
        if (text.length() > 0) {
            pieces.accept(text.from(0));
            passedBytes += text.length();
            text.setLength(0);
        }
    }

    @Override
    public void begin(boolean object) {
        separate();
        text.add(object ? '{' : '[');
        depth++;
        atFirst = true;
    }

    @Override
    public void end(boolean object) {
        depth--;
        if (!atFirst) {
            newLine();
        }
        text.add(object ? '}' : ']');
        atFirst = false;
    }

    @Override
    public void name(Slice name) {
        string(name, true);
        text.add(':');
        if (layout.space.length() > 0) {
            text.add(layout.space);
        }
        afterName = true;
    }

    @Override
    public void string(Slice piece, boolean last) {
        if (!inString) {
            separate();
            text.add('"');
        }
        byte[] bytes = piece.array();
        int start = piece.offset();
        int end = start + piece.length();
        for (int at = start; at < end; at++) {
            byte b = bytes[at];
            if (b == '"' || b == '\\' || (b & 0xe0) == 0) {
                text.add(bytes, start, at);
                escape(b);
                start = at + 1;
            }
        }
        text.add(bytes, start, end);
        inString = !last;
        if (last) {
            text.add('"');
        } else {
            flushIfFull();
        }
    }

    @Override
    public void literal(Slice literal) {
        separate();
        text.add(literal);
    }

    private void escape(byte b) {
        text.add('\\');
        if (ESCAPED.indexOf(b) >= 0) {
            text.add(ESCAPES.charAt(ESCAPED.indexOf(b)));
        } else {
            text.add(Slice.of((b < 16 ? "u000" : "u00") + Integer.toHexString(b)));
        }
    }

    private void separate() {
        flushIfFull();
        if (!afterName && depth > 0) {
            if (!atFirst) {
                text.add(',');
            }
            newLine();
        }
        afterName = false;
        atFirst = false;
    }

    private void newLine() {
        if (hasLines) {
            text.add(layout.newline);
            for (int i = 0; i < depth; i++) {
                text.add(layout.indent);
                flushIfFull();
            }
        }
    }

    private void flushIfFull() {
        if (text.length() >= PIECE_BYTES) {
            flush();
        }
    }
}
