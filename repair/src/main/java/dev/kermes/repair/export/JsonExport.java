package dev.kermes.repair.export;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.protocol.rdb.json.DocumentReader;
import dev.kermes.repair.AsciiJson;
import dev.kermes.repair.InputFile;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** Writes a snapshot as JSON, with an object for each key, function library, or piece of aux data. */
public final class JsonExport implements RdbVisitor {
    // How deep each thing lies. The visitor is not told when most of them end: the next one closes what is open.
    private static final int FILE = 1;
    private static final int KEY = 2;
    private static final int KEY_LIST = 3;
    private static final int GROUP = 4;
    private static final int GROUP_LIST = 5;

    private final JsonGenerator json;
    private final boolean inLines;
    private boolean inConsumers;
    private boolean inReleased;
    private @Nullable DocumentText document;

    private JsonExport(JsonGenerator json, boolean inLines) {
        this.json = json;
        this.inLines = inLines;
    }

    /** An export with one object on each line. Show it a record, and then call {@link #endLine}. */
    public static JsonExport inLines(OutputStream out) throws IOException {
        return new JsonExport(AsciiJson.generator(out).setPrettyPrinter(new MinimalPrettyPrinter("")), true);
    }

    public void endLine() throws IOException {
        closeTo(FILE);
        json.writeRaw('\n');
    }

    public void flush() throws IOException {
        json.flush();
    }

    /** Writes a whole snapshot as one array. */
    public static void write(InputFile source, OutputStream out) throws IOException {
        try (FileWindow file = source.open();
                JsonGenerator json = AsciiJson.generator(out)) {
            JsonExport export = new JsonExport(json, false);
            RdbReader reader = RdbReader.open(file);
            json.writeStartArray();
            while (reader.next(export)) {
                export.closeTo(FILE);
            }
            json.writeEndArray();
            json.writeRaw('\n');
        }
    }

    @Override
    public void onFunction(Slice code) throws IOException {
        json.writeStartObject();
        json.writeStringField("type", "function");
        bytes("value", code);
    }

    @Override
    public void onKey(RdbKey key) throws IOException {
        json.writeStartObject();
        json.writeNumberField("database", key.database());
        bytes("key", key.name());
        json.writeStringField("type", key.typeName());
        expiry(key.expiresAtMs());
        if (key.hasMetadata()) {
            json.writeFieldName("metadata");
            base64(key.metadata());
        }
        document = null;
        if (DocumentReader.reads(key.module())) {
            // Under "value", an array could be taken for the pieces of a layout that is not known.
            json.writeFieldName("document");
            document = new DocumentText(json);
        } else if (key.type() != RdbType.STRING && key.type() != RdbType.ARRAY) {
            json.writeArrayFieldStart("value");
        }
    }

    @Override
    public boolean passesOverModule(String name) {
        return true;
    }

    @Override
    public boolean keepsModuleData() {
        return true;
    }

    @Override
    public void onModuleAux(String name, boolean afterKeys) throws IOException {
        json.writeStartObject();
        json.writeStringField("type", "module-aux");
        json.writeStringField("module", name);
        json.writeBooleanField("afterKeys", afterKeys);
        json.writeArrayFieldStart("value");
    }

    @Override
    public void onModuleBytes(Slice piece) throws IOException {
        base64(piece);
    }

    @Override
    public void onSlotImport(int firstSlot, int lastSlot) throws IOException {
        json.writeStartObject();
        json.writeStringField("type", "slot-import");
        json.writeNumberField("firstSlot", firstSlot);
        json.writeNumberField("lastSlot", lastSlot);
        json.writeEndObject();
    }

    @Override
    public void onArray(long count, long insertIndex) throws IOException {
        if (insertIndex != Rdb.NONE) {
            unsigned("insertIndex", insertIndex);
        }
        json.writeArrayFieldStart("value");
    }

    @Override
    public void onArrayElement(long index, Slice value) throws IOException {
        json.writeStartObject();
        unsigned("index", index);
        bytes("value", value);
        json.writeEndObject();
    }

    @Override
    public boolean takesStringPieces() {
        return inLines;
    }

    @Override
    public void onLongString(int length) throws IOException {
        json.writeArrayFieldStart("value");
    }

    @Override
    public void onStringPiece(Slice piece) throws IOException {
        base64(piece);
    }

    @Override
    public void onString(Slice value) throws IOException {
        bytes("value", value);
    }

    @Override
    public void onElement(Slice element) throws IOException {
        AsciiJson.writeBytes(json, element);
    }

    @Override
    public void onScored(Slice member, double score) throws IOException {
        json.writeStartObject();
        bytes("member", member);
        json.writeFieldName("score");
        if (Double.isInfinite(score)) {
            json.writeString(Doubles.format(score));
        } else {
            json.writeNumber(Doubles.format(score));
        }
        json.writeEndObject();
    }

