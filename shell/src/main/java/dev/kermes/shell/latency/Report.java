package dev.kermes.shell.latency;

import dev.kermes.shell.io.Output;
import dev.kermes.shell.options.Option;

/** One way of showing a run. */
interface Report {
    void onInterval(Span interval, Span total);

    default void onEnd(Span total) {}

    /** A chart needs a terminal, and becomes a table elsewhere. */
    static Report of(Option view, String subject, Output out) {
        Shades shades = new Shades(out.isTerminal() && Output.isColourWanted());
        if (view == LatencyOption.CSV || view == LatencyOption.JSON) {
            return new Records(out, view == LatencyOption.JSON);
        }
        if (view == LatencyOption.SPECTRUM) {
            return new Spectrum(subject, out, shades);
        }
        return view == LatencyOption.CHART && out.isTerminal() ? new Chart(subject, out, shades) : new Table(out);
    }
}
