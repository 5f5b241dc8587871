package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.server.keyspace.CommandException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a range query says with AGGREGATION, and with the options that go with it.
 *
 * @param empty whether buckets without samples are reported
 * @param reportedMs how far after a bucket's start its reported timestamp lies
 */
record Aggregation(List<Aggregator> aggregators, Buckets buckets, boolean empty, long reportedMs) {
    private static final int MOST_AGGREGATORS = 16;
    private static final String UNREADABLE = "ERR TSDB: Couldn't parse AGGREGATION";

    /** Null if there is none. The ends of the range stand just before the options. */
    static @Nullable Aggregation parse(Options options, long from, long to) {
        int at = options.find("AGGREGATION");
        int alignAt = options.find("ALIGN");
        if (at == Options.ABSENT) {
            if (alignAt != Options.ABSENT) {
                alignment(options, alignAt, from, to, false);
                throw new CommandException("ERR TSDB: ALIGN parameter can only be used with AGGREGATION");
            }
            return null;
        }
        List<Aggregator> aggregators = aggregators(options, at);
        long bucketMs = bucketMs(options, at);
        int emptyAt = options.find("EMPTY");
        if (emptyAt != Options.ABSENT && emptyAt != at + 3 && emptyAt != at + 5) {
            throw new CommandException("ERR TSDB: EMPTY flag should be the 3rd or 5th flag after AGGREGATION flag");
        }
        long reportedMs = reportedMs(options, at, bucketMs);
        long alignment = alignAt == Options.ABSENT ? 0 : alignment(options, alignAt, from, to, true);
        return new Aggregation(aggregators, new Buckets(bucketMs, alignment), emptyAt != Options.ABSENT, reportedMs);
    }

    /** Reads the list after the word AGGREGATION. */
    static List<Aggregator> aggregators(Options options, int at) {
        options.integer(at + 2, UNREADABLE);
        String list = options.args().text(at + 1);
        List<Aggregator> aggregators = new ArrayList<>();
        for (String name : list.split(",", MOST_AGGREGATORS + 1)) {
            if (name.isEmpty() && !list.isEmpty()) {
                throw new CommandException("ERR TSDB: Empty aggregation type in list");
            }
            if (aggregators.size() == MOST_AGGREGATORS) {
                throw new CommandException("ERR TSDB: Too many aggregation types");
            }
            Aggregator aggregator = Aggregator.named(Slice.of(name));
            if (aggregator == null) {
                throw new CommandException("ERR TSDB: Unknown aggregation type");
            }
            aggregators.add(aggregator);
        }
        return aggregators;
    }

    static long bucketMs(Options options, int at) {
        long bucketMs = options.integer(at + 2, UNREADABLE);
        if (bucketMs <= 0) {
            throw new CommandException("ERR TSDB: bucketDuration must be greater than zero");
        }
        return bucketMs;
    }

    private static long reportedMs(Options options, int aggregationAt, long bucketMs) {
        int at = options.find("BUCKETTIMESTAMP");
        if (at == Options.ABSENT) {
            return 0;
        }
        if (at != aggregationAt + 3 && at != aggregationAt + 4) {
            throw new CommandException(
                    "ERR TSDB: BUCKETTIMESTAMP flag should be the 3rd or 4th flag after AGGREGATION flag");
        }
        return switch (options.choiceAfter(at)) {
            case "-", "START" -> 0;
            case "~", "MID" -> bucketMs / 2;
            case "+", "END" -> bucketMs;
            default -> throw new CommandException("ERR TSDB: unknown BUCKETTIMESTAMP parameter");
        };
    }

    private static long alignment(Options options, int at, long from, long to, boolean used) {
        return switch (options.choiceAfter(at)) {
            case "-", "START" -> {
                if (used && options.args().is(options.first() - 2, "-")) {
                    throw new CommandException(
                            "ERR TSDB: start alignment can only be used with explicit start timestamp");
                }
                yield from;
            }
            case "+", "END" -> {
                if (used && options.args().is(options.first() - 1, "+")) {
                    throw new CommandException("ERR TSDB: end alignment can only be used with explicit end timestamp");
                }
                yield to;
            }
            default -> options.timestamp(at + 1, "ERR TSDB: unknown ALIGN parameter");
        };
    }
}
