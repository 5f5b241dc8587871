package dev.kermes.shell.latency;

import dev.kermes.shell.io.Output;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.StringJoiner;

/** A line of CSV or JSON for each interval, and one for the whole run. Times are in microseconds. */
final class Records implements Report {
    private final Output out;
    private final boolean json;
    private boolean begun;

    Records(Output out, boolean json) {
        this.out = out;
        this.json = json;
    }

    @Override
    public void onInterval(Span interval, Span total) {
        print("interval", interval);
    }

    @Override
    public void onEnd(Span total) {
        print("total", total);
    }

    private void print(String kind, Span span) {
        String quote = json ? "\"" : "";
        Map<String, String> fields = new LinkedHashMap<>();
        fields.put("span", quote + kind + quote);
        fields.put("start", quote + Instant.ofEpochMilli(span.samples().getStartTimeStamp()) + quote);
        fields.put("seconds", Double.toString(span.seconds()));
        fields.put("samples", Long.toString(span.count()));
        fields.put("errors", Long.toString(span.errors()));
        for (Span.Figure figure : Span.Figure.values()) {
            fields.put(figure.name().toLowerCase(Locale.ROOT) + "_us", micros(span, (double) span.ns(figure)));
        }
        fields.put("mean_us", micros(span, span.samples().getMean()));
        if (json) {
            StringJoiner object = new StringJoiner(",", "{", "}");
            fields.forEach((name, value) -> object.add('"' + name + "\":" + value));
            out.line(object.toString());
            return;
        }
        if (!begun) {
            begun = true;
            out.line(String.join(",", fields.keySet()));
        }
        out.line(String.join(",", fields.values()));
    }

    /** Without samples there is no figure, and 0 would read as a very good one. */
    private String micros(Span span, double ns) {
        return span.count() > 0 ? Long.toString(Math.round(ns / 1e3)) : json ? "null" : "";
    }
}
