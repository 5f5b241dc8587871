package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a second sample with the same timestamp does, in the order of the numbers that files give them. */
public enum DuplicatePolicy {
    /** A series from an old file has none of its own, and follows the directive. */
    UNSET,
    BLOCK,
    LAST,
    FIRST,
    MIN,
    MAX,
    SUM;

    static final List<DuplicatePolicy> ALL = List.of(values());

    public static @Nullable DuplicatePolicy named(Slice word) {
        for (DuplicatePolicy policy : ALL) {
            if (policy != UNSET && word.is(policy.name())) {
                return policy;
            }
        }
        return null;
    }

    public static DuplicatePolicy numbered(int number) {
        return ALL.get(number);
    }

    public int number() {
        return ALL.indexOf(this);
    }
}
