package dev.kermes.server.persistence;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.BloomShape;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.hash.HashValue;
import dev.kermes.server.type.stream.StreamValue;
import dev.kermes.server.value.StringValue;
import dev.kermes.server.value.Value;
import dev.kermes.server.value.ValueType;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import dev.kermes.server.type.stream.StreamLoader;

/** Builds values from an RDB or a DUMP payload. What the server cannot hold is refused by name, never dropped. */
public abstract class RdbImport implements RdbVisitor, AutoCloseable {
    /** Data that is sound as a file, but that cannot be loaded. */
    static class Unloadable extends IOException {
        Unloadable(String reason) {
            super(reason);
        }
    }

    /** A key or member that comes twice, which is damage that a salvage mends. */
    public static final class Repeated extends Unloadable {
        public Repeated(String reason) {
            super(reason);
        }
    }

    final Keyspace keys;
    private @Nullable Edit<?> edit;
    private Slice name = new Slice();
    private long elements;
    private int filledBytes;
    private @Nullable StreamLoader stream;

    RdbImport(Keyspace keys) {
        this.keys = keys;
    }

    /** Starts a value that will replace whatever is under the name, in the selected database. */
    final void begin(RdbKey key, Slice name) throws IOException {
        this.name = name;
        ValueType<?> type = RdbTypes.typeOf(key.type());
        edit = type == ValueType.STRING ? null : keys.replace(name, type);
        elements = 0;
        stream = type == ValueType.STREAM ? new StreamLoader((StreamValue) value(), name) : null;
    }

    /** Hands over the edit of the value that has been read. Mark it as changed to keep it, and close it. */
    final Edit<?> take() throws IOException {
        if (stream != null) {
            stream.finish();
        } else if (value().size() != elements) {
            throw new Repeated(describe(name) + " holds the same member twice");
        }
        Edit<?> finished = Objects.requireNonNull(edit);
        edit = null;
        return finished;
    }

    public static String describe(Slice name) {
        return "the key " + Quoting.quote(name.part(0, Math.min(name.length(), 200)));
    }

    @Override
    public final void onString(Slice value) {
        edit = keys.replace(name, value);
        elements = 1;
    }

    @Override
    public final boolean takesStringPieces() {
        return true;
    }

    @Override
    public final void onLongString(int length) {
        edit = keys.replaceWithBlank(name, length);
        elements = 1;
        filledBytes = 0;
    }

    @Override
    public final void onStringPiece(Slice piece) {
        ((StringValue) value()).fill(filledBytes, piece);
        filledBytes += piece.length();
    }

    @Override
    public final void onElement(Slice element) {
        value().element(element);
        elements++;
    }

    @Override
    public final void onScored(Slice member, double score) {
        value().scored(member, score);
        elements++;
    }

    @Override
    public final void onField(Slice field, Slice value, long expiresAtMs) throws IOException {
        if (stream != null) {
            stream.field(field, value);
            return;
        }
        if (expiresAtMs == Rdb.NONE) {
            value().field(field, value);
        } else {
            // The format has room for later times than a log could give the field again.
            value().expiringField(field, value, Math.min(expiresAtMs, HashValue.LAST_MS));
        }
        elements++;
    }

    @Override
    public final void onStreamEntry(long ms, long sequence, long fields) {
        stream().entry(new StreamId(ms, sequence), fields);
    }

    @Override
    public final void onStreamState(StreamId last, StreamId lastDeleted, long entriesAdded) {
        stream().counters(last, lastDeleted, entriesAdded);
    }

    @Override
    public final void onGroup(Slice group, StreamId lastDelivered, long entriesRead) throws IOException {
        stream().group(group, lastDelivered, entriesRead);
    }

    @Override
    public final void onPending(StreamId id, long deliveredAtMs, long deliveries) {
        stream().pending(id, deliveredAtMs, deliveries);
    }

    @Override
    public final void onConsumer(Slice consumer, long seenAtMs, long activeAtMs) throws IOException {
        stream().consumer(consumer, seenAtMs, activeAtMs);
    }

    @Override
    public final void onOwned(StreamId id) throws IOException {
        stream().owned(id);
    }

    @Override
    public final void onBloom(BloomShape shape) {
        value().bloom(shape);
        elements = value().size();
    }

    @Override
    public final void onBloomBits(long offset, Slice bits) {
        value().bloomBits(offset, bits);
    }

    @Override
    public final void close() {
        Edit<?> open = edit;
        edit = null;
        if (open != null) {
            open.close();
        }
    }

    private StreamLoader stream() {
        return Objects.requireNonNull(stream);
    }

    private Value value() {
        return Objects.requireNonNull(edit).value();
    }
}
