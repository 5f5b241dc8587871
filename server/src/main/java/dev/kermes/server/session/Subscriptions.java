package dev.kermes.server.session;

import dev.kermes.protocol.Slice;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What one client has subscribed to. */
public final class Subscriptions {
    /** The three families of pub/sub, by the letter that starts their commands and messages. */
    public enum Kind {
        CHANNEL(""),
        PATTERN("p"),
        SHARD("s");

        public final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    /** About what they take. */
    public long bytes;

    private final Map<Kind, Set<Slice>> names = new EnumMap<>(Kind.class);

    public Set<Slice> of(Kind kind) {
        return names.computeIfAbsent(kind, absent -> new LinkedHashSet<>());
    }

    /** The count that a confirmation carries: shard channels are counted apart from the others. */
    public int countWith(Kind kind) {
        return kind == Kind.SHARD
                ? of(Kind.SHARD).size()
                : of(Kind.CHANNEL).size() + of(Kind.PATTERN).size();
    }

    public boolean isEmpty() {
        return names.values().stream().allMatch(Set::isEmpty);
    }
}
