package dev.kermes.protocol.rdb.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.protocol.json.Utf8Check;
import dev.kermes.protocol.rdb.module.ModuleInput;
import java.io.IOException;

/** Reads the layout of RedisJSON 1, in which each node is its kind and then its own items. */
final class NodeReader {
    private static final int NULL = 1;
    private static final int STRING = 2;
    private static final int NUMBER = 4;
    private static final int INTEGER = 8;
    private static final int BOOLEAN = 16;
    private static final int OBJECT = 32;
    private static final int ARRAY = 64;
    private static final int MEMBER = 128;

    private final ModuleInput in;
    private final JsonSink sink;

    NodeReader(ModuleInput in, JsonSink sink) {
        this.in = in;
        this.sink = sink;
    }

    void read(int depth) throws IOException {
        long kind = in.unsigned();
        if (kind == NULL) {
            sink.literal(Slice.of("null"));
        } else if (kind == STRING) {
            sink.string(text(), true);
        } else if (kind == NUMBER) {
            double number = in.decimal();
            in.check(Double.isFinite(number), "has a number that is not finite");
            sink.literal(JsonNumbers.spell(number));
        } else if (kind == INTEGER) {
            sink.literal(Slice.of(in.unsigned()));
        } else if (kind == BOOLEAN) {
            sink.literal(Slice.of(Boolean.toString(text().is("1"))));
        } else {
            in.check(kind == OBJECT || kind == ARRAY, "has a node of no known kind");
            in.check(depth < JsonSink.MAX_DEPTH, "is nested too deeply");
            readContainer(kind == OBJECT, depth);
        }
    }

    private void readContainer(boolean object, int depth) throws IOException {
        sink.begin(object);
        for (long left = in.unsigned(); left != 0; left--) {
            if (object) {
                in.check(in.unsigned() == MEMBER, "has a member without a name");
                sink.name(text());
            }
            read(depth + 1);
        }
        sink.end(object);
    }

    private Slice text() throws IOException {
        Bytes text = new Bytes(32);
        in.string().read((offset, piece) -> text.add(piece));
        in.check(Utf8Check.isValid(text.from(0)), "has a string that is not UTF-8");
        return text.from(0);
    }
}
