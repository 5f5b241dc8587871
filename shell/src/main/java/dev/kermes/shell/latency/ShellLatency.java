package dev.kermes.shell.latency;

import static dev.kermes.shell.io.Threads.SECOND_NS;

import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.format.ReplyFormat;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ShellOption;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/** The latency options of kermes-cli: the views of kermes-latency for people, and redis-cli's lines for scripts. */
public final class ShellLatency {
    private static final long HISTORY_INTERVAL_NS = 15 * SECOND_NS;

    private ShellLatency() {}

    public static int run(CliOption mode, CliArguments arguments, Target target, Stdio stdio) throws IOException {
        OutputWriter out = stdio.out();
        boolean history = mode == ShellOption.LATENCY_HISTORY;
        long intervalNs = arguments.durationNs(ShellOption.INTERVAL, 0);
        if (intervalNs == 0) {
            intervalNs = history ? HISTORY_INTERVAL_NS : SECOND_NS;
        }
        Sampler sampler = mode == ShellOption.INTRINSIC_LATENCY
                ? new IntrinsicSampler()
                : new ServerSampler(target, Requests.of("PING"), LatencyMain.USUAL_RATE);
        CliOption format = ReplyFormat.chosen(arguments, out);
        long durationNs = arguments.durationNs(ShellOption.INTRINSIC_LATENCY, 0);
        LatencyView report;
        if (mode == ShellOption.LATENCY_SPECTRUM) {
            report = LatencyView.of(LatencyOption.SPECTRUM, sampler.subject(), out);
        } else if (format == ShellOption.NO_RAW
                || (format == ShellOption.RAW && mode == ShellOption.INTRINSIC_LATENCY)) {
            report = LatencyView.of(history ? LatencyOption.TABLE : LatencyOption.CHART, sampler.subject(), out);
        } else {
            report = (interval, total) -> out.line(line(interval, format));
            durationNs = mode == ShellOption.LATENCY ? intervalNs : durationNs;
        }
        Measurement run = new Measurement(sampler, List.of(report), stdio);
        run.measure(intervalNs, durationNs);
        return run.isSound() ? 0 : 1;
    }

    /** Minimum, maximum and mean in milliseconds, and the count. Scripts expect the first two to be whole. */
    private static String line(Samples span, CliOption format) {
        long minMs = span.ns(Samples.Figure.MIN) / 1_000_000;
        long maxMs = span.ns(Samples.Figure.MAX) / 1_000_000;
        String meanMs = String.format(Locale.ROOT, "%.2f", span.samples().getMean() / 1e6);
        if (format == ShellOption.RAW || format == ShellOption.CSV) {
            return String.join(
                    format == ShellOption.CSV ? "," : " ", "" + minMs, "" + maxMs, meanMs, "" + span.count());
        }
        return "{\"min\": " + minMs + ", \"max\": " + maxMs + ", \"avg\": " + meanMs + ", \"count\": " + span.count()
                + "}";
    }
}
