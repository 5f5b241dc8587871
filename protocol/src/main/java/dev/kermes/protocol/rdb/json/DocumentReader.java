package dev.kermes.protocol.rdb.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.InvalidJsonException;
import dev.kermes.protocol.json.JsonDecoder;
import dev.kermes.protocol.json.JsonParser;
import dev.kermes.protocol.json.JsonPrinter;
import dev.kermes.protocol.json.JsonSink;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import dev.kermes.protocol.resp.ByteQueue;
import java.io.IOException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Reads RedisJSON's module data. Whatever its version, the chunks are the document's compact text. The cursor of a chunk
 * is the length of the text from there on, so the first tells the whole length, and the last has its own.
 */
public final class DocumentReader {
    public static final String TYPE = "ReJSON-RL";
    public static final ModuleFormat FORMAT =
            new ModuleFormat(TYPE, "a JSON document", null, "JSON.GET", DocumentReader::read, DocumentWriter::new);

    private static final int NODES_VERSION = 0;

    /** Text, and then maybe the names of an index. */
    private static final int INDEXED_VERSION = 2;

    private static final int CBOR_VERSION = 4;

    /** The text of a document that is stored in no more is kept from the check, and that of another is made again. */
    private static final int KEPT_BYTES = 64 << 10;

    /** Passes on text as it is printed. */
    private static final class Text implements ModuleFormat.Contents {
        private final ByteQueue queue = new ByteQueue();
        private final JsonPrinter printer = new JsonPrinter(queue::add);
        private long passedBytes;

        @Override
        public long elements() {
            return 1;
        }

        @Override
        public void passTo(ModuleFormat.Chunks chunks) throws IOException {
            passFullPieces(printer.length(), chunks);
            if (printer.rest().length() > 0) {
                chunks.take(printer.rest().length(), printer.rest());
            }
        }

        void passFullPieces(long length, ModuleFormat.Chunks chunks) throws IOException {
            for (Slice piece = new Slice(); !queue.isEmpty(); queue.skip(piece.length())) {
                chunks.take(length - passedBytes, queue.peek(piece));
                passedBytes += piece.length();
            }
        }
    }

    private record LongText(StoredString stored, Function<JsonSink, JsonDecoder> decoders, long length)
            implements ModuleFormat.Contents {
        @Override
        public long elements() {
            return 1;
        }

        @Override
        public void passTo(ModuleFormat.Chunks chunks) throws IOException {
            Text text = new Text();
            JsonDecoder decoder = decoders.apply(text.printer);
            stored.read((offset, piece) -> {
                decoder.feed(piece);
                text.passFullPieces(length, chunks);
            });
            decoder.finish();
            text.passTo(chunks);
        }
    }

    private DocumentReader() {}

    /** Whether a key's format, which it may lack, is this one. */
    public static boolean reads(@Nullable ModuleFormat format) {
        return FORMAT.equals(format);
    }

    private static ModuleFormat.@Nullable Contents read(ModuleInput in, int version) throws IOException {
        if (version == NODES_VERSION) {
            Text text = new Text();
            new NodeReader(in, text.printer).read(0);
            in.end();
            return text;
        }
        if (version < INDEXED_VERSION || version > CBOR_VERSION) {
            return null;
        }
        StoredString stored = in.string();
        if (version == INDEXED_VERSION && in.unsigned() != 0) {
            in.string();
            in.string();
        }
        in.end();
        try {
            return check(stored, version == CBOR_VERSION ? CborDecoder::new : JsonParser::new);
        } catch (InvalidJsonException e) {
            in.check(false, "is not valid: " + e.reason());
            throw e;
        }
    }

    private static ModuleFormat.Contents check(StoredString stored, Function<JsonSink, JsonDecoder> decoders)
            throws IOException {
        Text kept = stored.length() <= KEPT_BYTES ? new Text() : null;
        JsonPrinter printer = kept != null ? kept.printer : new JsonPrinter(piece -> {});
        JsonDecoder decoder = decoders.apply(printer);
        stored.read((offset, piece) -> decoder.feed(piece));
        decoder.finish();
        return kept != null ? kept : new LongText(stored, decoders, printer.length());
    }
}
