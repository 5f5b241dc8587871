package dev.kermes.server.type.zset;

import static dev.kermes.server.type.zset.ZSetType.SORTED_SET;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.structure.ZSetSink;
import dev.kermes.server.type.common.ElementReplies;
import dev.kermes.server.type.set.SetAlgebra;
import dev.kermes.server.value.SetOperand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/** One union, intersection or difference of sorted sets. Plain sets may take part. */
final class ZSetAlgebraCommands {
    private enum Operation {
        UNION,
        INTERSECTION,
        DIFFERENCE
    }

    private record Term(SetOperand operand, double weight) {}

    private final Operation operation;
    private final Keyspace keys;
    private final List<@Nullable SetOperand> operands;
    private final double[] weights;
    private DoubleBinaryOperator aggregate = ZSetAlgebraCommands::sum;
    private boolean countsOperands;
    private boolean withScores;

    private ZSetAlgebraCommands(Operation operation, boolean stores, Args args, Keyspace keys) {
        this.operation = operation;
        this.keys = keys;
        int keyCountIndex = stores ? 2 : 1;
        operands = read(args, keyCountIndex, keys);
        weights = new double[operands.size()];
        Arrays.fill(weights, 1);
        boolean combines = operation != Operation.DIFFERENCE;
        for (int i = keyCountIndex + 1 + operands.size(); i < args.count(); i++) {
            if (combines && args.is(i, "WEIGHTS") && i + weights.length < args.count()) {
                for (int term = 0; term < weights.length; term++) {
                    weights[term] = weight(args.get(++i));
                }
            } else if (combines && args.is(i, "AGGREGATE") && i + 1 < args.count()) {
                countsOperands = args.is(++i, "COUNT");
                aggregate = aggregate(args.keyword(i));
            } else if (!stores && args.is(i, "WITHSCORES")) {
                withScores = true;
            } else {
                throw CommandException.syntax();
            }
        }
    }

    static void register(Handlers handlers) {
        register(handlers, "ZUNION", Operation.UNION, ZSetType.ZUNIONSTORE);
        register(handlers, "ZINTER", Operation.INTERSECTION, ZSetType.ZINTERSTORE);
        register(handlers, "ZDIFF", Operation.DIFFERENCE, ZSetType.ZDIFFSTORE);
        handlers.add("ZINTERCARD", (args, keys, reply) -> {
            List<@Nullable SetOperand> operands = read(args, 1, keys);
            reply.integer(SetAlgebra.countShared(operands, SetAlgebra.limit(args, 2 + operands.size(), false)));
        });
    }

    private static void register(Handlers handlers, String name, Operation operation, Event stored) {
        handlers.add(name, (args, keys, reply) -> new ZSetAlgebraCommands(operation, false, args, keys).reply(reply));
        handlers.add(
                name + "STORE",
                (args, keys, reply) ->
                        reply.integer(new ZSetAlgebraCommands(operation, true, args, keys).store(args.get(1), stored)));
    }

    private void reply(RespWriter reply) {
        try (Edit<ZSetValue> result = SetAlgebra.scratch(keys, SORTED_SET)) {
            compute(result.value());
            long size = result.value().size();
            result.value().range(0, size, false, new ElementReplies(reply, withScores).begin(size));
        }
    }

    private long store(Slice key, Event event) {
        long size;
        try (Edit<ZSetValue> result = keys.replace(key, SORTED_SET)) {
            compute(result.value());
            result.changed(event);
            size = result.value().size();
        }
        if (countsOperands) {
            keys.logStored(key); // Only Redis 8.8 and later could repeat the command.
        }
        return size;
    }

    private void compute(ZSetValue result) {
        List<Term> terms = terms();
        switch (operation) {
            case UNION -> unite(terms, result);
            case INTERSECTION -> result.build(0, to -> intersect(terms, to));
            case DIFFERENCE -> result.build(0, to -> SetAlgebra.subtract(operands, keys, to::scored));
        }
    }

    /** The operands that exist, smallest first. Redis adds in this order, and a sum's last digits depend on it. */
    private List<Term> terms() {
        List<Term> terms = new ArrayList<>();
        for (int i = 0; i < weights.length; i++) {
            SetOperand operand = operands.get(i);
            if (operand != null) {
                terms.add(new Term(operand, weights[i]));
            }
        }
        terms.sort(Comparator.comparingLong(term -> term.operand().size()));
        return terms;
    }

    private void unite(List<Term> terms, ZSetValue result) {
        if (terms.isEmpty()) {
            return;
        }
        Term first = terms.get(0);
        long leastSize = terms.get(terms.size() - 1).operand().size();
        result.buildOnCopy(first.operand(), score -> orZero(weigh(score, first)), leastSize, to -> {
            for (Term term : terms.subList(1, terms.size())) {
                SetAlgebra.Sink adder = (member, score) -> to.merge(member, orZero(weigh(score, term)), aggregate);
                term.operand().exportAll(adder);
            }
        });
    }

    private void intersect(List<Term> terms, ZSetSink result) {
        if (terms.size() < operands.size()) {
            return;
        }
        SetAlgebra.Sink combiner = (member, first) -> {
            double total = orZero(weigh(first, terms.get(0)));
            for (int i = 1; i < terms.size(); i++) {
                double score = terms.get(i).operand().score(member);
                if (Double.isNaN(score)) {
                    return;
                }
                total = aggregate.applyAsDouble(total, weigh(score, terms.get(i)));
            }
            result.scored(member, total);
        };
        List<SetOperand> smallestFirst = new ArrayList<>(terms.size());
        terms.forEach(term -> smallestFirst.add(term.operand()));
        SetAlgebra.exportLikelyShared(smallestFirst, combiner);
    }

    private double weigh(double score, Term term) {
        return countsOperands ? term.weight() : score * term.weight();
    }

    private static List<@Nullable SetOperand> read(Args args, int keyCountIndex, Keyspace keys) {
        long count = args.integer(keyCountIndex);
        if (count < 1) {
            throw new CommandException(
                    "ERR at least 1 input key is needed for '" + args.spec().label() + "' command");
        }
        if (count >= args.count() - keyCountIndex) {
            throw CommandException.syntax();
        }
        List<@Nullable SetOperand> operands = new ArrayList<>();
        for (int i = 1; i <= count; i++) {
            Entry entry = keys.read(args.get(keyCountIndex + i));
            if (entry == null) {
                operands.add(null);
            } else if (entry.value() instanceof SetOperand operand) {
                operands.add(operand);
            } else {
                throw CommandException.wrongType();
            }
        }
        return operands;
    }

    private static double weight(Slice word) {
        double weight = Doubles.parse(word);
        if (Double.isNaN(weight)) {
            throw new CommandException("ERR weight value is not a float");
        }
        return weight;
    }

    /** The next score can be NaN, from infinity times zero, and then leaves a minimum or maximum as it is. */
    private static DoubleBinaryOperator aggregate(String keyword) {
        return switch (keyword) {
            case "SUM", "COUNT" -> ZSetAlgebraCommands::sum;
            case "MIN" -> (total, next) -> next < total ? next : total;
            case "MAX" -> (total, next) -> next > total ? next : total;
            default -> throw CommandException.syntax();
        };
    }

    private static double sum(double total, double next) {
        return orZero(total + next);
    }

    private static double orZero(double score) {
        return Double.isNaN(score) ? 0 : score;
    }
}
