package dev.kermes.server.value;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The types that a server has: strings, and those it is given. */
public final class TypeRegistry {
    private final Map<String, ValueType<?>> byLabel = new HashMap<>();
    private final ValueType<?>[] types = new ValueType<?>[Encoding.CODES];
    private final Encoding[] encodings = new Encoding[Encoding.CODES];

    public TypeRegistry(List<? extends ValueType<?>> others) {
        add(StringType.STRING);
        others.forEach(this::add);
    }

    public List<ValueType<?>> all() {
        return List.copyOf(byLabel.values());
    }

    /** The type of which TYPE says this. */
    public @Nullable ValueType<?> named(String label) {
        return byLabel.get(label);
    }

    public ValueType<?> typeOf(Encoding encoding) {
        return types[encoding.code()];
    }

    public Encoding encoding(int code) {
        return encodings[code];
    }

    private void add(ValueType<?> type) {
        if (byLabel.put(type.label(), type) != null) {
            throw new IllegalArgumentException("Two types are named " + type.label());
        }
        for (Encoding encoding : type.encodings()) {
            int code = encoding.code();
            if (types[code] != null) {
                throw new IllegalArgumentException(
                        "Both " + types[code].label() + " and " + type.label() + " have the encoding code " + code);
            }
            types[code] = type;
            encodings[code] = encoding;
        }
    }
}
