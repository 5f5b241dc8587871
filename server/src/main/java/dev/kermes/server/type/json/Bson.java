package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.protocol.json.JsonParser;
import dev.kermes.protocol.json.JsonPrinter;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.server.keyspace.CommandException;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads the argument of FORMAT BSON. As in the module, the value is the first field of that document. */
final class Bson {
    private static final int END = 0;
    private static final int DOUBLE = 1;
    private static final int STRING = 2;
    private static final int DOCUMENT = 3;
    private static final int ARRAY = 4;
    private static final int BOOLEAN = 8;
    private static final int NULL = 10;
    private static final int INT_32 = 16;
    private static final int INT_64 = 18;

    private final Slice bytes;
    private final ByteBuffer in;
    private final Bytes text = new Bytes(128);
    private final JsonPrinter out = new JsonPrinter(text::add);

    private Bson(Slice bytes) {
        this.bytes = bytes;
        in = ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length())
                .slice()
                .order(ByteOrder.LITTLE_ENDIAN);
    }

    static Slice toJson(Slice bytes) {
        try {
            return new Bson(bytes).firstField();
        } catch (BufferUnderflowException e) {
            throw invalid();
        }
    }

    private Slice firstField() {
        check(in.getInt() == bytes.length());
        int type = in.get();
        if (type != END) {
            name();
        }
        value(type == END ? NULL : type, 0);
        out.flush();
        return text.from(0);
    }

    private void value(int type, int depth) {
        switch (type) {
            case DOUBLE -> {
                double number = in.getDouble();
                check(Double.isFinite(number));
                out.literal(JsonNumbers.spell(number));
            }
            case STRING -> {
                int length = in.getInt();
                check(length > 0 && length <= in.remaining());
                out.string(bytes.part(in.position(), in.position() + length - 1), true);
                in.position(in.position() + length);
            }
            case DOCUMENT, ARRAY -> document(type == DOCUMENT, depth);
            case BOOLEAN -> out.literal(Slice.of(Boolean.toString(in.get() != 0)));
            case NULL -> out.literal(Slice.of("null"));
            case INT_32 -> out.literal(Slice.of(in.getInt()));
            case INT_64 -> out.literal(Slice.of(in.getLong()));
            default -> throw new CommandException("ERR the BSON has a type that JSON lacks");
        }
    }

    private void document(boolean object, int depth) {
        if (depth == JsonSink.MAX_DEPTH) {
            throw new CommandException(JsonParser.TOO_DEEP);
        }
        long end = (long) in.position() + in.getInt();
        out.begin(object);
        for (int type = in.get(); type != END; type = in.get()) {
            Slice name = name();
            if (object) {
                out.name(name);
            }
            value(type, depth + 1);
        }
        check(in.position() == end);
        out.end(object);
    }

    private Slice name() {
        int start = in.position();
        while (in.get() != 0) {
            // It ends with a zero.
        }
        return bytes.part(start, in.position() - 1);
    }

    private static void check(boolean holds) {
        if (!holds) {
            throw invalid();
        }
    }

    private static CommandException invalid() {
        return new CommandException("ERR invalid BSON");
    }
}
