package dev.kermes.repair.snapshot;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Slice;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.util.BitSet;

/** What some keys' names look like: how those in text begin, and how long the binary ones are. */
final class KeyNameProfile {
    private static final int TEXT_TRAITS = 1 << 16;

    /** With so many names for each trait, a new trait is a surprise. */
    private static final int NAMES_PER_TRAIT = 64;

    private final BitSet traits = new BitSet();
    private long names;
    private long distinctTraits;

    /** Whether there is no control character. Bytes above ASCII pass in pairs or longer runs, as in UTF-8. */
    static boolean isText(Slice name) {
        for (int i = 0; i < name.length(); i++) {
            int b = name.at(i);
            boolean paired = (i > 0 && name.at(i - 1) < 0) || (i + 1 < name.length() && name.at(i + 1) < 0);
            if (b < 0 ? !paired : b < ' ' || b == 0x7f) {
                return false;
            }
        }
        return name.length() > 0;
    }

    /** Stricter than {@link #isText}, which a few random bytes often pass. The last character may be cut off. */
    static boolean isUtf8Text(Slice name) {
        ByteBuffer bytes = ByteBuffer.wrap(name.array(), name.offset(), name.length());
        return isText(name)
                && !UTF_8.newDecoder()
                        .decode(bytes, CharBuffer.allocate(name.length()), false)
                        .isError();
    }

    /** A number that similar names share. */
    static int trait(Slice name) {
        return isText(name)
                ? ((name.at(0) & 0xff) << 8) | (name.length() > 1 ? name.at(1) & 0xff : 0)
                : TEXT_TRAITS + Math.min(name.length(), 1 << 16);
    }

    void add(Slice name) {
        int trait = trait(name);
        names++;
        distinctTraits += traits.get(trait) ? 0 : 1;
        traits.set(trait);
    }

    /** Whether the names so far are much alike, and this one is not like them. */
    boolean isStrange(Slice name) {
        return names > NAMES_PER_TRAIT * distinctTraits && !has(trait(name));
    }

    boolean has(int trait) {
        return traits.get(trait);
    }
}
