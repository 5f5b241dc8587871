package dev.kermes.server.type.timeseries;

import static dev.kermes.server.type.timeseries.TimeSeriesType.TIME_SERIES;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.User;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Collectors;

/** The commands that read samples, from one series or from all whose labels pass a filter. */
final class QueryCommands {
    /** About what the name of a key takes of the heap, apart from its bytes. */
    private static final int NAME_BYTES = 64;

    private interface Match {
        void take(Slice key, Series series, List<Slice> labels);
    }

    private final CommandExecutor executor;
    private final long heapShare;
    private final SampleCursor cursor = new SampleCursor();
    private final SampleReplies samples = new SampleReplies();

    QueryCommands(CommandExecutor executor, long heapShare) {
        this.executor = executor;
        this.heapShare = heapShare;
    }

    void register(Handlers handlers) {
        handlers.add("TS.GET", this::get);
        handlers.add("TS.RANGE", (args, keys, reply) -> range(args, keys, false, reply));
        handlers.add("TS.REVRANGE", (args, keys, reply) -> range(args, keys, true, reply));
        handlers.add("TS.QUERYINDEX", this::queryIndex);
        handlers.add("TS.MGET", this::mget);
        handlers.add("TS.MRANGE", (args, keys, reply) -> mrange(args, keys, false, reply));
        handlers.add("TS.MREVRANGE", (args, keys, reply) -> mrange(args, keys, true, reply));
    }

