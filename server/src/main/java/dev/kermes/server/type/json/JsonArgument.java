package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.InvalidJsonException;
import dev.kermes.protocol.json.JsonParser;
import dev.kermes.protocol.json.JsonPrinter;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.server.keyspace.CommandException;
import org.jspecify.annotations.Nullable;

/** A value that a command is given, which has proved to be JSON. */
final class JsonArgument {
    /** A longer text is parsed again straight into the document, since the heap may have no room for a packed copy. */
    private static final int PACKED_BYTES = 256 << 10;

    private final Slice text;
    private final @Nullable FloatPrecision precision;
    private final int depth;
    private @Nullable Node packed;

    private JsonArgument(Slice text, @Nullable FloatPrecision precision, String errorCode) {
        this.text = text;
        this.precision = precision;
        NodeBuilder builder = text.length() <= PACKED_BYTES ? new NodeBuilder(null) : null;
        try {
            depth = parse(builder != null ? builder : new JsonPrinter(piece -> {}));
        } catch (InvalidJsonException e) {
            JsonErrors.requireUtf8(text);
            throw new CommandException(errorCode + e.reason());
        }
        packed = builder != null ? builder.result() : null;
    }

    /** A value to store. The module's errors about these have no code. */
    static JsonArgument of(Slice text, @Nullable FloatPrecision precision) {
        return new JsonArgument(text, precision, "");
    }

    /** A value to compute with, or to look for. */
    static Node operand(Slice text) {
        return new JsonArgument(text, null, "ERR ").packed();
    }

    int length() {
        return text.length();
    }

    /** Whether it may lie within so many arrays and objects. */
    boolean fitsAt(int outerDepth) {
        return outerDepth + depth <= JsonSink.MAX_DEPTH;
    }

    /** The value on the heap. */
    Node packed() {
        packed = packed != null ? packed : build(null);
        return packed;
    }

    /** A new copy in a document. */
    Node storeIn(Editor editor) {
        return packed != null ? editor.store(packed) : build(editor.blocks());
    }

    private Node build(@Nullable BlockTable blocks) {
        NodeBuilder builder = new NodeBuilder(blocks);
        parse(builder);
        return builder.result();
    }

    private int parse(JsonSink sink) {
        return JsonParser.parse(text, precision == null ? sink : precision.rounding(sink));
    }
}
