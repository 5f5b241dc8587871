package dev.kermes.server.type.json;

import com.dynatrace.hash4j.hashing.HashStream64;
import com.dynatrace.hash4j.hashing.Hashing;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.json.DocumentReader;
import dev.kermes.protocol.rdb.json.DocumentWriter;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.common.DataType;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.CommandRewriter;
import dev.kermes.server.value.DigestBuilder;
import dev.kermes.server.value.ElementEncoder;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.value.Encoding.Trait;
import dev.kermes.server.value.ValueLoader;
import java.util.List;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** JSON documents, stored as RedisJSON's module data. A document exports itself only to a {@link TextExport}. */
public final class JsonType extends DataType<JsonDocument> {
    /** All of the document is in its cell. */
    static final Encoding PACKED = new Encoding(21, "raw");

    static final Encoding TREES = new Encoding(22, "raw", Trait.LARGE);

    /** The same layout, for a document that is too long for one JSON.SET to be sure to fit the heap. */
    static final Encoding HUGE = new Encoding(23, "raw", Trait.LARGE);

    public static final JsonType JSON = new JsonType();

    private JsonType() {
        super(DocumentReader.TYPE, RdbEncoding.MODULE, PACKED, TREES, HUGE);
    }

    /** The document of a key that has been looked up. Another type is refused in the module's words. */
    static @Nullable JsonDocument documentOf(@Nullable Entry entry) {
        if (entry != null && entry.type() != JSON) {
            throw new CommandException("Existing key has wrong Redis type");
        }
        return entry == null ? null : entry.as(JSON);
    }

    @Override
    public void register(CommandContext context) {
        JsonReadCommands.register(context.handlers());
        JsonWriteCommands.register(context.handlers());
        JsonArrayCommands.register(context.handlers());
        JsonScalarCommands.register(context.handlers());
    }

    @Override
    public JsonDocument view(Cell cell) {
        return new JsonDocument(cell);
    }

    @Override
    public Elements encoder(Cell cell, ElementEncoder out) {
        return new TextExport(new DocumentWriter(out.writer())::write);
    }

    @Override
    public ValueLoader loader(JsonDocument document, Slice key) {
        return new DocumentLoader(document, key);
    }

    @Override
    public boolean fitsCommands(ToLongFunction<Encoding> keysIn) {
        return keysIn.applyAsLong(HUGE) == 0;
    }

    @Override
    public Elements rewriter(CommandRewriter out) {
        Bytes text = new Bytes(0);
        return new TextExport((cursor, chunk) -> {
            int at = text.length();
            text.setLength(at + cursor); // The first chunk makes room for all.
            text.setLength(at);
            text.add(chunk);
            if (cursor == chunk.length()) {
                out.command("JSON.SET", List.of(out.key(), Slice.of("$"), text.from(0)));
            }
        });
    }

    /** Where the chunks end depends on the document's history, and must not count. */
    @Override
    public Elements digester(DigestBuilder digest) {
        HashStream64 hash = Hashing.komihash5_0().hashStream();
        return new TextExport((cursor, chunk) -> {
            hash.putBytes(chunk.array(), chunk.offset(), chunk.length());
            if (cursor == chunk.length()) {
                digest.then(Slice.of(hash.getAsLong()));
            }
        });
    }
}
