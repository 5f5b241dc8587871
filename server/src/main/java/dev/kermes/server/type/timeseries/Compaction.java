package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.protocol.rdb.timeseries.DuplicatePolicy;
import dev.kermes.protocol.rdb.timeseries.Rule;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the destinations of a source's rules up to date. A replica does the same from the same command, so none of this
 * is logged. A destination is looked up only when one of its samples changes.
 */
final class Compaction {
    private static final Event ADD_TO_DESTINATION = Event.of('d', "ts.add:dest");

    private final SampleWriter writer;
    private final SampleCursor cursor = new SampleCursor();
    private final Neighbours neighbours = new Neighbours();
    private final Map<Aggregator, Accumulator> openBuckets = new EnumMap<>(Aggregator.class);

    Compaction(SampleWriter writer) {
        this.writer = writer;
        for (Aggregator aggregator : Aggregator.values()) {
            openBuckets.put(aggregator, Accumulator.of(aggregator));
        }
    }

    static Rule newRule(Slice destination, Aggregator aggregator, Buckets buckets) {
        List<Long> state = IntStream.range(0, aggregator.stateWords())
                .mapToObj(Accumulator.of(aggregator)::word)
                .toList();
        return new Rule(destination, aggregator, buckets.lengthMs(), buckets.alignment(), Rule.NO_BUCKET, false, state);
    }

    /** What LATEST adds to a destination: its source's open bucket as it is so far. */
    static @Nullable Sample latest(Keyspace keys, Slice key, Series series) {
        StoredRule rule = Links.ruleTo(keys, key, series);
        if (rule == null || rule.openStart() == Rule.NO_BUCKET) {
            return null;
        }
        Accumulator bucket = Accumulator.of(rule.aggregator());
        rule.load(bucket);
        return bucket.filled || rule.aggregator().isCount() ? new Sample(rule.openStart(), bucket.result()) : null;
    }

    /** A sample beyond the open bucket closes that. */
    void afterAppend(Keyspace keys, Slice key, Series source, long timestamp, double value) {
        for (int i = 0; i < source.ruleCount(); i++) {
            StoredRule rule = source.rule(i);
            Accumulator bucket = Objects.requireNonNull(openBuckets.get(rule.aggregator()));
            rule.load(bucket);
            long start = rule.buckets().start(timestamp);
            if (start > rule.openStart()) {
                if (bucket.filled) {
                    bucket.follow(timestamp, value);
                    close(keys, key, rule, bucket.result());
                }
                bucket.begin(start, rule.buckets().end(timestamp));
            }
            bucket.add(timestamp, value);
            rule.save(bucket, Math.max(start, rule.openStart()));
        }
    }

    /** A sample has changed, or has come late. */
    void afterInsert(Keyspace keys, Slice key, Series source, long timestamp) {
        for (int i = 0; i < source.ruleCount(); i++) {
            StoredRule rule = source.rule(i);
            if (timestamp >= rule.buckets().start(source.chunks.lastTimestamp())) {
                reopen(source, rule);
            } else {
                change(keys, key, rule, destination -> redo(source, rule, timestamp, destination));
            }
        }
    }

    /** {@code oldLast} was the source's last timestamp before the range went. */
    void afterRemoval(Keyspace keys, Slice key, Series source, long from, long to, long oldLast) {
        for (int i = 0; i < source.ruleCount(); i++) {
            StoredRule rule = source.rule(i);
            Buckets buckets = rule.buckets();
            long oldOpenStart = buckets.start(oldLast);
            long lastClosed = Math.min(to, oldOpenStart - 1);
            long openStart = buckets.start(source.chunks.lastTimestamp());
            if (from <= lastClosed || openStart < oldOpenStart) {
                change(keys, key, rule, destination -> {
                    if (from <= lastClosed) {
                        writer.remove(destination, buckets.start(from), buckets.start(lastClosed));
                        redo(source, rule, from, destination);
                        redo(source, rule, lastClosed, destination);
                    }
                    if (openStart < oldOpenStart && !source.chunks.isEmpty()) {
                        writer.remove(destination, openStart, openStart);
                    }
                });
            }
            if (to >= oldOpenStart) {
                reopen(source, rule);
            }
        }
    }

    private void close(Keyspace keys, Slice key, StoredRule rule, double result) {
        try (Edit<Series> edit = Links.editDestination(keys, rule.destination(), key)) {
            if (edit != null && rule.openStart() >= edit.value().horizon()) {
                writer.put(edit.value(), rule.openStart(), result, DuplicatePolicy.LAST);
                edit.changed(ADD_TO_DESTINATION);
            }
        }
    }

    /** Works out the bucket of the source's last sample again, and makes that the open one. */
    private void reopen(Series source, StoredRule rule) {
        long last = source.chunks.lastTimestamp();
        rule.save(
                sumUp(source, rule, last),
                source.chunks.isEmpty() ? Rule.NO_BUCKET : rule.buckets().start(last));
    }

    /** The same for a closed bucket. */
    private void redo(Series source, StoredRule rule, long timestamp, Series destination) {
        Accumulator bucket = sumUp(source, rule, timestamp);
        long start = rule.buckets().start(timestamp);
        if (bucket.filled) {
            writer.put(destination, start, bucket.result(), DuplicatePolicy.LAST);
        } else {
            writer.remove(destination, start, start);
        }
    }

    private Accumulator sumUp(Series source, StoredRule rule, long timestamp) {
        Accumulator bucket = Accumulator.of(rule.aggregator());
        Buckets buckets = rule.buckets();
        boolean weighted = rule.aggregator() == Aggregator.TWA;
        bucket.begin(buckets.start(timestamp), buckets.end(timestamp));
        if (weighted) {
            neighbours.open(source, buckets.start(timestamp), false);
            neighbours.precede(bucket);
        }
        for (cursor.open(source, buckets.start(timestamp), buckets.last(timestamp), false); cursor.fill(); ) {
            bucket.addAll(cursor.timestamps, cursor.values, cursor.start, cursor.end);
        }
        if (weighted) {
            neighbours.moveTo(buckets.end(timestamp));
            neighbours.follow(bucket);
        }
        return bucket;
    }

    private static void change(Keyspace keys, Slice key, StoredRule rule, Consumer<Series> change) {
        try (Edit<Series> edit = Links.editDestination(keys, rule.destination(), key)) {
            if (edit != null) {
                edit.changed(Event.UNANNOUNCED);
                change.accept(edit.value());
            }
        }
    }
}
