package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Version;
import dev.kermes.protocol.rdb.BloomShape;
import dev.kermes.protocol.rdb.BloomWriter;
import dev.kermes.protocol.rdb.Dump;
import dev.kermes.protocol.rdb.LongStringWriter;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.keyspace.AccessTracker;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.Elements;
import dev.kermes.server.type.hash.HashValue;
import dev.kermes.server.type.stream.StreamVisitor;
import dev.kermes.server.value.Value;
import dev.kermes.server.value.ValueType;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import dev.kermes.server.type.hash.ExpiringHashEncoder;
import dev.kermes.server.type.stream.StreamEncoder;

/** Entries in the RDB format. */
final class RdbEncoder implements EntryEncoder, Elements {
    /** The property of a dump.rdb whose server was keeping an AOF, which is then at least as new. */
    static final String SAVED_WITH_AOF = "kermes-with-aof";

    static final String AOF_BASE = "aof-base";

    private final RdbWriter writer;
    private final Consumer<ByteBuffer> longStrings;
    private final @Nullable AccessTracker usage;
    private @Nullable StreamVisitor streams;
    private @Nullable BloomWriter bloom;
    private int selected = -1;

    RdbEncoder(ByteQueue out, boolean compression, @Nullable AccessTracker usage) {
        this.usage = usage;
        writer = new RdbWriter(out);
        writer.setCompression(compression);
        longStrings = text -> LongStringWriter.write(text, writer, out, compression);
    }

    /** The payload of DUMP. */
    static Slice dump(Entry entry, boolean compression) {
        ByteQueue bytes = new ByteQueue();
        RdbEncoder encoder = new RdbEncoder(bytes, compression, null);
        encoder.writer.encoding(RdbTypes.encodingOf(entry));
        entry.value().exportAll(encoder.counted(entry.type(), entry.value()));
        return Dump.finish(bytes);
    }

    /** Starts a file. */
    void header(int version, Keyspace keys, Map<String, String> properties) {
        writer.header(version);
        writer.aux("redis-ver", Version.REDIS);
        writer.aux("kermes-ver", Version.KERMES);
        writer.aux("ctime", Long.toString(keys.nowMs() / 1000));
        properties.forEach(writer::aux);
        for (int database = 0; database < keys.databaseCount(); database++) {
            if (keys.size(database) > 0) {
                select(database);
                writer.databaseSize(keys.size(database), keys.deadlineCount(database));
            }
        }
    }

    @Override
    public Elements begin(int database, Entry entry) {
        select(database);
        if (entry.hasDeadline()) {
            writer.expiry(entry.deadlineMs());
        }
        if (usage != null && usage.isCounting()) {
            writer.frequency(usage.frequency(entry));
        } else if (usage != null && usage.isTiming()) {
            writer.idle(usage.idleSeconds(entry));
        }
        writer.key(RdbTypes.encodingOf(entry), entry.key());
        return counted(entry.type(), entry.value());
    }

    @Override
    public void element(Slice element) {
        writer.string(element);
    }

    @Override
    public void field(Slice field, Slice value) {
        writer.string(field);
        writer.string(value);
    }

    @Override
    public void longElement(ByteBuffer element) {
        longStrings.accept(element);
    }

    @Override
    public void longField(Slice field, ByteBuffer value, long deadlineMs) {
        writer.string(field);
        longStrings.accept(value);
    }

    @Override
    public void scored(Slice member, double score) {
        writer.string(member);
        writer.score(score);
    }

    @Override
    public void bloom(BloomShape shape) {
        bloom = new BloomWriter(writer, shape);
    }

    @Override
    public void bloomBits(long offset, Slice bits) {
        Objects.requireNonNull(bloom).bits(bits);
    }

    @Override
    public StreamVisitor streamParts() {
        if (streams == null) {
            streams = new StreamEncoder(writer);
        }
        return streams;
    }

    private Elements counted(ValueType<?> type, Value value) {
        if (value instanceof HashValue hash && hash.earliestMs() != HashValue.NEVER) {
            return new ExpiringHashEncoder(writer, longStrings, hash);
        }
        if (type != ValueType.STRING && type != ValueType.STREAM && type != ValueType.BLOOM_FILTER) {
            writer.count(value.size());
        }
        return this;
    }

    private void select(int database) {
        if (database != selected) {
            selected = database;
            writer.select(database);
        }
    }
}
