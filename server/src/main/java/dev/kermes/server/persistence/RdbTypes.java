package dev.kermes.server.persistence;

import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.type.hash.HashValue;
import dev.kermes.server.value.ValueType;
import java.util.EnumMap;
import java.util.Map;
import java.util.Objects;

/** Pairs the server's types and encodings with the file's. */
final class RdbTypes {
    private static final Map<RdbType, ValueType<?>> TYPES = new EnumMap<>(RdbType.class);

    static {
        for (Encoding encoding : Encoding.values()) {
            TYPES.put(encodingOf(encoding).type(), ValueType.of(encoding));
        }
    }

    private RdbTypes() {}

    /** The oldest way to store such a value. */
    static RdbEncoding encodingOf(Encoding encoding) {
        return switch (encoding) {
            case STRING, EDITED_STRING -> RdbEncoding.STRING;
            case PACKED_LIST, CHAINED_LIST -> RdbEncoding.LIST;
            case PACKED_HASH, TABLE_HASH, EXPIRING_PACKED_HASH, EXPIRING_TABLE_HASH -> RdbEncoding.HASH;
            case INTEGER_SET, PACKED_SET, TABLE_SET -> RdbEncoding.SET;
            case PACKED_SORTED_SET, TREE_SORTED_SET -> RdbEncoding.ZSET;
            case BLOOM_FILTER -> RdbEncoding.MODULE;
            case STREAM -> RdbEncoding.STREAM_2;
        };
    }

    static RdbEncoding encodingOf(Entry entry) {
        return entry.earliestFieldMs() == HashValue.NEVER ? encodingOf(entry.encoding()) : RdbEncoding.HASH_EXPIRING;
    }

    /** The oldest version that holds every key, so that users can go back to their Redis. */
    static int versionFor(Keyspace keys) {
        int version = Rdb.PLAIN_VERSION;
        for (Encoding encoding : Encoding.values()) {
            if (keys.count(encoding) > 0) {
                version = Math.max(version, encodingOf(encoding).sinceVersion());
            }
        }
        for (int database = 0; database < keys.databaseCount(); database++) {
            if (keys.fieldExpirer().hashCount(database) > 0) {
                version = Math.max(version, RdbEncoding.HASH_EXPIRING.sinceVersion());
            }
        }
        return version;
    }

    /** Null for a type that the server lacks. */
    static ValueType<?> typeOf(RdbType type) {
        return Objects.requireNonNull(TYPES.get(type));
    }
}
