package dev.kermes.server.type.zset;

import static dev.kermes.server.type.zset.ZSetType.SORTED_SET;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.ElementReplies;
import dev.kermes.server.type.common.IndexRange;
import dev.kermes.server.type.zset.RangeSpec.By;
import org.jspecify.annotations.Nullable;

/**
 * Commands on a range of a sorted set. Each turns its bounds into ranks first. Among unequal scores, the ranks that
 * lexical bounds pick depend on the shape of the set, so writes log the ranks.
 */
final class ZSetRangeCommands {
    private ZSetRangeCommands() {}

    static void register(Handlers handlers) {
        handlers.add("ZRANGE", reader(null, false));
        handlers.add("ZREVRANGE", reader(By.RANK, true));
        handlers.add("ZRANGEBYSCORE", reader(By.SCORE, false));
        handlers.add("ZREVRANGEBYSCORE", reader(By.SCORE, true));
        handlers.add("ZRANGEBYLEX", reader(By.LEX, false));
        handlers.add("ZREVRANGEBYLEX", reader(By.LEX, true));
        handlers.add("ZRANGESTORE", ZSetRangeCommands::zrangestore);
        handlers.add("ZCOUNT", counter(By.SCORE));
        handlers.add("ZLEXCOUNT", counter(By.LEX));
        handlers.add("ZREMRANGEBYRANK", remover(By.RANK, ZSetType.ZREMRANGEBYRANK));
        handlers.add("ZREMRANGEBYSCORE", remover(By.SCORE, ZSetType.ZREMRANGEBYSCORE));
        handlers.add("ZREMRANGEBYLEX", remover(By.LEX, ZSetType.ZREMRANGEBYLEX));
    }

    private static Handlers.Handler reader(@Nullable By by, boolean reverse) {
        return (args, keys, reply) -> {
            Query query = new Query(by, reverse, false, args);
            ZSetValue set = keys.read(args.get(1), SORTED_SET);
            if (set == null) {
                reply.array(0);
                return;
            }
            IndexRange span = query.in(set);
            ElementReplies items = new ElementReplies(reply, query.withScores).begin(span.count());
            set.range(span.first(), span.count(), query.reverse, items);
        };
    }

    private static void zrangestore(Args args, Keyspace keys, RespWriter reply) {
        Query query = new Query(null, false, true, args);
        ZSetValue source = keys.read(args.get(2), SORTED_SET);
        IndexRange span = source == null ? new IndexRange(0, 0) : query.in(source);
        try (Edit<ZSetValue> result = keys.replace(args.get(1), SORTED_SET)) {
            if (source != null) {
                result.value().buildFromRange(source, span.first(), span.count());
            }
            result.changed(ZSetType.ZRANGESTORE);
        }
        if (span.count() > 0) {
            keys.effects().log("ZRANGESTORE", args.get(1), args.get(2), Slice.of(span.first()), last(span));
        } else if (keys.hasChanged()) {
            keys.effects().log("DEL", args.get(1));
        }
        reply.integer(span.count());
    }

    private static Handlers.Handler counter(By by) {
        return (args, keys, reply) -> {
            RangeSpec interval = RangeSpec.parse(by, false, args, 2);
            ZSetValue set = keys.read(args.get(1), SORTED_SET);
            reply.integer(set == null ? 0 : interval.in(set).count());
        };
    }

    private static Handlers.Handler remover(By by, Event event) {
        return (args, keys, reply) -> {
            RangeSpec interval = RangeSpec.parse(by, false, args, 2);
            try (Edit<ZSetValue> edit = keys.edit(args.get(1), SORTED_SET)) {
                IndexRange span = edit == null ? new IndexRange(0, 0) : interval.in(edit.value());
                if (edit != null && span.count() > 0) {
                    edit.value().removeRange(span.first(), span.count());
                    edit.changed(event, span.count());
                    if (by == By.LEX) {
                        keys.effects().log("ZREMRANGEBYRANK", args.get(1), Slice.of(span.first()), last(span));
                    }
                }
                reply.integer(span.count());
            }
        };
    }

    private static Slice last(IndexRange span) {
        return Slice.of(span.first() + span.count() - 1);
    }

    /** The bounds and options of ZRANGE and its kin. */
    private static final class Query {
        private static final long NO_LIMIT = -1;

        boolean reverse;
        boolean withScores;
        private final RangeSpec interval;
        private long offset;
        private long limit = NO_LIMIT;

        /** Options give the kind of bounds and the direction, unless the command's name has: {@code named} is set. */
        Query(@Nullable By named, boolean namedReverse, boolean stores, Args args) {
            int firstBound = stores ? 3 : 2;
            By by = named;
            reverse = namedReverse;
            for (int i = firstBound + 2; i < args.count(); i++) {
                if (!stores && args.is(i, "WITHSCORES")) {
                    withScores = true;
                } else if (args.is(i, "LIMIT") && i + 2 < args.count()) {
                    offset = args.integer(++i);
                    limit = args.integer(++i);
                } else if (named == null && !reverse && args.is(i, "REV")) {
                    reverse = true;
                } else if (by == null && args.is(i, "BYSCORE")) {
                    by = By.SCORE;
                } else if (by == null && args.is(i, "BYLEX")) {
                    by = By.LEX;
                } else {
                    throw CommandException.syntax();
                }
            }
            if (by == null || by == By.RANK) {
                if (limit != NO_LIMIT) {
                    throw new CommandException(
                            "ERR syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
                }
                by = By.RANK;
                offset = 0;
            }
            if (withScores && by == By.LEX) {
                throw new CommandException("ERR syntax error, WITHSCORES not supported in combination with BYLEX");
            }
            interval = RangeSpec.parse(by, reverse, args, firstBound);
        }

        IndexRange in(ZSetValue set) {
            IndexRange all = interval.in(set);
            if (offset < 0 || offset >= all.count()) {
                return new IndexRange(0, 0);
            }
            long rest = all.count() - offset;
            long count = limit < 0 ? rest : Math.min(limit, rest);
            return new IndexRange(all.first() + (reverse ? rest - count : offset), count);
        }
    }
}
