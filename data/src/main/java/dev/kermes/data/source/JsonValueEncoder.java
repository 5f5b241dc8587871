package dev.kermes.data.source;

import com.fasterxml.jackson.core.JsonParser;
import dev.kermes.data.job.Display;
import dev.kermes.data.job.NameSet;
import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonPrinter;
import dev.kermes.protocol.rdb.ArrayWriter;
import dev.kermes.protocol.rdb.ModuleFormats;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.protocol.rdb.json.DocumentWriter;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.repair.snapshot.SnapshotOutput;
import dev.kermes.shell.io.SafeText;
import java.io.IOException;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Encodes the "value" of one JSON record as RDB. It refuses what a server would not load. */
final class JsonValueEncoder {
    private static final long LAST_FIELD_DEADLINE_MS = (1L << 48) - 1;
    /** Stands for the earliest deadline of a hash, which is unknown at its start. Who copies the hash works that out. */
    private static final long ORIGIN_MS = 0;

    private static final Set<String> NO_KEYS = Set.of("function", "module-aux", "slot-import");

    private final String name;
    private final String type;
    private final ValueBuffer buffer;
    private final NameSet members;
    private final @Nullable JsonStreamEncoder stream;
    private ModuleFormat.@Nullable Assembler chunks;
    private RdbEncoding encoding = RdbEncoding.STRING;
    private boolean hasDeadlines;
    private boolean isDocument;
    private long count;
    private long lastIndex;
    private long insertIndex = Rdb.NONE;

    JsonValueEncoder(String name, ValueBuffer buffer, NameSet members) throws IOException {
        this.name = name;
        this.type = name.toLowerCase(Locale.ROOT);
        this.buffer = buffer;
        this.members = members;
        stream = type.equals("stream") ? new JsonStreamEncoder(buffer) : null;
        boolean isPlain = Stream.of(RdbType.values())
                .anyMatch(each -> each != RdbType.MODULE && each.label().equals(type));
        if (!isPlain && !NO_KEYS.contains(type) && !name.matches("[\\w-]{9}")) {
            throw new JsonValue.Invalid("unknown type " + Display.quote(SafeText.encode(name)));
        }
    }

    String type() {
        return type;
    }

    /** Takes a value that has been read as a whole from its record. */
    void addWhole(JsonValue record) throws IOException {
        if (type.equals("slot-import")) {
            return;
        }
        JsonValue value = record.take("value");
        if (type.equals("function") || (type.equals("string") && !value.isArray())) {
            addBytes(value.bytes());
        } else if (type.equals("hash") && value.isObject()) {
            for (String field : value.fieldNames()) {
                addField(JsonValue.utf8(field), value.take(field).bytes(), Rdb.NONE);
            }
        } else {
            for (JsonValue element : value.items()) {
                add(element);
            }
        }
    }

    /** Takes the document that starts at the parser's token. */
    void addDocument(JsonParser json) throws IOException {
        JsonPrinter printer = new JsonPrinter(buffer.writer()::raw);
        int depth = 0;
        do {
            depth = DocumentTokens.pass(json, depth, printer);
            buffer.writer(); // Lets the text so far leave the heap.
        } while (depth > 0 && json.nextToken() != null);
        printer.flush();
        count = printer.length();
        isDocument = true;
    }

    void add(JsonValue element) throws IOException {
        switch (type) {
            case "list" -> addElement(element.bytes());
            case "set" -> addElement(once(element.bytes()));
            case "zset" -> {
                JsonValue score = element.take("score");
                double number = Doubles.parse(Slice.of(score.text()));
                score.expect(!Double.isNaN(number), "a number, \"inf\" or \"-inf\"");
                addElement(once(element.take("member").bytes()));
                buffer.writer().score(number);
            }
            case "hash" ->
                addField(
                        element.take("field").bytes(),
                        element.take("value").bytes(),
                        element.takeDeadline(LAST_FIELD_DEADLINE_MS));
            case "array" -> {
                JsonValue index = element.take("index");
                boolean rises = count++ == 0 || Long.compareUnsigned(index.unsigned(), lastIndex) > 0;
                lastIndex = index.unsigned();
                index.expect(rises && lastIndex != Rdb.NONE, "above the one before it, and below 2^64 - 1");
                new ArrayWriter(buffer.writer())
                        .element(lastIndex, element.take("value").bytes());
            }
            case "stream" -> Objects.requireNonNull(stream).addEntry(element);
            case "function", "slot-import" -> element.expect(false, "no array");
            default -> addPiece(element);
        }
        element.end();
    }

    /** Takes the fields of the record that belong to the value, and returns the encoding. */
    RdbEncoding finish(JsonValue record) throws IOException {
        encoding = switch (type) {
            case "string" -> RdbEncoding.STRING;
            case "list" -> RdbEncoding.LIST;
            case "set" -> RdbEncoding.SET;
            case "zset" -> RdbEncoding.ZSET;
            case "hash" -> RdbEncoding.HASH_EXPIRING;
            case "array" -> RdbEncoding.ARRAY;
            case "stream" -> Objects.requireNonNull(stream).finish(record);
            default -> RdbEncoding.MODULE;
        };
        if (count == 0 && encoding != RdbEncoding.STRING && stream == null) {
            throw new JsonValue.Invalid("the value is empty, and no server has an empty " + type);
        }
        if (encoding == RdbEncoding.ARRAY && record.has("insertIndex")) {
            insertIndex = record.take("insertIndex").unsigned();
        }
        return encoding;
    }

    /** The oldest RDB version that holds the value. */
    int version() {
        return encoding == RdbEncoding.HASH_EXPIRING && !hasDeadlines ? 0 : encoding.sinceVersion();
    }

    void writeTo(SnapshotOutput out) throws IOException {
        if (encoding == RdbEncoding.HASH_EXPIRING) {
            out.writer().earliestFieldExpiry(ORIGIN_MS);
        }
        if (encoding == RdbEncoding.ARRAY) {
            new ArrayWriter(out.writer()).begin(count, insertIndex);
        } else if (encoding != RdbEncoding.MODULE) {
            out.writer().count(stream != null ? stream.nodes() : count);
        }
        if (isDocument) {
            DocumentWriter.begin(out.writer(), count);
            buffer.writer().endModuleValue();
        }
        buffer.moveTo(out);
    }

    /** A piece of a long string, or of a module's data. */
    private void addPiece(JsonValue piece) throws IOException {
        piece.expect(piece.isObject(), "pieces in base64 for the type " + name);
        ModuleFormat format = ModuleFormats.named(name);
        if (format == null || !piece.has("cursor")) {
            addBytes(piece.bytes());
            return;
        }
        piece.ignore("cursor");
        chunks = chunks != null ? chunks : format.assembler().apply(buffer.writer());
        piece.expect(chunks.add(piece.bytes()), "the chunks of " + format.description());
        count = chunks.isWhole() ? 1 : 0;
    }

    private void addBytes(Slice bytes) throws IOException {
        buffer.writer().raw(bytes);
        count += bytes.length();
    }

    private void addElement(Slice element) throws IOException {
        buffer.writer().string(element);
        count++;
    }

    private void addField(Slice field, Slice value, long expiresAtMs) throws IOException {
        hasDeadlines |= expiresAtMs != Rdb.NONE;
        buffer.writer().fieldExpiry(expiresAtMs, ORIGIN_MS);
        addElement(once(field));
        buffer.writer().string(value);
    }

    private Slice once(Slice member) throws IOException {
        if (!members.add(0, member)) {
            throw new JsonValue.Invalid("the " + type + " has " + Display.quote(member) + " twice");
        }
        return member;
    }
}
