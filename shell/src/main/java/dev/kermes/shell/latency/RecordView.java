package dev.kermes.shell.latency;

import static dev.kermes.shell.format.RecordTable.unquoted;

import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.ShellOption;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** A line of CSV or JSON for each interval, and one for the whole run. Times are in microseconds. */
final class RecordView implements LatencyView {
    private final dev.kermes.shell.format.RecordWriter records;

    RecordView(OutputWriter out, boolean json) {
        this.records = new dev.kermes.shell.format.RecordWriter(json ? ShellOption.JSON : ShellOption.CSV, out);
    }

    @Override
    public void onInterval(Samples interval, Samples total) {
        print("interval", interval);
    }

    @Override
    public void onEnd(Samples total) {
        print("total", total);
    }

    private void print(String kind, Samples span) {
        Map<String, @Nullable Object> row = new LinkedHashMap<>();
        row.put("span", unquoted(kind));
        row.put("start", unquoted(Instant.ofEpochMilli(span.samples().getStartTimeStamp())));
        row.put("seconds", span.seconds());
        row.put("samples", span.count());
        row.put("errors", span.errors());
        for (Samples.Figure figure : Samples.Figure.values()) {
            row.put(figure.name().toLowerCase(Locale.ROOT) + "_us", micros(span, (double) span.ns(figure)));
        }
        row.put("mean_us", micros(span, span.samples().getMean()));
        records.print(dev.kermes.shell.format.RecordTable.of(row));
    }

    /** Without samples there is no figure, and 0 would read as a very good one. */
    private static @Nullable Long micros(Samples span, double ns) {
        return span.count() > 0 ? Math.round(ns / 1e3) : null;
    }
}