    @Override
    public void onField(Slice field, Slice value, long expiresAtMs) throws IOException {
        json.writeStartObject();
        bytes("field", field);
        bytes("value", value);
        expiry(expiresAtMs);
        json.writeEndObject();
    }

    @Override
    public void onStreamEntry(long ms, long sequence, long fields) throws IOException {
        closeTo(KEY_LIST);
        json.writeStartObject();
        json.writeStringField("id", new StreamId(ms, sequence).toString());
        json.writeArrayFieldStart("fields");
    }

    @Override
    public void onStreamState(StreamId last, StreamId lastDeleted, long entriesAdded) throws IOException {
        closeTo(KEY);
        json.writeStringField("lastId", last.toString());
        json.writeStringField("lastDeletedId", lastDeleted.toString());
        json.writeNumberField("entriesAdded", entriesAdded);
        json.writeArrayFieldStart("groups");
    }

    @Override
    public void onGroup(Slice name, StreamId lastDelivered, long entriesRead) throws IOException {
        closeTo(KEY_LIST);
        json.writeStartObject();
        bytes("name", name);
        json.writeStringField("lastDeliveredId", lastDelivered.toString());
        json.writeNumberField("entriesRead", entriesRead);
        json.writeArrayFieldStart("pending");
        inConsumers = false;
        inReleased = false;
    }

    @Override
    public void onPending(StreamId id, long deliveredAtMs, long deliveries) throws IOException {
        json.writeStartObject();
        json.writeStringField("id", id.toString());
        json.writeNumberField("deliveredAtMs", deliveredAtMs);
        json.writeNumberField("deliveries", deliveries);
        json.writeEndObject();
    }

    @Override
    public void onConsumer(Slice name, long seenAtMs, long activeAtMs) throws IOException {
        if (!inConsumers) {
            closeTo(GROUP);
            json.writeArrayFieldStart("consumers");
            inConsumers = true;
        }
        closeTo(GROUP_LIST);
        json.writeStartObject();
        bytes("name", name);
        json.writeNumberField("seenAtMs", seenAtMs);
        json.writeNumberField("activeAtMs", activeAtMs);
        json.writeArrayFieldStart("pending");
    }

    @Override
    public void onOwned(StreamId id) throws IOException {
        json.writeString(id.toString());
    }

    @Override
    public void onReleased(StreamId id) throws IOException {
        if (!inReleased) {
            closeTo(GROUP);
            json.writeArrayFieldStart("released");
            inReleased = true;
        }
        json.writeString(id.toString());
    }

    @Override
    public void onIdempotence(long durationSeconds, long maxSize) throws IOException {
        closeTo(KEY);
        json.writeNumberField("idempotenceSeconds", durationSeconds);
        json.writeNumberField("idempotenceMaxSize", maxSize);
        json.writeArrayFieldStart("producers");
    }

    @Override
    public void onProducer(Slice name) throws IOException {
        closeTo(KEY_LIST);
        json.writeStartObject();
        bytes("name", name);
        json.writeArrayFieldStart("produced");
    }

    @Override
    public void onProduced(Slice idempotentId, StreamId id) throws IOException {
        json.writeStartObject();
        bytes("idempotentId", idempotentId);
        json.writeStringField("id", id.toString());
        json.writeEndObject();
    }

    @Override
    public void onIdempotenceCounters(long added, long duplicates) throws IOException {
        closeTo(KEY);
        json.writeNumberField("idempotentIdsAdded", added);
        json.writeNumberField("duplicates", duplicates);
    }

    @Override
    public void onModuleChunk(long cursor, Slice chunk) throws IOException {
        if (document != null) {
            document.write(chunk);
            return;
        }
        json.writeStartObject();
        json.writeNumberField("cursor", cursor);
        json.writeFieldName("base64");
        json.writeBinary(chunk.array(), chunk.offset(), chunk.length());
        json.writeEndObject();
    }

    private void base64(Slice value) throws IOException {
        json.writeStartObject();
        json.writeFieldName("base64");
        json.writeBinary(value.array(), value.offset(), value.length());
        json.writeEndObject();
    }

    private void unsigned(String name, long number) throws IOException {
        json.writeFieldName(name);
        json.writeNumber(Long.toUnsignedString(number));
    }

    private void bytes(String name, Slice value) throws IOException {
        json.writeFieldName(name);
        AsciiJson.writeBytes(json, value);
    }

    private void expiry(long expiresAtMs) throws IOException {
        if (expiresAtMs != Rdb.NONE) {
            json.writeNumberField("expiresAtMs", expiresAtMs);
        }
    }

    private void closeTo(int depth) throws IOException {
        while (json.getOutputContext().getNestingDepth() + (inLines ? 1 : 0) > depth) {
            if (json.getOutputContext().inArray()) {
                json.writeEndArray();
            } else {
                json.writeEndObject();
            }
        }
    }
}
