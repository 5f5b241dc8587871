package dev.kermes.shell.latency;

import java.util.Locale;
import org.HdrHistogram.Histogram;

/**
 * The samples of one interval, or of a whole run, in nanoseconds. The histogram's time stamps say when.
 *
 * @param waiting how many probes had no answer yet at its end
 */
record Samples(Histogram samples, long errors, int waiting) {
    /** The figures that every report gives. */
    enum Figure {
        MIN("min", 0),
        P50("p50", 50),
        P90("p90", 90),
        P99("p99", 99),
        P999("p99.9", 99.9),
        MAX("max", 100);

        final String label;
        private final double percentile;

        Figure(String label, double percentile) {
            this.label = label;
            this.percentile = percentile;
        }
    }

    long count() {
        return samples.getTotalCount();
    }

    long ns(Figure figure) {
        return samples.getValueAtPercentile(figure.percentile);
    }

    double seconds() {
        return (samples.getEndTimeStamp() - samples.getStartTimeStamp()) / 1e3;
    }

    /** A time for people, in the unit that suits it. */
    static String spell(long ns) {
        if (ns < 999_500) {
            return Math.round(ns / 1e3) + " µs";
        }
        return ns < 999_500_000
                ? String.format(Locale.ROOT, "%.3g ms", ns / 1e6)
                : String.format(Locale.ROOT, "%.2f s", ns / 1e9);
    }
}
