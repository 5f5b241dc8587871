package dev.kermes.server.generic;

import static dev.kermes.server.type.hash.HashType.HASH;
import static dev.kermes.server.value.StringType.STRING;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.hash.FieldLookup;
import dev.kermes.server.type.hash.HashValue;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * What SORT's BY and GET look up for an element: the string at a key such as {@code weight:*}, a hash's field as in
 * {@code user:*->age}, or with {@code #} the element itself. Only the first star stands for the element.
 */
final class SortPattern {
    static final SortPattern ITSELF = new SortPattern("#");

    private final boolean itself;
    private final boolean hasStar;
    private final Slice prefix;
    private final Slice suffix;
    private final @Nullable Slice field;

    SortPattern(String text) {
        int star = text.indexOf('*');
        int arrow = text.indexOf("->", star);
        int keyEnd = arrow < 0 || arrow + 2 == text.length() ? text.length() : arrow;
        itself = text.equals("#");
        hasStar = star >= 0;
        prefix = Slice.of(text.substring(0, Math.max(star, 0)));
        suffix = Slice.of(text.substring(star + 1, keyEnd));
        field = keyEnd == text.length() ? null : Slice.of(text.substring(keyEnd + 2));
    }

    boolean hasStar() {
        return hasStar;
    }

    /** Null if there is nothing of the right type. */
    @Nullable
    Slice lookUp(Slice element, Keyspace keys) {
        if (!hasStar) {
            return itself ? element : null;
        }
        Slice key = keyFor(element);
        Entry entry = keys.read(key);
        if (entry == null || entry.type() != (field == null ? STRING : HASH)) {
            return null;
        }
        if (field == null) {
            return entry.as(STRING).bytes();
        }
        HashValue hash = FieldLookup.read(key, entry.as(HASH), field, keys);
        return hash == null ? null : hash.get(field);
    }

    private Slice keyFor(Slice element) {
        byte[] key = Arrays.copyOf(prefix.array(), prefix.length() + element.length() + suffix.length());
        System.arraycopy(element.array(), element.offset(), key, prefix.length(), element.length());
        System.arraycopy(suffix.array(), 0, key, key.length - suffix.length(), suffix.length());
        return Slice.of(key);
    }
}
