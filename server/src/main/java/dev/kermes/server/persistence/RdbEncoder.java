package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Version;
import dev.kermes.protocol.rdb.DumpWriter;
import dev.kermes.protocol.rdb.LongStringWriter;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbDialect;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbWriter;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.server.keyspace.AccessTracker;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.memory.Steps;
import dev.kermes.server.value.ElementEncoder;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Value;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Entries in the RDB format. */
final class RdbEncoder implements EntryEncoder {
    /** The property of a dump.rdb whose server was keeping an AOF, which is then at least as new. */
    static final String SAVED_WITH_AOF = "kermes-with-aof";

    static final String AOF_BASE = "aof-base";

    private static final int DUMP_STEP_ELEMENTS = 512;

    private final RdbWriter writer;
    private final ElementEncoder elements;
    private final PersistenceContext context;
    private final AccessTracker usage;
    private final RdbDialect dialect;
    private final Slice name = new Slice();

    private int selected = -1;

    RdbEncoder(SnapshotBuffer out, boolean compression, PersistenceContext context, RdbDialect dialect) {
        this.context = context;
        this.dialect = dialect;
        usage = context.keys().usage();
        writer = new RdbWriter(out.bytes);
        writer.setCompression(compression);
        elements = new ElementEncoder(writer, out::defer);
    }

    /** The payload of DUMP, in the oldest version that holds it. */
    static Slice dump(Entry entry, boolean compression, RdbDialect dialect) {
        ByteQueue payload = new ByteQueue();
        dump(entry, compression, dialect, false, new ByteQueue(), payload);
        return payload.takeAll();
    }

    /** Adds that payload to a queue, by way of an empty one, and returns its length. DUMP's is {@code alone}. */
    static long dump(
            Entry entry, boolean compression, RdbDialect dialect, boolean alone, ByteQueue bytes, ByteQueue out) {
        DumpWriter payload = new DumpWriter(bytes, out);
        RdbWriter writer = new RdbWriter(bytes);
        writer.setCompression(compression);
        ElementEncoder elements = new ElementEncoder(writer, text -> {
            for (LongStringWriter steps = new LongStringWriter(text, bytes, compression, Long.MAX_VALUE);
                    steps.step(); ) {
                payload.flushIfFull();
            }
        });
        Slice metadata = entry.metadata();
        if (metadata != null) {
            writer.raw(metadata);
        }
        // Valkey has no metadata, and must refuse the payload by its version.
        RdbEncoding encoding = encodingOf(entry, metadata != null ? RdbDialect.REDIS : dialect);
        writer.encoding(encoding);
        Elements to = alone ? entry.type().dumper(entry, elements) : value(entry, encoding, elements);
        Value value = entry.value();
        Steps.finish(cursor -> {
            payload.flushIfFull();
            return value.export(cursor, DUMP_STEP_ELEMENTS, to);
        });
        int least = metadata != null ? Rdb.KEY_METADATA_VERSION : Rdb.PLAIN_VERSION;
        return payload.finish(Math.max(least, encoding.sinceVersion()));
    }

    /** Starts a file. */
    void header(Map<String, String> properties) {
        Keyspace keys = context.keys();
        writer.header(
                dialect == RdbDialect.VALKEY
                        ? Rdb.VALKEY_VERSION
                        : RdbNeeds.of(context).version());
        writer.aux("redis-ver", Version.REDIS);
        writer.aux("kermes-ver", Version.KERMES);
        writer.aux("ctime", Long.toString(keys.nowMs() / 1000));
        properties.forEach(writer::aux);
        context.moduleAux().write(false, writer);
        for (int database = 0; database < keys.databaseCount(); database++) {
            if (keys.size(database) > 0) {
                select(database);
                writer.databaseSize(keys.size(database), keys.deadlineCount(database));
            }
        }
    }

    @Override
    public Elements begin(int database, Entry entry, @Nullable Slice metadata) {
        select(database);
        if (entry.hasDeadline()) {
            writer.expiry(entry.deadlineMs());
        }
        if (usage.isCounting()) {
            writer.frequency(usage.frequency(entry));
        } else if (usage.isTiming()) {
            writer.idle(usage.idleSeconds(entry));
        }
        if (metadata != null) {
            writer.raw(metadata);
        }
        RdbEncoding encoding = encodingOf(entry, dialect);
        if (entry.keyLength() < Elements.LONG_BYTES) {
            writer.key(encoding, entry.key(name));
        } else {
            writer.encoding(encoding);
            elements.longElement(entry.longKey());
        }
        return value(entry, encoding, elements);
    }

    @Override
    public void finish() {
        context.moduleAux().write(true, writer);
    }

    private static RdbEncoding encodingOf(Entry entry, RdbDialect dialect) {
        RdbEncoding encoding = entry.type().rdbEncodingOf(entry);
        return dialect == RdbDialect.VALKEY && encoding == RdbEncoding.HASH_EXPIRING
                ? RdbEncoding.HASH_EXPIRING_VALKEY
                : encoding;
    }

    private static Elements value(Entry entry, RdbEncoding encoding, ElementEncoder elements) {
        return encoding == RdbEncoding.HASH_EXPIRING_VALKEY
                ? new ValkeyHashEncoder(elements, entry.value().size())
                : entry.type().encoder(entry, elements);
    }

    private void select(int database) {
        if (database != selected) {
            selected = database;
            writer.select(database);
        }
    }
}
