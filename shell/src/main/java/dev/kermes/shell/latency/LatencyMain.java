package dev.kermes.shell.latency;

import static dev.kermes.shell.io.Threads.SECOND_NS;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.InputLine;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.CliOption;
import dev.kermes.shell.options.ClientProgram;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.UsageText;
import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;

/** kermes-latency. */
public final class LatencyMain extends ClientProgram {

    static final long USUAL_RATE = 100;

    private static final int TOO_SLOW = 2;
    private static final Pattern TIME = Pattern.compile("(\\d{1,9}(?:\\.\\d+)?|\\.\\d+) ?(us|ms|s)");

    private LatencyMain() {
        super("kermes-latency", CommonOption.and(LatencyOption.values()), Stdio.ofProcess());
    }

    public static void main(String[] arguments) throws InterruptedException {
        new LatencyMain().runAndExit(arguments);
    }

    public static CommandSpec usage() {
        return UsageText.model(
                "kermes-latency [OPTION...]",
                "Measures the latency of a Kermes, Redis or Valkey server, or of this machine.",
                CommonOption.and(LatencyOption.values()),
                """
                # Watch a live chart, until Ctrl-C
                kermes-latency -p 6380
                # Check a command against a limit, for a minute
                kermes-latency --command 'GET user:1' --duration 60 --max-p99 2ms --json
                # Find out why the server is slow
                kermes-latency --doctor
                """,
                "0:The run has samples, and met any --max-p99.",
                "1:A bad option, no server, a lost connection, unanswered probes, or no samples.",
                TOO_SLOW + ":The 99th percentile is above --max-p99.");
    }

    @Override
    protected CommandSpec model() {
        return usage();
    }

    @Override
    protected int run(CliArguments arguments) throws IOException {
        if (!arguments.words().isEmpty()) {
            throw new Failure("To time a command, give it as --command '" + String.join(" ", arguments.words()) + "'.");
        }
        CliOption view = view(arguments);
        boolean live = stdio.out().isTerminal()
                && view != LatencyOption.CSV
                && view != LatencyOption.JSON
                && arguments.last(LatencyOption.DOCTOR, LatencyOption.MAX_P99) == null;
        long durationNs = arguments.durationNs(LatencyOption.DURATION, live ? 0 : 10 * SECOND_NS);
        long limitNs = limitNs(arguments);
        Sampler sampler = new IntrinsicSampler();
        Doctor doctor = null;
        if (arguments.oneOf(LatencyOption.INTRINSIC, LatencyOption.DOCTOR) != LatencyOption.INTRINSIC) {
            Target target = TargetOptions.from(arguments, stdio);
            sampler = new ServerSampler(
                    target, command(arguments), arguments.integer(LatencyOption.RATE, USUAL_RATE, 1, 100_000));
            doctor = arguments.has(LatencyOption.DOCTOR) ? new Doctor(target) : null;
        }
        Measurement run = new Measurement(sampler, reports(arguments, view, sampler), stdio);
        Samples total = run.measure(arguments.durationNs(LatencyOption.INTERVAL, SECOND_NS), durationNs);
        if (doctor != null) {
            boolean forPrograms = view == null || view == LatencyOption.CSV || view == LatencyOption.JSON;
            (forPrograms ? stdio.err() : stdio.out()).line("\n" + String.join("\n", doctor.examine(total)));
        }
        if (!run.isSound()) {
            return 1;
        }
        if (total.ns(Samples.Figure.P99) > limitNs) {
            stdio.err()
                    .line("p99 is " + Samples.spell(total.ns(Samples.Figure.P99)) + ", above " + Samples.spell(limitNs)
                            + ".");
            return TOO_SLOW;
        }
        return 0;
    }

    /** What standard output shows, or null if it takes the log. */
    private @Nullable CliOption view(CliArguments arguments) {
        CliOption given = arguments.oneOf(
                LatencyOption.CHART,
                LatencyOption.SPECTRUM,
                LatencyOption.TABLE,
                LatencyOption.CSV,
                LatencyOption.JSON);
        if (arguments.text(LatencyOption.HLOG, "").equals("-")) {
            return null;
        }
        if (stdio.out().isTerminal()) {
            return Objects.requireNonNullElse(given, LatencyOption.CHART);
        }
        return Objects.requireNonNullElse(
                given, arguments.has(LatencyOption.DOCTOR) ? LatencyOption.TABLE : LatencyOption.CSV);
    }

    private List<LatencyView> reports(CliArguments arguments, @Nullable CliOption view, Sampler sampler) {
        if (view == null) {
            return List.of(new HistogramLog(stdio.out()));
        }
        List<LatencyView> reports = new ArrayList<>();
        if (arguments.has(LatencyOption.HLOG)) {
            try {
                reports.add(new HistogramLog(
                        new OutputWriter(Files.newOutputStream(arguments.path(LatencyOption.HLOG)), false)));
            } catch (IOException e) {
                throw new Failure("Cannot write '" + arguments.text(LatencyOption.HLOG, "") + "'", e);
            }
        }
        reports.add(LatencyView.of(view, sampler.subject(), stdio.out()));
        return reports;
    }

    private static Request command(CliArguments arguments) {
        InputLine line = InputLine.parse(Slice.of(arguments.text(LatencyOption.COMMAND, "PING")));
        if (line == null || line.isBlank() || line.repeat() != 1) {
            throw new Failure("--command must be one command, with its quotes closed.");
        }
        if (CommandKind.of(line.command()) != CommandKind.PLAIN) {
            throw new Failure("--command cannot be one that changes or ends its connection.");
        }
        return line.command();
    }

    private static long limitNs(CliArguments arguments) {
        if (!arguments.has(LatencyOption.MAX_P99)) {
            return Long.MAX_VALUE;
        }
        Matcher time = TIME.matcher(arguments.text(LatencyOption.MAX_P99, ""));
        if (!time.matches()) {
            throw new Failure("--max-p99 must be a time with its unit, such as 500us, 2ms or 1s.");
        }
        double unitNs = time.group(2).equals("us") ? 1e3 : time.group(2).equals("ms") ? 1e6 : 1e9;
        return Math.round(Double.parseDouble(time.group(1)) * unitNs);
    }
}