    private void get(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 3) {
            throw args.wrongCount();
        }
        Series series = TimeSeriesType.require(keys.read(args.get(1)));
        if (args.count() == 3 && !args.is(2, "LATEST")) {
            throw new CommandException("ERR TSDB: wrong 3rd argument");
        }
        replyLast(keys, args.get(1), series, args.count() == 3, reply);
    }

    private void range(Args args, Keyspace keys, boolean reverse, RespWriter reply) {
        Series series = TimeSeriesType.require(keys.read(args.get(1)));
        RangeQuery query = new RangeQuery(new Options(args, 4));
        RespWriter.OpenAggregate rows = reply.open();
        rows.endArray(new RangeScan(keys, query, reverse, cursor)
                .run(args.get(1), series, query.count, samples.rowsTo(reply)));
    }

    /** It leaves out the keys that the user may not read. */
    private void queryIndex(Args args, Keyspace keys, RespWriter reply) {
        LabelFilter filter = new LabelFilter(args.from(1));
        RespWriter.OpenAggregate names = reply.open();
        names.endSet(forEachMatch(args, keys, filter, false, (key, series, labels) -> reply.bulk(key)));
    }

    private void mget(Args args, Keyspace keys, RespWriter reply) {
        int filterAt = new Options(args, 1).find("FILTER");
        if (filterAt == Options.ABSENT) {
            throw args.wrongCount();
        }
        Options options = new Options(args, 1, filterAt);
        ShownLabels shown = ShownLabels.parse(options);
        boolean latest = options.has("LATEST");
        LabelFilter filter = new LabelFilter(args.from(filterAt + 1));
        RespWriter.OpenAggregate all = reply.open();
        all.endPairs(forEachMatch(args, keys, filter, true, (key, series, labels) -> {
            SampleReplies.beginNamed(key, 2, reply);
            shown.reply(labels, reply);
            replyLast(keys, key, series, latest, reply);
        }));
    }

    private void mrange(Args args, Keyspace keys, boolean reverse, RespWriter reply) {
        MultiRangeQuery query = MultiRangeQuery.parse(args);
        if (query.grouping() != null) {
            replyGroups(args, keys, query, query.grouping(), reverse, reply);
            return;
        }
        Aggregation aggregation = query.range().aggregation;
        List<Slice> aggregators = aggregation == null
                ? List.of()
                : aggregation.aggregators().stream()
                        .map(each -> Slice.of(each.lowerCaseLabel()))
                        .toList();
        RangeScan scan = new RangeScan(keys, query.range(), reverse, cursor);
        Rows rows = samples.rowsTo(reply);
        RespWriter.OpenAggregate all = reply.open();
        all.endPairs(forEachMatch(args, keys, query.filter(), true, (key, series, labels) -> {
            SampleReplies.beginNamed(key, reply.isResp3() ? 3 : 2, reply);
            query.shown().reply(labels, reply);
            replyNote("aggregators", aggregators, reply);
            RespWriter.OpenAggregate own = reply.open();
            own.endArray(scan.run(key, series, query.range().count, rows));
        }));
    }

    /** A group's buckets are filled forwards in either order of the reply, which matters to FIRST and LAST. */
    private void replyGroups(
            Args args,
            Keyspace keys,
            MultiRangeQuery query,
            MultiRangeQuery.Grouping grouping,
            boolean reverse,
            RespWriter reply) {
        Map<Slice, List<Slice>> groups = new TreeMap<>();
        forEachMatch(args, keys, query.filter(), true, (key, series, labels) -> {
            Slice value = Labels.valueOf(labels, grouping.label());
            if (value != null) {
                groups.computeIfAbsent(value.copy(), absent -> new ArrayList<>())
                        .add(key);
            }
        });
        RangeQuery range = query.range();
        boolean backwards = reverse && range.aggregation == null;
        RangeScan scan = new RangeScan(keys, range, backwards, cursor);
        Labels.beginPairs(groups.size(), reply);
        groups.forEach((value, members) -> {
            Reduction reduction = new Reduction(grouping.reducer(), reverse, range.count, heapShare);
            for (Slice key : members) {
                reduction.beginSeries();
                scan.run(
                        key,
                        TimeSeriesType.require(keys.peek(keys.selected(), key)),
                        backwards == reverse ? range.count : Long.MAX_VALUE,
                        reduction);
                keys.releaseViews();
            }
            describeGroup(query.shown(), grouping, value, members, reply);
            RespWriter.OpenAggregate rows = reply.open();
            rows.endArray(reduction.passTo(samples.rowsTo(reply)));
        });
    }

    private static void describeGroup(
            ShownLabels shown, MultiRangeQuery.Grouping grouping, Slice value, List<Slice> members, RespWriter reply) {
        Slice reducer = Slice.of(grouping.reducer().lowerCaseLabel());
        Slice sources = Slice.of(members.stream().map(Slice::toString).collect(Collectors.joining(",")));
        List<Slice> labels =
                List.of(grouping.label(), value, Slice.of("__reducer__"), reducer, Slice.of("__source__"), sources);
        SampleReplies.beginNamed(Labels.term(grouping.label(), value), reply.isResp3() ? 4 : 2, reply);
        shown.reply(reply.isResp3() && shown.all() ? labels.subList(0, 2) : labels, reply);
        replyNote("reducers", List.of(reducer), reply);
        replyNote("sources", members, reply);
    }

    /** RESP3 alone has these. */
    private static void replyNote(String name, List<Slice> words, RespWriter reply) {
        if (reply.isResp3()) {
            reply.map(1);
            reply.bulk(name);
            reply.array(words.size());
            words.forEach(reply::bulk);
        }
    }

    private void replyLast(Keyspace keys, Slice key, Series series, boolean latest, RespWriter reply) {
        Sample open = latest ? Compaction.latest(keys, key, series) : null;
        if (open != null) {
            samples.sample(open.timestamp(), open.value(), reply);
        } else if (series.chunks.isEmpty()) {
            reply.array(0);
        } else {
            samples.sample(series.chunks.lastTimestamp(), series.chunks.lastValue(), reply);
        }
    }

    /**
     * Shows the series that pass, in the order of their keys, and returns how many. A query that {@code reads} their
     * samples is refused if the user may not read one of them, since a part would pass for the whole.
     */
    private long forEachMatch(Args args, Keyspace keys, LabelFilter filter, boolean reads, Match match) {
        Session session = executor.current();
        User user = session == null ? User.SYSTEM : session.user();
        Predicate<Slice> readable = user.readableKeys(args.spec(), args.request(), keys.selected());
        List<Slice> terms = filter.rarestTerms(keys);
        if (keys.terms().count(terms) * NAME_BYTES > heapShare) {
            throw new CommandException(
                    "OOM the filter matches more series than the Java heap (-Xmx) allows: " + heapShare / NAME_BYTES);
        }
        long count = 0;
        for (Slice key : keys.terms().keys(terms)) {
            keys.releaseViews();
            Entry entry = keys.hidden().hides(key) ? null : keys.peek(keys.selected(), key);
            if (entry == null || entry.type() != TIME_SERIES) {
                continue;
            }
            Series series = entry.as(TIME_SERIES);
            List<Slice> labels = series.labels();
            if (!filter.matches(labels)) {
                continue;
            }
            if (readable.test(key)) {
                if (reads) {
                    keys.usage().touch(entry);
                }
                match.take(key, series, labels);
                count++;
            } else if (reads) {
                throw new CommandException(
                        "NOPERM TSDB: current user doesn't have read permission to one or more keys that match the specified filter");
            }
        }
        return count;
    }
}
