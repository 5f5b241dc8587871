package dev.kermes.shell.latency;

import dev.kermes.shell.io.OutputWriter;
import org.HdrHistogram.HistogramIterationValue;

/** A row for each interval, darker where more of its samples lie on a scale from 10 µs to 10 s. */
final class SpectrumView implements LatencyView {
    private static final int FIRST_POWER = 4;
    private static final int DECADES = 6;
    private static final int CELLS_PER_DECADE = 10;
    private static final int CELLS = DECADES * CELLS_PER_DECADE;
    private static final int ROWS_PER_HEADING = 20;

    private final OutputWriter out;
    private final ColourScale colours;
    private long rows;

    SpectrumView(String subject, OutputWriter out, ColourScale colours) {
        this.out = out;
        this.colours = colours;
        out.line(subject + "   ░ some  ▒ 2%  ▓ 10%  █ 30%");
    }

    @Override
    public void onInterval(Samples interval, Samples total) {
        if (rows++ % ROWS_PER_HEADING == 0) {
            out.write(" ".repeat(9));
            for (int cell = 0; cell < CELLS; cell += CELLS_PER_DECADE) {
                out.write("%-10s".formatted("|" + Samples.spell(Math.round(floorNs(cell)))));
            }
            out.line("       max");
        }
        long[] counts = new long[CELLS];
        for (HistogramIterationValue value : interval.samples().recordedValues()) {
            double power = Math.log10((double) Math.max(1, value.getValueIteratedTo())) - FIRST_POWER;
            counts[Math.max(0, Math.min(CELLS - 1, (int) (power * CELLS_PER_DECADE)))] +=
                    value.getCountAtValueIteratedTo();
        }
        out.write(TableView.clock(interval) + " ");
        for (int cell = 0; cell < CELLS; cell++) {
            double share = (double) counts[cell] / (double) Math.max(1, interval.count());
            String shade = share >= 0.3 ? "█" : share >= 0.1 ? "▓" : share >= 0.02 ? "▒" : share > 0 ? "░" : " ";
            out.write(colours.paint(shade, floorNs(cell)));
        }
        out.line(
                "%10s".formatted(interval.count() == 0 ? "no sample" : Samples.spell(interval.ns(Samples.Figure.MAX))));
    }

    @Override
    public void onEnd(Samples total) {
        new TableView(out).onEnd(total);
    }

    private static double floorNs(int cell) {
        return Math.pow(10, FIRST_POWER + (double) cell / CELLS_PER_DECADE);
    }
}
