package dev.kermes.server.commands.data;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.types.Elements;
import dev.kermes.server.types.Operand;
import dev.kermes.server.types.SetValue;
import dev.kermes.server.types.Value;
import dev.kermes.server.types.ValueType;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Intersections and differences, of sets and sorted sets alike. A null operand is a missing key. */
final class Algebra {
    /** How many members an intersection with a limit looks at before it asks whether it has enough. */
    private static final int LIMITED_STEP = 16;

    /** Takes the members of either kind of set. */
    interface Sink extends Elements {
        @Override
        void scored(Slice member, double score);

        @Override
        default void element(Slice member) {
            scored(member, Operand.PLAIN_SCORE);
        }
    }

    private Algebra() {}

    /** An empty value that closing throws away. */
    static <T extends Value> Edit<T> scratch(Keyspace keys, ValueType<T> type) {
        return keys.replace(new Slice(), type);
    }

    static long size(@Nullable Operand operand) {
        return operand == null ? 0 : operand.size();
    }

    /** Passes on the members that all operands have, with their scores in the smallest. */
    static void intersect(List<@Nullable Operand> operands, Sink to) {
        List<Operand> all = smallestFirst(operands);
        if (all.size() == operands.size()) {
            all.get(0).exportAll(inTheRest(all, to));
        }
    }

    /** Counts the members that all operands have, up to a limit. */
    static long countShared(List<@Nullable Operand> operands, long limit) {
        List<Operand> all = smallestFirst(operands);
        if (all.size() < operands.size()) {
            return 0;
        }
        long[] count = {0};
        Sink counter = inTheRest(all, (member, score) -> count[0]++);
        long cursor = 0;
        do {
            cursor = all.get(0).export(cursor, LIMITED_STEP, counter);
        } while (cursor != 0 && count[0] < limit);
        return Math.min(count[0], limit);
    }

    /** Reads the {@code [LIMIT count]} that ends SINTERCARD and ZINTERCARD. */
    static long limit(Args args, int firstOption) {
        long limit = 0;
        for (int i = firstOption; i < args.count(); i += 2) {
            if (!args.is(i, "LIMIT") || i + 1 == args.count()) {
                throw CommandException.syntax();
            }
            limit = args.integer(i + 1, 0, Long.MAX_VALUE, "ERR LIMIT can't be negative");
        }
        return limit == 0 ? Long.MAX_VALUE : limit;
    }

    /** Passes on the members that only the first operand has, in time linear in the members of all. */
    static void subtract(List<@Nullable Operand> operands, Keyspace keys, Sink to) {
        Operand first = operands.get(0);
        if (first == null) {
            return;
        }
        List<Operand> others = smallestFirst(operands.subList(1, operands.size()));
        long total = first.size() + others.stream().mapToLong(Operand::size).sum();
        if (first.size() * others.size() <= 2 * total) {
            first.exportAll(inNone(others, to));
            return;
        }
        // Asking each of many small operands about each member would cost more than merging them.
        try (Edit<SetValue> merged = scratch(keys, ValueType.SET)) {
            Sink merger = (member, score) -> {
                if (first.contains(member)) {
                    merged.value().add(member);
                }
            };
            others.forEach(other -> other.exportAll(merger));
            first.exportAll(inNone(List.of(merged.value()), to));
        }
    }

    private static List<Operand> smallestFirst(List<@Nullable Operand> operands) {
        return operands.stream()
                .filter(Objects::nonNull)
                .sorted(Comparator.comparingLong(Algebra::size))
                .toList();
    }

    private static Sink inTheRest(List<Operand> operands, Sink to) {
        return (member, score) -> {
            for (int i = 1; i < operands.size(); i++) {
                if (!operands.get(i).contains(member)) {
                    return;
                }
            }
            to.scored(member, score);
        };
    }

    private static Sink inNone(List<Operand> smallestFirst, Sink to) {
        return (member, score) -> {
            for (int i = smallestFirst.size() - 1; i >= 0; i--) {
                if (smallestFirst.get(i).contains(member)) {
                    return;
                }
            }
            to.scored(member, score);
        };
    }
}
