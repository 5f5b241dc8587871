package dev.kermes.data.source;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import dev.kermes.data.job.Display;
import dev.kermes.data.job.Job;
import dev.kermes.data.job.NameSet;
import dev.kermes.data.job.WindowStream;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.protocol.rdb.json.DocumentReader;
import dev.kermes.repair.InputFile;
import dev.kermes.repair.snapshot.SnapshotOutput;
import dev.kermes.shell.io.Failure;
import java.io.Closeable;
import java.io.IOException;
import java.util.List;

/** Reads JSON lines, or one array of the same objects. The elements of a value are taken one at a time. */
final class JsonSource implements Closeable {
    static final JsonFactory FACTORY = JsonFactory.builder()
            .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
            .streamReadConstraints(StreamReadConstraints.builder()
                    .maxStringLength(Integer.MAX_VALUE)
                    .maxNameLength(Integer.MAX_VALUE)
                    .build())
            .build();

    private final Snapshot snapshot;
    private final Spool spool;
    private final NameSet keys = new NameSet();
    private final NameSet members = new NameSet();
    private final ValueBuffer buffer = new ValueBuffer();
    /** Whether there is data that only the reader of RDB can judge, such as a module's. */
    private boolean hasUncheckedBytes;

    private int version = Rdb.PLAIN_VERSION;

    JsonSource(Snapshot snapshot) throws IOException {
        this.snapshot = snapshot;
        spool = new Spool(snapshot, Rdb.NEWEST_VERSION);
    }

    static void read(InputFile input, Snapshot snapshot, Job job) throws IOException {
        try (FileWindow file = input.open();
                JsonSource source = new JsonSource(snapshot)) {
            WindowStream stream = new WindowStream(file);
            int line = 1;
            try (JsonParser json = FACTORY.createParser(stream)) {
                for (JsonToken token = json.nextToken(); token != null; token = json.nextToken()) {
                    line = json.currentTokenLocation().getLineNr();
                    if (token != JsonToken.START_ARRAY && token != JsonToken.END_ARRAY) {
                        source.readRecord(json);
                    }
                    job.progress(() -> "Reading " + Job.bar(stream.position(), file.size()));
                }
            } catch (JsonProcessingException e) {
                int faulty = e.getLocation() == null ? line : e.getLocation().getLineNr();
                throw new IOException(file.name() + ", line " + faulty + ": " + reason(e), e);
            } catch (JsonValue.Invalid e) {
                throw new IOException(file.name() + ", line " + line + ": " + e.getMessage(), e);
            }
            source.finish("the data of " + file.name());
        }
    }

    static String reason(JsonProcessingException e) {
        // The rest speaks of the parser's own settings.
        return e.getOriginalMessage().replaceFirst("(?s)( \\([^(]*\\[Source: |: enable `| \\(not recognized as).*", "");
    }

    /** Reads the object that starts at the parser's token. */
    void readRecord(JsonParser json) throws IOException {
        JsonValue record = new JsonValue("a record", json.currentToken(), "");
        if (!record.isObject()) {
            throw new JsonValue.Invalid("expected an object with \"key\", \"type\" and \"value\"");
        }
        JsonValueEncoder value = null;
        boolean hasDocument = false;
        for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
            if (json.nextToken() == JsonToken.START_ARRAY
                    && field.equals("value")
                    && record.has("type")
                    && !hasDocument) {
                value = encoderFor(record);
                while (json.nextToken() != JsonToken.END_ARRAY) {
                    value.add(JsonValue.read(json, field));
                }
            } else if (field.equals("document") && value == null) {
                value = new JsonValueEncoder(DocumentReader.TYPE, buffer, members);
                value.addDocument(json);
                hasDocument = true;
            } else {
                record.put(field, JsonValue.read(json, field));
            }
        }
        if (hasDocument) {
            JsonValue type = record.take("type");
            type.expect(type.text().equals(DocumentReader.TYPE), DocumentReader.TYPE + " for a \"document\"");
        }
        if (value == null) {
            value = encoderFor(record);
            value.addWhole(record);
        }
        write(record, value);
        record.end();
    }

    /** Writes a key's record up to its value, and returns where that goes. */
    SnapshotOutput beginKey(long database, long expiresAtMs, Slice metadata, RdbEncoding encoding, Slice name)
            throws IOException {
        if (database < 0 || database > Integer.MAX_VALUE) {
            throw new JsonValue.Invalid("there is no database " + database);
        }
        if (!keys.add(database, name)) {
            throw new JsonValue.Invalid("the " + Display.key((int) database, name) + " has come before");
        }
        spool.beginKey((int) database, expiresAtMs, metadata, encoding, name);
        return spool.out();
    }

    void finish(String name) throws IOException {
        spool.finish(name);
        snapshot.setVersion(version);
        if (hasUncheckedBytes) {
            snapshot.verify(false);
        }
    }

    @Override
    public void close() throws IOException {
        buffer.close();
    }

    private JsonValueEncoder encoderFor(JsonValue record) throws IOException {
        members.clear();
        return new JsonValueEncoder(record.take("type").text(), buffer, members);
    }

    private void write(JsonValue record, JsonValueEncoder value) throws IOException {
        switch (value.type()) {
            case "function" -> {
                spool.addFunctions(List.of(functionOf(buffer.takeAll())));
                version = Math.max(version, Rdb.FUNCTION_VERSION);
            }
            case "module-aux" -> {
                // The stored bytes say both.
                List.of("module", "afterKeys").forEach(record::ignore);
                hasUncheckedBytes = true;
                spool.out().writer().moduleAux();
                buffer.moveTo(spool.out());
            }
            case "slot-import" -> List.of("firstSlot", "lastSlot").forEach(record::ignore);
            default -> {
                Slice metadata =
                        record.has("metadata") ? record.take("metadata").bytes() : new Slice();
                RdbEncoding encoding = value.finish(record);
                hasUncheckedBytes |=
                        metadata.length() > 0 || encoding.type() == RdbType.MODULE || encoding.type() == RdbType.STREAM;
                Slice name = record.take("key").bytes();
                long database = record.takeInteger("database", 0);
                value.writeTo(beginKey(database, record.takeDeadline(Long.MAX_VALUE), metadata, encoding, name));
                version = Math.max(
                        version, Math.max(value.version(), metadata.length() > 0 ? Rdb.KEY_METADATA_VERSION : 0));
            }
        }
    }

    private static Slice functionOf(Slice code) throws JsonValue.Invalid {
        try {
            return Library.of(code).code();
        } catch (IOException e) {
            throw new JsonValue.Invalid(Failure.reason(e));
        }
    }
}
