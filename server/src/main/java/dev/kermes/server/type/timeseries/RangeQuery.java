package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Integers;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.Arrays;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** What TS.RANGE and its like ask of each series. Both ends belong to the range. */
final class RangeQuery {
    final long from;
    final long to;
    final boolean latest;
    final long count;
    final @Nullable Aggregation aggregation;

    private final boolean filtersValues;
    private final double least;
    private final double greatest;

    /** In order. If there are none, any will do. */
    private final long[] timestamps;

    /** The ends of the range stand just before the options. */
    RangeQuery(Options options) {
        from = from(options.args(), options.first() - 2);
        to = to(options.args(), options.first() - 1);
        latest = options.has("LATEST");
        count = count(options);
        aggregation = Aggregation.parse(options, from, to);
        int at = options.find("FILTER_BY_VALUE");
        filtersValues = at != Options.ABSENT;
        if (filtersValues) {
            options.word(at + 2, "ERR TSDB: FILTER_BY_VALUE one or more arguments are missing");
        }
        least = filtersValues ? options.decimal(at + 1, "ERR TSDB: Couldn't parse MIN") : 0;
        greatest = filtersValues ? options.decimal(at + 2, "ERR TSDB: Couldn't parse MAX") : 0;
        timestamps = timestamps(options);
    }

    static long from(Args args, int index) {
        return args.is(index, "-") ? 0 : args.integer(index, 0, Long.MAX_VALUE, "ERR TSDB: wrong fromTimestamp");
    }

    static long to(Args args, int index) {
        return args.is(index, "+")
                ? Long.MAX_VALUE
                : args.integer(index, 0, Long.MAX_VALUE, "ERR TSDB: wrong toTimestamp");
    }

    /** The earliest time that the filters can let through. */
    long earliestWanted() {
        return timestamps.length == 0 ? from : Math.max(from, timestamps[0]);
    }

    long latestWanted() {
        return timestamps.length == 0 ? to : Math.min(to, timestamps[timestamps.length - 1]);
    }

    boolean filters() {
        return filtersValues || timestamps.length > 0;
    }

    boolean wants(long timestamp, double value) {
        return (!filtersValues || (value >= least && value <= greatest))
                && (timestamps.length == 0 || Arrays.binarySearch(timestamps, timestamp) >= 0);
    }

    private static long count(Options options) {
        int at = options.find("COUNT");
        if (at != Options.ABSENT && options.args().is(at - 1, "AGGREGATION")) {
            at = new Options(options.args(), at + 1, options.end()).find("COUNT");
        }
        if (at == Options.ABSENT) {
            return Long.MAX_VALUE;
        }
        new Options(options.args(), 0).word(at + 1, "ERR TSDB: COUNT argument is missing");
        long count = options.integer(at + 1, "ERR TSDB: Couldn't parse COUNT");
        if (count < 1) {
            throw new CommandException("ERR TSDB: Invalid COUNT value");
        }
        return count;
    }

    private static long[] timestamps(Options options) {
        int at = options.find("FILTER_BY_TS");
        if (at == Options.ABSENT) {
            return new long[0];
        }
        long[] timestamps = IntStream.range(at + 1, options.end())
                .mapToLong(index -> Integers.parse(options.args().get(index)))
                .takeWhile(timestamp -> timestamp >= 0)
                .sorted()
                .toArray();
        if (timestamps.length == 0) {
            throw new CommandException("ERR TSDB: FILTER_BY_TS one or more arguments are missing");
        }
        return timestamps;
    }
}
