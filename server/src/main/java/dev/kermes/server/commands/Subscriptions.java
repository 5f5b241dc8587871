package dev.kermes.server.commands;

import dev.kermes.protocol.Slice;
import java.util.EnumMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;

/** What one client has subscribed to. */
final class Subscriptions {
    /** The three families of pub/sub, by the letter that starts their commands and messages. */
    enum Kind {
        CHANNEL(""),
        PATTERN("p"),
        SHARD("s");

        final String prefix;

        Kind(String prefix) {
            this.prefix = prefix;
        }
    }

    /** About what they take. */
    long bytes;

    private final Map<Kind, Set<Slice>> names = new EnumMap<>(Kind.class);

    Set<Slice> of(Kind kind) {
        return names.computeIfAbsent(kind, absent -> new LinkedHashSet<>());
    }

    /** The count that a confirmation carries: shard channels are counted apart from the others. */
    int countWith(Kind kind) {
        return kind == Kind.SHARD
                ? of(Kind.SHARD).size()
                : of(Kind.CHANNEL).size() + of(Kind.PATTERN).size();
    }

    boolean isEmpty() {
        return names.values().stream().allMatch(Set::isEmpty);
    }
}
