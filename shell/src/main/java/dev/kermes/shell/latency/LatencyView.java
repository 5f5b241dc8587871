package dev.kermes.shell.latency;

import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.options.CliOption;

/** One way of showing a run. */
interface LatencyView {
    void onInterval(Samples interval, Samples total);

    default void onEnd(Samples total) {}

    /** A chart needs a terminal, and becomes a table elsewhere. */
    static LatencyView of(CliOption view, String subject, OutputWriter out) {
        ColourScale colours = new ColourScale(out.isTerminal() && OutputWriter.isColourWanted());
        if (view == LatencyOption.CSV || view == LatencyOption.JSON) {
            return new RecordView(out, view == LatencyOption.JSON);
        }
        if (view == LatencyOption.SPECTRUM) {
            return new SpectrumView(subject, out, colours);
        }
        return view == LatencyOption.CHART && out.isTerminal()
                ? new ChartView(subject, out, colours)
                : new TableView(out);
    }
}
