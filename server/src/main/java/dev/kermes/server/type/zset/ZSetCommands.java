package dev.kermes.server.type.zset;

import static dev.kermes.server.type.zset.ZSetType.SORTED_SET;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.MemberRemoval;
import dev.kermes.server.type.common.Sampling;
import dev.kermes.server.type.common.Scan;

/** Commands on single members of a sorted set. */
final class ZSetCommands {
    private ZSetCommands() {}

    static void register(Handlers handlers) {
        handlers.add("ZADD", (args, keys, reply) -> add(new AddOptions(args, false), args, keys, reply));
        handlers.add("ZINCRBY", (args, keys, reply) -> add(new AddOptions(args, true), args, keys, reply));
        handlers.add("ZREM", MemberRemoval.remover(SORTED_SET, ZSetType.ZREM));
        handlers.add("ZCARD", (args, keys, reply) -> reply.integer(keys.sizeOf(args.get(1), SORTED_SET)));
        handlers.add("ZSCORE", ZSetCommands::replyScores);
        handlers.add("ZMSCORE", (args, keys, reply) -> {
            reply.array(args.count() - 2);
            replyScores(args, keys, reply);
        });
        handlers.add("ZRANK", (args, keys, reply) -> rank(false, args, keys, reply));
        handlers.add("ZREVRANK", (args, keys, reply) -> rank(true, args, keys, reply));
        handlers.add("ZRANDMEMBER", (args, keys, reply) -> Sampling.reply(SORTED_SET, "WITHSCORES", args, keys, reply));
        handlers.add("ZSCAN", (args, keys, reply) -> Scan.collection(SORTED_SET, args, keys, reply));
    }

    private static void add(AddOptions options, Args args, Keyspace keys, RespWriter reply) {
        double[] scores = new double[(args.count() - options.firstScore) / 2];
        for (int i = 0; i < scores.length; i++) {
            scores[i] = args.decimal(options.firstScore + 2 * i);
        }
        int added = 0;
        int changed = 0;
        double score = Double.NaN;
        try (Edit<ZSetValue> edit = keys.editOrCreate(args.get(1), SORTED_SET)) {
            ZSetValue set = edit.value();
            set.expect(scores.length);
            for (int i = 0; i < scores.length; i++) {
                Slice member = args.get(options.firstScore + 2 * i + 1);
                score = options.needOldScore() ? options.newScore(set.score(member), scores[i]) : scores[i];
                if (!Double.isNaN(score)) {
                    double old = set.put(member, score);
                    added += Double.isNaN(old) ? 1 : 0;
                    changed += old == score ? 0 : 1;
                }
            }
            if (changed > 0) {
                edit.changed(options.increments ? ZSetType.ZINCR : ZSetType.ZADD, changed);
            }
        }
        if (options.increments) {
            replyScore(score, reply);
        } else {
            reply.integer(options.countsChanged ? changed : added);
        }
    }

    private static void replyScores(Args args, Keyspace keys, RespWriter reply) {
        ZSetValue set = keys.read(args.get(1), SORTED_SET);
        for (int i = 2; i < args.count(); i++) {
            replyScore(set == null ? Double.NaN : set.score(args.get(i)), reply);
        }
    }

    private static void replyScore(double score, RespWriter reply) {
        if (Double.isNaN(score)) {
            reply.nullBulk();
        } else {
            reply.decimal(score);
        }
    }

    private static void rank(boolean reverse, Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 4) {
            throw args.wrongCount();
        }
        boolean withScore = args.count() == 4;
        if (withScore && !args.is(3, "WITHSCORE")) {
            throw CommandException.syntax();
        }
        ZSetValue set = keys.read(args.get(1), SORTED_SET);
        long rank = set == null ? -1 : set.rank(args.get(2));
        if (set == null || rank < 0) {
            if (withScore) {
                reply.nullArray();
            } else {
                reply.nullBulk();
            }
            return;
        }
        if (withScore) {
            reply.array(2);
        }
        reply.integer(reverse ? set.size() - 1 - rank : rank);
        if (withScore) {
            reply.decimal(set.score(args.get(2)));
        }
    }

    /** The words of ZADD before its first score. */
    private static final class AddOptions {
        int firstScore = 2;
        boolean increments;
        boolean countsChanged;
        private boolean onlyNew;
        private boolean onlyExisting;
        private boolean onlyGreater;
        private boolean onlyLess;

        AddOptions(Args args, boolean increments) {
            this.increments = increments;
            while (firstScore < args.count() && take(args.get(firstScore))) {
                firstScore++;
            }
            int words = args.count() - firstScore;
            if (words == 0 || words % 2 != 0) {
                throw CommandException.syntax();
            }
            if (onlyNew && onlyExisting) {
                throw new CommandException("ERR XX and NX options at the same time are not compatible");
            }
            if ((onlyNew && (onlyGreater || onlyLess)) || (onlyGreater && onlyLess)) {
                throw new CommandException("ERR GT, LT, and/or NX options at the same time are not compatible");
            }
            if (this.increments && words > 2) {
                throw new CommandException("ERR INCR option supports a single increment-element pair");
            }
        }

        boolean needOldScore() {
            return increments || onlyNew || onlyExisting || onlyGreater || onlyLess;
        }

        /** The score to store, or NaN to leave the member alone. {@code old} is NaN for a new member. */
        double newScore(double old, double given) {
            if (Double.isNaN(old)) {
                return onlyExisting ? Double.NaN : given;
            }
            if (onlyNew) {
                return Double.NaN;
            }
            double score = increments ? old + given : given;
            if (Double.isNaN(score)) {
                throw new CommandException("ERR resulting score is not a number (NaN)");
            }
            return (onlyGreater && score <= old) || (onlyLess && score >= old) ? Double.NaN : score;
        }

        private boolean take(Slice word) {
            if (word.is("NX")) {
                onlyNew = true;
            } else if (word.is("XX")) {
                onlyExisting = true;
            } else if (word.is("GT")) {
                onlyGreater = true;
            } else if (word.is("LT")) {
                onlyLess = true;
            } else if (word.is("CH")) {
                countsChanged = true;
            } else if (word.is("INCR")) {
                increments = true;
            } else {
                return false;
            }
            return true;
        }
    }
}
