package dev.kermes.server.type.timeseries;

import static dev.kermes.server.type.timeseries.TimeSeriesType.TIME_SERIES;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Rule;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The ties between a source and the destinations of its rules. Each side names the other, and a rule is in force only
 * while both do. So however a key goes or is replaced, nothing else needs to change, and the two sides may arrive
 * apart, as they do in a load or a migration. The commands that make or rename a link drop the stale ones.
 */
final class Links {
    private Links() {}

    /** The rules that are in force. */
    static List<Rule> rules(Keyspace keys, Slice key, Series series) {
        return series.rules().stream()
                .filter(rule -> isDestination(keys, rule.destination(), key))
                .toList();
    }

    /** The key whose rule to this series is in force, if there is one. */
    static @Nullable Slice source(Keyspace keys, Slice key, Series series) {
        return ruleTo(keys, key, series) == null ? null : series.source();
    }

    static @Nullable StoredRule ruleTo(Keyspace keys, Slice key, Series series) {
        Slice name = series.source();
        Series source = name == null || name.equals(key) ? null : find(keys, name);
        for (int i = 0; source != null && i < source.ruleCount(); i++) {
            if (source.rule(i).destination().equals(key)) {
                return source.rule(i);
            }
        }
        return null;
    }

    /** Opens the destination of a source's rule, unless that is not in force. */
    static @Nullable Edit<Series> editDestination(Keyspace keys, Slice name, Slice sourceKey) {
        return isDestination(keys, name, sourceKey) ? keys.edit(name, TIME_SERIES) : null;
    }

    static void afterRename(Keyspace keys, Slice from, Slice to) {
        Series series = Objects.requireNonNull(keys.find(to, TIME_SERIES));
        if (series.source() == null && series.ruleCount() == 0) {
            return;
        }
        Slice source = to.equals(series.source()) ? null : source(keys, from, series);
        List<Rule> rules = rules(keys, from, series).stream()
                .filter(rule -> !rule.destination().equals(to))
                .toList();
        change(keys, to, renamed -> renamed.setLinks(source, rules));
        for (Rule rule : rules) {
            change(keys, rule.destination(), destination -> destination.setLinks(to, destination.rules()));
        }
        if (source != null) {
            change(
                    keys,
                    source,
                    other -> other.setLinks(
                            other.source(),
                            other.rules().stream()
                                    .filter(rule -> !rule.destination().equals(to))
                                    .map(rule -> rule.destination().equals(from) ? rule.to(to) : rule)
                                    .toList()));
        }
    }

    private static void change(Keyspace keys, Slice key, Consumer<Series> change) {
        try (Edit<Series> edit = Objects.requireNonNull(keys.edit(key, TIME_SERIES))) {
            change.accept(edit.value());
            edit.changed(Event.UNANNOUNCED);
        }
    }

    private static boolean isDestination(Keyspace keys, Slice name, Slice sourceKey) {
        Series destination = name.equals(sourceKey) ? null : find(keys, name);
        return destination != null && sourceKey.equals(destination.source());
    }

    private static @Nullable Series find(Keyspace keys, Slice name) {
        Entry entry = keys.findUnnamed(name);
        return entry != null && entry.type() == TIME_SERIES ? entry.as(TIME_SERIES) : null;
    }
}
