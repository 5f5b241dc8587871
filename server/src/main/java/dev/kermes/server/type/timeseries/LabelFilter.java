package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The conditions on labels by which a query chooses its series. All must hold. */
final class LabelFilter {
    private static final int MOST_CONDITIONS = 1024;

    /**
     * That a series has a label, or with {@code wanted} false that it has none.
     *
     * @param values those that count, or null for any
     */
    private record Condition(
            int number, Slice name, @Nullable Set<Slice> values, boolean wanted) {
        List<Slice> terms() {
            return Objects.requireNonNull(values).stream()
                    .map(value -> Labels.term(name, value))
                    .toList();
        }
    }

    private final List<Condition> conditions = new ArrayList<>();
    private final Map<Slice, List<Condition>> byName = new HashMap<>();
    private final boolean[] found;

    /** Reads {@code name=value}, {@code name=(a,b)} and {@code name=}, each also with {@code !=}. */
    LabelFilter(List<Slice> words) {
        if (words.size() > MOST_CONDITIONS) {
            throw new CommandException("ERR TSDB: a query can have at most " + MOST_CONDITIONS + " filters");
        }
        for (Slice word : words) {
            Condition condition = parse(conditions.size(), word.toString());
            conditions.add(condition);
            byName.computeIfAbsent(condition.name, name -> new ArrayList<>()).add(condition);
        }
        if (matchers().findAny().isEmpty()) {
            throw new CommandException("ERR TSDB: please provide at least one matcher");
        }
        found = new boolean[conditions.size()];
    }

    /** The terms of the condition that the fewest keys meet. Every series that matches has one of them. */
    List<Slice> rarestTerms(Keyspace keys) {
        List<Slice> rarest = List.of();
        long fewest = Long.MAX_VALUE;
        for (List<Slice> terms : matchers().map(Condition::terms).toList()) {
            long count = keys.terms().count(terms);
            if (count < fewest) {
                fewest = count;
                rarest = terms;
            }
        }
        return rarest;
    }

    boolean matches(List<Slice> labels) {
        Arrays.fill(found, false);
        for (int i = 0; i < labels.size(); i += 2) {
            for (Condition condition : byName.getOrDefault(labels.get(i), List.of())) {
                found[condition.number] |= condition.values == null || condition.values.contains(labels.get(i + 1));
            }
        }
        for (Condition condition : conditions) {
            if (found[condition.number] != condition.wanted) {
                return false;
            }
        }
        return true;
    }

    private Stream<Condition> matchers() {
        return conditions.stream().filter(condition -> condition.wanted && condition.values != null);
    }

    private static Condition parse(int number, String text) {
        int sign = text.indexOf('=');
        boolean negated = sign > 0 && text.charAt(sign - 1) == '!';
        int nameEnd = negated ? sign - 1 : sign;
        if (nameEnd <= 0) {
            throw unreadable();
        }
        Slice name = Slice.of(text.substring(0, nameEnd));
        String value = text.substring(sign + 1);
        if (value.isEmpty()) {
            return new Condition(number, name, null, negated);
        }
        return new Condition(number, name, value.startsWith("(") ? list(value) : Set.of(Slice.of(value)), !negated);
    }

    private static Set<Slice> list(String text) {
        if (!text.endsWith(")")) {
            throw unreadable();
        }
        List<String> values = text.equals("()")
                ? List.of()
                : List.of(text.substring(1, text.length() - 1).split(",", -1));
        if (values.contains("")) {
            throw unreadable();
        }
        return values.stream().map(Slice::of).collect(Collectors.toSet());
    }

    private static CommandException unreadable() {
        return new CommandException("ERR TSDB: failed parsing labels");
    }
}
