package dev.kermes.server.type.set;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.memory.TagFilter;
import dev.kermes.server.structure.MemberTable;
import dev.kermes.server.structure.ZSet;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.SetOperand;
import dev.kermes.server.value.Value;
import dev.kermes.server.value.ValueType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.LongBinaryOperator;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Intersections and differences, of sets and sorted sets alike. A null operand is a missing key. */
public final class SetAlgebra {
    /** How many members a count with a limit looks at before it first asks whether it has enough. */
    private static final int FIRST_STEP = 64;

    private static final int SAMPLE = 128;
    private static final int LARGEST_STEP = 1024;
    private static final Comparator<SetOperand> BY_SIZE = (one, other) -> Long.compare(one.size(), other.size());

    /** Takes the members of either kind of set. */
    public interface Sink extends Elements {
        @Override
        void scored(Slice member, double score);

        @Override
        default void element(Slice member) {
            scored(member, SetOperand.PLAIN_SCORE);
        }
    }

    private SetAlgebra() {}

    /** An empty value that closing throws away. */
    public static <T extends Value> Edit<T> scratch(Keyspace keys, ValueType<T> type) {
        return keys.replace(new Slice(), type);
    }

    static long size(@Nullable SetOperand operand) {
        return operand == null ? 0 : operand.size();
    }

    /** Passes on the members that all operands have, with their scores in the smallest. */
    static void intersect(List<@Nullable SetOperand> operands, Sink to) {
        List<SetOperand> all = smallestFirst(operands);
        if (all.size() == operands.size()) {
            exportLikelyShared(all, inTheRest(all, to));
        }
    }

    /** Passes on the members that any operand has. Those of the largest and of the last are not copied. */
    static void unite(List<@Nullable SetOperand> operands, Keyspace keys, Sink to) {
        List<SetOperand> all = smallestFirst(operands);
        SetOperand largest = all.remove(all.size() - 1);
        largest.exportAll(to);
        try (Edit<SetValue> scratch = scratch(keys, SetType.SET)) {
            SetValue seen = scratch.value();
            for (int i = 0; i < all.size(); i++) {
                boolean isLast = i == all.size() - 1;
                all.get(i).exportAll(inNone(List.of(largest), (member, score) -> {
                    if (isLast ? !seen.contains(member) : seen.add(member)) {
                        to.scored(member, score);
                    }
                }));
            }
        }
    }

    /** Counts the members that all operands have, up to a limit. */
    public static long countShared(List<@Nullable SetOperand> operands, long limit) {
        List<SetOperand> all = smallestFirst(operands);
        if (all.size() < operands.size()) {
            return 0;
        }
        long[] count = {0};
        exportLikelyShared(all, limit, () -> count[0] < limit, inTheRest(all, (member, score) -> count[0]++));
        return Math.min(count[0], limit);
    }

    /** Counts the members that only the first operand has, up to a limit. */
    static long countOwn(List<@Nullable SetOperand> operands, Keyspace keys, long limit) {
        long[] count = {0};
        subtract(operands, keys, () -> count[0] < limit, (member, score) -> count[0]++);
        return Math.min(count[0], limit);
    }

    /** Counts the members that any operand has, up to a limit. Those of the largest are neither read nor copied. */
    static long countAll(List<@Nullable SetOperand> operands, Keyspace keys, long limit) {
        List<SetOperand> all = smallestFirst(operands);
        if (all.isEmpty()) {
            return 0;
        }
        SetOperand largest = all.get(all.size() - 1);
        try (Edit<SetValue> scratch = scratch(keys, SetType.SET)) {
            SetValue others = scratch.value();
            Sink adder = inNone(List.of(largest), (member, score) -> others.add(member));
            for (SetOperand operand : all.subList(0, all.size() - 1)) {
                exportWhile(operand, () -> largest.size() + others.size() < limit, adder);
            }
            return Math.min(largest.size() + others.size(), limit);
        }
    }

