package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.server.keyspace.CommandException;
import java.util.Comparator;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** REDUCE: combines the rows of a group's series that have the same timestamp. It takes one series after another. */
final class Reduction implements Rows {
    /** About what a row takes of the heap. */
    private static final int ROW_BYTES = 144;

    private static final class Row {
        final long timestamp;
        final Accumulator values;

        /** The row after it in the last series that had it. Most series of a group have the same timestamps. */
        @Nullable
        Row next;

        Row(long timestamp, Accumulator values) {
            this.timestamp = timestamp;
            this.values = values;
        }
    }

    private final Aggregator reducer;
    private final long count;
    private final long heapBytes;
    private final TreeMap<Long, Row> rows;
    private final Row start;
    private Row previous;

    /** It keeps the first {@code count} rows from one end, and refuses more than fit so many bytes. */
    Reduction(Aggregator reducer, boolean reverse, long count, long heapBytes) {
        this.reducer = reducer;
        this.count = count;
        this.heapBytes = heapBytes;
        rows = new TreeMap<>(reverse ? Comparator.reverseOrder() : null);
        start = new Row(-1, Accumulator.of(reducer));
        previous = start;
    }

    static Aggregator reducer(Slice word) {
        Aggregator reducer = Aggregator.named(word);
        if (reducer == null || reducer == Aggregator.FIRST || reducer == Aggregator.LAST || reducer == Aggregator.TWA) {
            throw new CommandException("ERR TSDB: Invalid reducer type");
        }
        return reducer;
    }

    void beginSeries() {
        previous = start;
    }

    @Override
    public void add(long timestamp, double[] values) {
        Row row = previous.next;
        if (row == null || row.timestamp != timestamp) {
            row = rows.computeIfAbsent(timestamp, absent -> new Row(timestamp, Accumulator.of(reducer)));
            previous.next = row;
            if (rows.size() > count) {
                Row dropped = rows.pollLastEntry().getValue();
                dropped.next = null;
                if (dropped.timestamp == timestamp) {
                    return;
                }
            }
            requireRoom();
        }
        row.values.add(timestamp, values[0]);
        previous = row;
    }

    /** Returns how many they are. Where no series has a number, only a count is not NaN. */
    long passTo(Rows to) {
        double[] result = new double[1];
        for (Row row : rows.values()) {
            result[0] = row.values.filled || reducer.isCount() ? row.values.result() : Double.NaN;
            to.add(row.timestamp, result);
        }
        return rows.size();
    }

    private void requireRoom() {
        if ((long) rows.size() * ROW_BYTES > heapBytes) {
            throw new CommandException("OOM a group has more timestamps than the Java heap (-Xmx) allows: "
                    + heapBytes / ROW_BYTES + ". Use AGGREGATION, a shorter range or COUNT");
        }
    }
}
