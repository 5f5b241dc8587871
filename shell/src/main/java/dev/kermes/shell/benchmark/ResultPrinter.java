package dev.kermes.shell.benchmark;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.format.RecordTable;
import dev.kermes.shell.format.RecordWriter;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.HistogramIterationValue;
import org.jspecify.annotations.Nullable;

/** Prints each test's figures. Other programs read -q, the CSV and the summary, so those are laid out as in Redis. */
final class ResultPrinter {
    private static final List<String> SUMMARY = List.of("avg", "min", "p50", "p95", "p99", "max");

    private final OutputWriter out;
    private final LoadPlan plan;
    private final @Nullable CliOption format;
    private final int decimals;
    private boolean begun;

    ResultPrinter(CliArguments arguments, LoadPlan plan, OutputWriter out) {
        this.out = out;
        this.plan = plan;
        CliOption forPrograms = arguments.oneOf(BenchmarkOption.CSV, BenchmarkOption.JSON);
        format = forPrograms != null ? forPrograms : arguments.last(BenchmarkOption.QUIET);
        decimals = (int) arguments.integer(BenchmarkOption.PRECISION, 3, 0, 6);
    }

    /** A title on one line, with nothing in it that a terminal would obey. */
    static String shown(String title) {
        return SafeText.printable(Slice.of(title)).replace("\n", "\\n").replace("\t", "\\t");
    }

    void print(String title, TestResult result) {
        String rate = decimal(result.requests() / result.seconds(), 2);
        Map<String, String> latencies = figures(result.latencies());
        if (format == BenchmarkOption.JSON) {
            json(title, result, rate, latencies);
        } else if (format == BenchmarkOption.CSV) {
            if (!begun) {
                csv("test", "rps", SUMMARY.stream().map(ResultPrinter::column));
            }
            // A spreadsheet would take some titles for formulas.
            csv(
                    shown(title).replaceFirst("^[=+@-]", "'$0"),
                    rate,
                    SUMMARY.stream().map(latencies::get));
        } else if (format == BenchmarkOption.QUIET) {
            out.line(shown(title) + ": " + rate + " requests per second, p50=" + latencies.get("p50") + " msec");
        } else {
            page(shown(title), result, rate, latencies);
        }
        begun = true;
    }

    private void csv(String title, String rate, Stream<String> latencies) {
        out.line(Stream.concat(Stream.of(title, rate), latencies)
                .map(cell -> '"' + cell.replace("\"", "\"\"") + '"')
                .collect(Collectors.joining(",")));
    }

    private void json(String title, TestResult result, String rate, Map<String, String> latencies) {
        Map<String, Object> row = new LinkedHashMap<>();
        row.put("test", title);
        row.put("clients", plan.clients());
        row.put("pipeline", plan.pipeline());
        row.put("requests", result.requests());
        row.put("seconds", RecordTable.unquoted(decimal(result.seconds(), 6)));
        row.put("rps", RecordTable.unquoted(rate));
        latencies.forEach((name, figure) -> row.put(column(name), RecordTable.unquoted(figure)));
        new RecordWriter(ShellOption.JSON, out).print(RecordTable.of(row));
    }

    private void page(String title, TestResult result, String rate, Map<String, String> latencies) {
        out.line("====== " + title + " ======");
        out.line("  " + result.requests() + " requests completed in " + decimal(result.seconds(), 2) + " seconds");
        out.line("  " + plan.clients() + " parallel clients");
        out.line("  pipeline: " + plan.pipeline());
        out.line("  keep alive: " + (plan.keepsAlive() ? 1 : 0));
        out.line("  threads: " + plan.threads());
        out.line("\nLatency by percentile distribution:");
        long counted = 0;
        for (HistogramIterationValue step : result.latencies().percentiles(1)) {
            if (step.getTotalCountToThisValue() > counted) {
                counted = step.getTotalCountToThisValue();
                out.line(decimal(step.getPercentile(), 3) + "% <= " + milliseconds((double) step.getValueIteratedTo())
                        + " milliseconds (cumulative count " + counted + ")");
            }
        }
        out.line("\nSummary:\n  throughput summary: " + rate + " requests per second\n  latency summary (msec):");
        String row = "   " + " %9s".repeat(SUMMARY.size());
        out.line(row.formatted(SUMMARY.toArray()));
        out.line(row.formatted(SUMMARY.stream().map(latencies::get).toArray()) + "\n");
    }

    private Map<String, String> figures(Histogram latencies) {
        Map<String, String> figures = new LinkedHashMap<>();
        figures.put("avg", milliseconds(latencies.getMean()));
        figures.put("min", milliseconds((double) latencies.getMinValue()));
        for (String percentile : List.of("50", "95", "99", "99.9", "99.99")) {
            long ns = latencies.getValueAtPercentile(Double.parseDouble(percentile));
            figures.put("p" + percentile.replace(".", ""), milliseconds((double) ns));
        }
        figures.put("max", milliseconds((double) latencies.getMaxValue()));
        return figures;
    }

    private String milliseconds(double ns) {
        return decimal(ns / 1e6, decimals);
    }

    private static String decimal(double number, int places) {
        return String.format(Locale.ROOT, "%." + places + "f", number);
    }

    private static String column(String figure) {
        return figure + "_latency_ms";
    }
}
