package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What TS.MRANGE and TS.MREVRANGE ask. */
record MultiRangeQuery(
        RangeQuery range,
        ShownLabels shown,
        LabelFilter filter,
        @Nullable Grouping grouping) {
    /** GROUPBY and REDUCE. */
    record Grouping(Slice label, Aggregator reducer) {}

    static MultiRangeQuery parse(Args args) {
        Options all = new Options(args, 3);
        int filterAt = all.find("FILTER");
        Options options = filterAt == Options.ABSENT ? all : new Options(args, 3, filterAt);
        RangeQuery range = new RangeQuery(options);
        if (filterAt == Options.ABSENT) {
            throw new CommandException("ERR TSDB: missing FILTER argument");
        }
        ShownLabels shown = ShownLabels.parse(options);
        int groupAt = all.find("GROUPBY");
        if (groupAt != Options.ABSENT && groupAt < filterAt) {
            throw new CommandException("ERR TSDB: GROUPBY should always come after filter");
        }
        List<Slice> conditions = args.range(filterAt + 1, groupAt == Options.ABSENT ? args.count() : groupAt);
        if (conditions.isEmpty()) {
            throw new CommandException("ERR TSDB: missing labels for filter argument");
        }
        LabelFilter filter = new LabelFilter(conditions);
        return new MultiRangeQuery(
                range, shown, filter, groupAt == Options.ABSENT ? null : grouping(args, groupAt, range));
    }

    private static Grouping grouping(Args args, int at, RangeQuery range) {
        if (args.count() != at + 4 || !args.is(at + 2, "REDUCE")) {
            throw args.wrongCount();
        }
        Grouping grouping = new Grouping(args.get(at + 1), Reduction.reducer(args.get(at + 3)));
        if (range.aggregation != null && range.aggregation.aggregators().size() > 1) {
            throw new CommandException("ERR TSDB: GROUPBY is not allowed when multiple aggregators are specified");
        }
        return grouping;
    }
}
