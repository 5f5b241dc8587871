package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.keyspace.CommandException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The labels that a query wants to see of each series.
 *
 * @param selected the names after SELECTED_LABELS, whose letter case does not matter
 */
record ShownLabels(boolean all, List<Slice> selected) {
    private static final int MOST_SELECTED = 50;
    private static final Set<String> KEYWORDS = Set.of(
            "WITHLABELS",
            "AGGREGATION",
            "LIMIT",
            "GROUPBY",
            "REDUCE",
            "FILTER",
            "FILTER_BY_VALUE",
            "FILTER_BY_TS",
            "COUNT");

    static ShownLabels parse(Options options) {
        int at = options.find("SELECTED_LABELS");
        if (at == Options.ABSENT) {
            return new ShownLabels(options.has("WITHLABELS"), List.of());
        }
        if (options.has("WITHLABELS")) {
            throw new CommandException("ERR TSDB: cannot accept WITHLABELS and SELECT_LABELS together");
        }
        int end = at + 1;
        while (end < options.end() && !KEYWORDS.contains(options.args().keyword(end))) {
            end++;
        }
        if (end == at + 1) {
            throw new CommandException("ERR TSDB: SELECT_LABELS should have at least 1 parameter");
        }
        if (end - at - 1 > MOST_SELECTED) {
            throw new CommandException("ERR TSDB: reached max size for SELECT_LABELS");
        }
        return new ShownLabels(false, options.args().range(at + 1, end));
    }

    void reply(List<Slice> labels, RespWriter reply) {
        List<@Nullable Slice> shown = new ArrayList<>();
        for (Slice name : selected) {
            int at = 0;
            while (at < labels.size() && !isSameName(labels.get(at), name)) {
                at += 2;
            }
            shown.add(at < labels.size() ? labels.get(at) : name);
            shown.add(at < labels.size() ? labels.get(at + 1) : null);
        }
        Labels.reply(all ? labels : shown, reply);
    }

    private static boolean isSameName(Slice name, Slice other) {
        return name.length() == other.length()
                && IntStream.range(0, name.length()).allMatch(i -> lower(name.at(i)) == lower(other.at(i)));
    }

    private static int lower(byte letter) {
        return letter >= 'A' && letter <= 'Z' ? letter | ' ' : letter;
    }
}
