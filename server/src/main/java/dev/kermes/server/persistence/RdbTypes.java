package dev.kermes.server.persistence;

import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbType;
import dev.kermes.server.types.Encoding;
import dev.kermes.server.types.ValueType;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Pairs the server's types with the file's. They go by the same names, as do the plain encodings. */
final class RdbTypes {
    private static final Map<ValueType<?>, RdbEncoding> ENCODINGS = new HashMap<>();
    private static final Map<RdbType, ValueType<?>> TYPES = new EnumMap<>(RdbType.class);

    static {
        for (Encoding encoding : Encoding.values()) {
            ValueType<?> type = ValueType.of(encoding);
            RdbEncoding plain = RdbEncoding.valueOf(type.label().toUpperCase(Locale.ROOT));
            ENCODINGS.put(type, plain);
            TYPES.put(plain.type(), type);
        }
    }

    private RdbTypes() {}

    static RdbEncoding encodingOf(ValueType<?> type) {
        return Objects.requireNonNull(ENCODINGS.get(type));
    }

    /** Null for a type that the server lacks. */
    static @Nullable ValueType<?> typeOf(RdbType type) {
        return TYPES.get(type);
    }
}
