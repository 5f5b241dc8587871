package dev.kermes.server.metrics;

import dev.kermes.server.metrics.LatencyEvents.History;
import dev.kermes.server.metrics.LatencyEvents.Spike;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.LongSummaryStatistics;
import java.util.Map;

/** The texts of LATENCY GRAPH and LATENCY DOCTOR. */
public final class LatencyReports {
    private static final int ROWS = 8;
    private static final int COLUMNS = 80;

    private LatencyReports() {}

    /** A bar for each spike, oldest first. Tools read the first line, which is laid out as Redis's. */
    public static String graph(String name, History history, long nowSeconds) {
        List<Spike> spikes = history.spikes();
        LongSummaryStatistics ms = summarize(spikes);
        StringBuilder text = new StringBuilder(name + " - high " + ms.getMax() + " ms, low " + ms.getMin()
                + " ms (all time high " + history.worstMs() + " ms)\n");
        for (int first = 0; first < spikes.size(); first += COLUMNS) {
            List<Spike> part = spikes.subList(first, Math.min(first + COLUMNS, spikes.size()));
            for (int row = ROWS - 1; row >= 0; row--) {
                StringBuilder bars = new StringBuilder();
                for (Spike spike : part) {
                    bars.append(spike.ms() * ROWS > row * ms.getMax() ? '#' : ' ');
                }
                text.append(bars.toString().stripTrailing()).append('\n');
            }
            text.append("-".repeat(part.size()))
                    .append("\nfrom " + age(part.get(0), nowSeconds) + " ago to ")
                    .append(age(part.get(part.size() - 1), nowSeconds) + " ago\n");
        }
        return text.toString();
    }

    /** The worst event first. */
    public static String diagnosis(Map<String, History> events, long thresholdMs, long nowSeconds) {
        StringBuilder text = new StringBuilder();
        if (thresholdMs == 0) {
            text.append("""
                    Latency monitoring is off. To record whatever holds up the server for 10 ms or more:
                    CONFIG SET latency-monitor-threshold 10
                    """);
        } else if (events.isEmpty()) {
            text.append("Nothing has held up the server for " + thresholdMs + " ms or more. If clients see delays,\n"
                    + "measure from where they are, with kermes-latency --doctor.\n");
        } else {
            text.append("These have held up the server for " + thresholdMs + " ms or more, the worst first.\n");
        }
        events.values().stream()
                .sorted(Comparator.comparingLong(History::worstMs).reversed())
                .forEach(history -> text.append(finding(history, nowSeconds)));
        return text.toString();
    }

    private static String finding(History history, long nowSeconds) {
        LongSummaryStatistics ms = summarize(history.spikes());
        return String.format(
                Locale.ROOT,
                "\n%s: %d %s, mean %.0f ms, worst %d ms, the last %s ago.\n%s",
                history.stall().label(),
                ms.getCount(),
                ms.getCount() == 1 ? "spike" : "spikes",
                ms.getAverage(),
                history.worstMs(),
                age(history.latest(), nowSeconds),
                history.stall().advice().indent(2));
    }

    private static LongSummaryStatistics summarize(List<Spike> spikes) {
        return spikes.stream().mapToLong(Spike::ms).summaryStatistics();
    }

    private static String age(Spike spike, long nowSeconds) {
        long seconds = Math.max(0, nowSeconds - spike.unixSeconds());
        return seconds < 120 ? seconds + " s" : seconds < 7200 ? seconds / 60 + " min" : seconds / 3600 + " h";
    }
}
