package dev.kermes.shell.latency;

import dev.kermes.shell.io.OutputWriter;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.Locale;

/** A row for each interval, and one for the whole run, within 80 columns. */
final class TableView implements LatencyView {
    private static final String START = "%-8s%9s%7s";
    private static final String CELL = "%9s";
    private static final DateTimeFormatter CLOCK = DateTimeFormatter.ofPattern("HH:mm:ss", Locale.ROOT);

    private final OutputWriter out;

    TableView(OutputWriter out) {
        this.out = out;
        out.line(heading());
    }

    @Override
    public void onInterval(Samples interval, Samples total) {
        out.line(row(clock(interval), interval));
    }

    @Override
    public void onEnd(Samples total) {
        out.line(row("all", total));
    }

    static String clock(Samples span) {
        return CLOCK.format(
                Instant.ofEpochMilli(span.samples().getEndTimeStamp()).atZone(ZoneId.systemDefault()));
    }

    static String heading() {
        StringBuilder text = new StringBuilder(START.formatted("", "samples", "errors"));
        for (Samples.Figure figure : Samples.Figure.values()) {
            text.append(CELL.formatted(figure.label));
        }
        return text.toString();
    }

    static String row(String label, Samples span) {
        StringBuilder text = new StringBuilder(START.formatted(label, span.count(), span.errors()));
        if (span.count() == 0 && span.waiting() > 0) {
            return text + "   no reply yet to " + span.waiting() + " probes";
        }
        for (Samples.Figure figure : Samples.Figure.values()) {
            text.append(CELL.formatted(span.count() == 0 ? "-" : Samples.spell(span.ns(figure))));
        }
        return text.toString();
    }
}
