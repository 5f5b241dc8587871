package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.server.keyspace.CommandException;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Turns the samples of a range, which come in either direction, into the rows of its {@link Aggregation}. EMPTY fills
 * the gaps between buckets. With TWA it fills up to the ends of the range, but only where samples lie on both sides.
 */
final class BucketScan {
    /** No data bounds how many these are, so one command may report no more. */
    private static final long MOST_EMPTY_BUCKETS = 10_000_000;

    private final RangeQuery query;
    private final Aggregation aggregation;
    private final Buckets buckets;
    private final boolean reverse;
    private final Accumulator[] accumulators;
    private final double[] row;

    /** Only TWA needs them. */
    private final @Nullable Neighbours neighbours;

    private long emptyBuckets;

    private @Nullable Series series;
    private Rows rows = (timestamp, values) -> {};
    private long left;

    /** The times that belong to the bucket that is being filled. There are none before the first sample. */
    private long first;

    private long last;

    BucketScan(RangeQuery query, Aggregation aggregation, boolean reverse) {
        this.query = query;
        this.aggregation = aggregation;
        this.reverse = reverse;
        buckets = aggregation.buckets();
        accumulators = new Accumulator[aggregation.aggregators().size()];
        row = new double[accumulators.length];
        neighbours = aggregation.aggregators().contains(Aggregator.TWA) ? new Neighbours() : null;
    }

    void begin(Series series, long most, Rows rows) {
        this.series = series;
        this.rows = rows;
        left = most;
        first = Long.MAX_VALUE;
        last = -1;
        Arrays.setAll(
                accumulators, i -> Accumulator.of(aggregation.aggregators().get(i)));
        if (neighbours != null) {
            neighbours.open(series, entryOf(reverse ? query.to : query.from), reverse);
        }
    }

    /** Returns how many more rows are wanted, as does {@link #finish}. */
    long add(long[] timestamps, double[] values, int start, int end) {
        for (int at = start; at < end && left > 0; ) {
            if (timestamps[at] < first || timestamps[at] > last) {
                enter(timestamps[at], values[at]);
            }
            int stop = timestamps[end - 1] >= first && timestamps[end - 1] <= last ? end : at + 1;
            while (stop < end && timestamps[stop] >= first && timestamps[stop] <= last) {
                stop++;
            }
            for (Accumulator accumulator : accumulators) {
                accumulator.addAll(timestamps, values, at, stop);
            }
            at = stop;
        }
        return left;
    }

    long finish() {
        if (left > 0 && hasBucket()) {
            if (neighbours != null) {
                Neighbours beyond = new Neighbours();
                beyond.open(Objects.requireNonNull(series), exitOf(first), reverse);
                Arrays.stream(accumulators).forEach(beyond::follow);
            }
            report();
        }
        boolean atEnd = hasBucket() && (reverse ? first <= query.from : last >= query.to);
        if (neighbours != null && aggregation.empty() && !atEnd && query.from <= query.to) {
            reportGap(reverse ? query.from : query.to, true);
        }
        return left;
    }

    /** Leaves the bucket for that of a sample. */
    private void enter(long timestamp, double value) {
        boolean isFirst = !hasBucket();
        if (!isFirst) {
            for (Accumulator accumulator : accumulators) {
                accumulator.follow(timestamp, value);
            }
            report();
        }
        long start = buckets.start(timestamp);
        long end = buckets.end(timestamp);
        for (Accumulator accumulator : accumulators) {
            accumulator.begin(
                    reverse ? Math.min(end, query.to) : Math.max(start, query.from),
                    reverse ? Math.max(start, query.from) : Math.min(end, query.to));
        }
        if (aggregation.empty() && (!isFirst || neighbours != null)) {
            reportGap(timestamp, false);
        }
        first = start;
        last = buckets.last(timestamp);
        if (isFirst && neighbours != null) {
            neighbours.moveTo(entryOf(timestamp));
            Arrays.stream(accumulators).forEach(neighbours::precede);
        }
    }

    private void report() {
        boolean filled = false;
        for (Accumulator accumulator : accumulators) {
            filled |= accumulator.filled;
        }
        if (filled || aggregation.empty()) {
            addRow(first, false);
        }
    }

    /** Reports the buckets after the last one, or from the start of the range, up to that of a timestamp. */
    private void reportGap(long until, boolean inclusive) {
        long at = hasBucket() ? (reverse ? first - 1 : last + 1) : reverse ? query.to : query.from;
        long count = Math.min(buckets.span(at, until) - (inclusive ? 0 : 1), left);
        if (count == 0) {
            return;
        }
        if (neighbours != null) {
            neighbours.moveTo(Math.max(buckets.start(at), query.from));
            if (!neighbours.areOnBothSides()) {
                return;
            }
        }
        if (count > MOST_EMPTY_BUCKETS - emptyBuckets) {
            throw new CommandException("ERR TSDB: EMPTY would report more than " + MOST_EMPTY_BUCKETS
                    + " empty buckets. Use longer buckets, a shorter range or COUNT");
        }
        emptyBuckets += count;
        for (long i = 0; i < count; i++) {
            addRow(buckets.start(at), true);
            at = reverse ? buckets.start(at) - 1 : buckets.end(at);
        }
    }

    private void addRow(long start, boolean inGap) {
        for (int i = 0; i < row.length; i++) {
            Accumulator accumulator = accumulators[i];
            boolean filled = accumulator.filled && !inGap;
            if (neighbours != null && accumulator.aggregator == Aggregator.TWA && !filled) {
                long entry = Math.max(start, query.from);
                neighbours.moveTo(entry);
                row[i] = neighbours.averageOver(entry, Math.min(buckets.end(start), query.to));
            } else {
                row[i] = filled ? accumulator.result() : accumulator.resultOfEmpty();
            }
        }
        rows.add(Buckets.after(start, aggregation.reportedMs()), row);
        left--;
    }

    private boolean hasBucket() {
        return last >= 0;
    }

    /** The time that parts what a bucket has of the range from the samples that come before it. */
    private long entryOf(long timestamp) {
        return reverse ? upperBound(timestamp) : Math.max(buckets.start(timestamp), query.from);
    }

    private long exitOf(long timestamp) {
        return reverse ? Math.max(buckets.start(timestamp), query.from) : upperBound(timestamp);
    }

    private long upperBound(long timestamp) {
        return Buckets.after(Math.min(buckets.last(timestamp), query.to), 1);
    }
}
