package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A compaction rule, as its source keeps it.
 *
 * @param openStart where the bucket that is being filled starts, or {@link #NO_BUCKET}
 * @param filled whether that has a sample that counts
 * @param state the {@link Aggregator}'s words for that bucket, a double as its bits
 */
public record Rule(
        Slice destination,
        Aggregator aggregator,
        long bucketMs,
        long alignment,
        long openStart,
        boolean filled,
        List<Long> state) {
    public static final long NO_BUCKET = -1;

    private static final int FIRST_WITH_RESET_FLAG = 3;
    private static final int FIRST_WITH_OVERFLOW = 4;
    private static final int FIRST_WITH_ALIGNMENT = 6;
    private static final int FIRST_WITHOUT_RESET_FLAG = 7;
    private static final int FIRST_WITH_NAN = 9;

    public Rule to(Slice otherDestination) {
        return new Rule(otherDestination, aggregator, bucketMs, alignment, openStart, filled, state);
    }

    /** Null for an aggregator of a later release. */
    static @Nullable Rule read(ModuleInput in, int version) throws IOException {
        Slice destination = Items.whole(in);
        long bucketMs = in.unsigned();
        long alignment = version >= FIRST_WITH_ALIGNMENT ? in.unsigned() : 0;
        long number = in.unsigned();
        long openStart = in.unsigned();
        boolean filled = version < FIRST_WITH_NAN || in.unsigned() != 0;
        in.check(bucketMs > 0 && alignment >= 0 && openStart >= NO_BUCKET && number > 0, "has an impossible rule");
        if (number > Aggregator.ALL.size()) {
            return null;
        }
        Aggregator aggregator = Aggregator.numbered((int) number);
        return new Rule(
                destination,
                aggregator,
                bucketMs,
                alignment,
                openStart,
                filled && openStart != NO_BUCKET,
                readState(in, version, aggregator));
    }

    void write(ModuleOutput out) {
        Items.write(destination, out);
        out.unsignedItem(bucketMs);
        out.unsignedItem(alignment);
        out.unsignedItem(aggregator.number());
        out.unsignedItem(openStart);
        out.unsignedItem(filled ? 1 : 0);
        for (int word = 0; word < state.size(); word++) {
            if (aggregator.isDouble(word)) {
                out.decimalItem(Double.longBitsToDouble(state.get(word)));
            } else {
                out.unsignedItem(state.get(word));
            }
        }
    }

    private static List<Long> readState(ModuleInput in, int version, Aggregator aggregator) throws IOException {
        boolean lacksFlag = (aggregator == Aggregator.AVG && version < FIRST_WITH_OVERFLOW)
                || (aggregator == Aggregator.FIRST && version < FIRST_WITH_RESET_FLAG);
        List<Long> state = new ArrayList<>();
        for (int word = 0; word < aggregator.stateWords(); word++) {
            state.add(
                    aggregator.isDouble(word) ? Double.doubleToLongBits(in.decimal()) : lacksFlag ? 0 : in.unsigned());
        }
        // Older versions have flags that are no longer used.
        if (state.size() == 1 && version >= FIRST_WITH_RESET_FLAG && version < FIRST_WITHOUT_RESET_FLAG) {
            in.unsigned();
        } else if (state.size() == 2 && aggregator != Aggregator.FIRST && version < FIRST_WITH_ALIGNMENT) {
            in.string();
        }
        return state;
    }
}
