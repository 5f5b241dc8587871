package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.Keyspace;
import org.jspecify.annotations.Nullable;

/** Runs one command's {@link RangeQuery} on one series after another. */
final class RangeScan {
    private final Keyspace keys;
    private final RangeQuery query;
    private final boolean reverse;
    private final SampleCursor cursor;
    private final @Nullable BucketScan buckets;
    private final double[] row = new double[1];

    RangeScan(Keyspace keys, RangeQuery query, boolean reverse, SampleCursor cursor) {
        this.keys = keys;
        this.query = query;
        this.reverse = reverse;
        this.cursor = cursor;
        buckets = query.aggregation == null ? null : new BucketScan(query, query.aggregation, reverse);
    }

    /** Passes on up to {@code most} rows, and returns how many. */
    long run(Slice key, Series series, long most, Rows rows) {
        Sample latest = query.latest ? latest(key, series) : null;
        long left = most;
        if (buckets != null) {
            buckets.begin(series, most, rows);
        }
        if (latest != null && reverse) {
            left = pass(latest, left, rows);
        }
        for (cursor.open(series, query.earliestWanted(), query.latestWanted(), reverse); left > 0 && cursor.fill(); ) {
            left = pass(
                    cursor.timestamps,
                    cursor.values,
                    cursor.start,
                    query.filters() ? filter() : cursor.end,
                    left,
                    rows);
        }
        if (latest != null && !reverse) {
            left = pass(latest, left, rows);
        }
        return most - (buckets != null ? buckets.finish() : left);
    }

    private @Nullable Sample latest(Slice key, Series series) {
        Sample sample = Compaction.latest(keys, key, series);
        long earliest = series.chunks.isEmpty() ? 0 : Buckets.after(series.chunks.lastTimestamp(), 1);
        return sample != null
                        && sample.timestamp() >= Math.max(query.from, earliest)
                        && sample.timestamp() <= query.to
                        && query.wants(sample.timestamp(), sample.value())
                ? sample
                : null;
    }

    /** Moves the samples that pass to the start of the batch, and returns where they end. */
    private int filter() {
        int end = cursor.start;
        for (int i = cursor.start; i < cursor.end; i++) {
            if (query.wants(cursor.timestamps[i], cursor.values[i])) {
                cursor.timestamps[end] = cursor.timestamps[i];
                cursor.values[end++] = cursor.values[i];
            }
        }
        return end;
    }

    private long pass(Sample sample, long left, Rows rows) {
        return pass(new long[] {sample.timestamp()}, new double[] {sample.value()}, 0, 1, left, rows);
    }

    /** Returns how many more rows are wanted. */
    private long pass(long[] timestamps, double[] values, int start, int end, long left, Rows rows) {
        if (buckets != null) {
            return buckets.add(timestamps, values, start, end);
        }
        int count = (int) Math.min(end - start, left);
        for (int i = start; i < start + count; i++) {
            row[0] = values[i];
            rows.add(timestamps[i], row);
        }
        return left - count;
    }
}