    /** Reads the {@code [LIMIT count]} that ends SINTERCARD and its kin. */
    public static long limit(Args args, int firstOption, boolean mayApproximate) {
        long limit = 0;
        for (int i = firstOption; i < args.count(); i++) {
            if (mayApproximate && args.is(i, "APPROX")) {
                continue; // The exact count is the best estimate.
            }
            if (!args.is(i, "LIMIT") || i + 1 == args.count()) {
                throw CommandException.syntax();
            }
            limit = args.integer(++i, 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
        }
        return limit == 0 ? Long.MAX_VALUE : limit;
    }

    /** Passes on the members that only the first operand has, in time linear in the members of all. */
    public static void subtract(List<@Nullable SetOperand> operands, Keyspace keys, Sink to) {
        subtract(operands, keys, () -> true, to);
    }

    private static void subtract(List<@Nullable SetOperand> operands, Keyspace keys, BooleanSupplier wanted, Sink to) {
        SetOperand first = operands.get(0);
        if (first == null) {
            return;
        }
        List<SetOperand> others = smallestFirst(operands.subList(1, operands.size()));
        long total = first.size();
        for (SetOperand other : others) {
            total += other.size();
        }
        if (first.size() * others.size() <= 2 * total) {
            exportWhile(first, wanted, inNone(others, to));
            return;
        }
        // Asking each of many small operands about each member would cost more than merging them.
        try (Edit<SetValue> merged = scratch(keys, SetType.SET)) {
            Sink merger = (member, score) -> {
                if (first.contains(member)) {
                    merged.value().add(member);
                }
            };
            others.forEach(other -> other.exportAll(merger));
            exportWhile(first, wanted, inNone(List.of(merged.value()), to));
        }
    }

    /** Whether a sample says that a difference keeps a quarter of its first operand, and far more than so many members. */
    static boolean seemsToKeepMany(List<@Nullable SetOperand> operands, long many) {
        SetOperand first = operands.get(0);
        if (first == null || first.size() / 16 < Math.max(many, SAMPLE)) {
            return false;
        }
        List<SetOperand> others = smallestFirst(operands.subList(1, operands.size()));
        long[] seenAndKept = {0, 0};
        Sink counter = inNone(others, (member, score) -> seenAndKept[1]++);
        walkWhile(
                () -> seenAndKept[0] < SAMPLE,
                (cursor, count) -> first.export(cursor, FIRST_STEP, (Sink) (member, score) -> {
                    seenAndKept[0]++;
                    counter.scored(member, score);
                }));
        return 4 * seenAndKept[1] >= seenAndKept[0];
    }

    /** Passes on each member that the first operand shares with another, and perhaps some that only others have. */
    static void exportRemoved(SetOperand first, List<@Nullable SetOperand> others, Sink to) {
        for (SetOperand other : smallestFirst(others)) {
            if (other.size() <= first.size()) {
                exportLikelyShared(List.of(other, first), to);
            } else {
                intersect(Arrays.asList(first, other), to);
            }
        }
    }

    /** Passes on the members of the first operand, but may leave out those that the next lacks. */
    public static void exportLikelyShared(List<SetOperand> operands, Sink to) {
        exportLikelyShared(operands, Long.MAX_VALUE, () -> true, to);
    }

    /** The same while more are wanted, as they are at least until the limit. */
    private static void exportLikelyShared(List<SetOperand> operands, long limit, BooleanSupplier wanted, Sink to) {
        MemberTable first = tableOf(operands.get(0));
        MemberTable second = operands.size() < 2 ? null : tableOf(operands.get(1));
        if (first == null || second == null) {
            exportWhile(operands.get(0), wanted, to);
            return;
        }
        LongConsumer passer = operands.get(0) instanceof ZSet
                ? item -> first.passScored(item, to)
                : item -> first.passMember(item, to);
        TagFilter filter = new TagFilter(second.table, Math.min(limit, first.table.size()));
        walkWhile(wanted, (cursor, count) -> first.scanLikelyIn(filter, cursor, (int) count, passer));
    }

    private static @Nullable MemberTable tableOf(SetOperand operand) {
        return operand instanceof MemberTable.Owner owner ? owner.members() : null;
    }

    private static void exportWhile(SetOperand operand, BooleanSupplier wanted, Sink to) {
        walkWhile(wanted, (cursor, count) -> operand.export(cursor, (int) count, to));
    }

    /** The walk takes a cursor and a count, and returns the next cursor. */
    private static void walkWhile(BooleanSupplier wanted, LongBinaryOperator walk) {
        long cursor = 0;
        for (int step = FIRST_STEP; wanted.getAsBoolean(); step = Math.min(4 * step, LARGEST_STEP)) {
            cursor = walk.applyAsLong(cursor, step);
            if (cursor == 0) {
                return;
            }
        }
    }

    private static List<SetOperand> smallestFirst(List<@Nullable SetOperand> operands) {
        List<SetOperand> all = new ArrayList<>(operands.size());
        for (SetOperand operand : operands) {
            if (operand != null) {
                all.add(operand);
            }
        }
        all.sort(BY_SIZE);
        return all;
    }

    private static Sink inTheRest(List<SetOperand> operands, Sink to) {
        SetOperand[] all = operands.toArray(SetOperand[]::new);
        return (member, score) -> {
            for (int i = 1; i < all.length; i++) {
                if (!all[i].contains(member)) {
                    return;
                }
            }
            to.scored(member, score);
        };
    }

    private static Sink inNone(List<SetOperand> smallestFirst, Sink to) {
        SetOperand[] all = smallestFirst.toArray(SetOperand[]::new);
        return (member, score) -> {
            for (int i = all.length - 1; i >= 0; i--) {
                if (all[i].contains(member)) {
                    return;
                }
            }
            to.scored(member, score);
        };
    }
}
