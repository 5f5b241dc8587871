package dev.kermes.protocol.json;

import dev.kermes.protocol.Slice;

/** Takes the parts of JSON values in order. Strings and names are UTF-8 without escapes. A slice lasts only for the call. */
public interface JsonSink {
    /** The most arrays and objects that may lie one in another. With the innermost value, that makes 128 levels. */
    int MAX_DEPTH = 127;

    /** Starts an object, or else an array. */
    void begin(boolean object);

    void end(boolean object);

    /** The name of the member whose value comes next. */
    void name(Slice name);

    /** A piece of a string, which may end in the middle of a character. */
    void string(Slice piece, boolean last);

    /** {@code null}, {@code true}, {@code false}, or a number as {@link JsonNumbers} spells it. */
    void literal(Slice text);
}
