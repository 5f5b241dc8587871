package dev.kermes.shell.latency;

import dev.kermes.shell.io.Output;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A row for each interval, and one for the whole run, within 80 columns. */
final class Table implements Report {
    private static final String START = "%-8s%9s%7s";
    private static final String CELL = "%9s";
    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);

    private final Output out;

    Table(Output out) {
        this.out = out;
        out.line(heading());
    }

    @Override
    public void onInterval(Span interval, Span total) {
        out.line(row(clock(interval), interval));
    }

    @Override
    public void onEnd(Span total) {
        out.line(row("all", total));
    }

    static String clock(Span span) {
        return CLOCK.format(
                Instant.ofEpochMilli(span.samples().getEndTimeStamp()).atZone(ZoneId.systemDefault()));
    }

    static String heading() {
        StringBuilder text = new StringBuilder(START.formatted("", "samples", "errors"));
        for (Span.Figure figure : Span.Figure.values()) {
            text.append(CELL.formatted(figure.label));
        }
        return text.toString();
    }

    static String row(String label, Span span) {
        StringBuilder text = new StringBuilder(START.formatted(label, span.count(), span.errors()));
        if (span.count() == 0 && span.waiting() > 0) {
            return text + "   no reply yet to " + span.waiting() + " probes";
        }
        for (Span.Figure figure : Span.Figure.values()) {
            text.append(CELL.formatted(span.count() == 0 ? "-" : Span.spell(span.ns(figure))));
        }
        return text.toString();
    }
}
