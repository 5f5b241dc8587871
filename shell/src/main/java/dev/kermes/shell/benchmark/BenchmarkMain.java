package dev.kermes.shell.benchmark;

import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.CommandKind;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.InterruptSignal;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.StatusLine;
import dev.kermes.shell.io.Stdio;
import dev.kermes.shell.io.Threads;
import dev.kermes.shell.options.CliArguments;
import dev.kermes.shell.options.ClientProgram;
import dev.kermes.shell.options.CommonOption;
import dev.kermes.shell.options.UsageText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import picocli.CommandLine.Model.CommandSpec;

/** kermes-benchmark. */
public final class BenchmarkMain extends ClientProgram {

    private BenchmarkMain() {
        super("kermes-benchmark", BenchmarkOption.all(), Stdio.ofProcess());
    }

    public static void main(String[] arguments) throws InterruptedException {
        new BenchmarkMain().runAndExit(arguments);
    }

    public static CommandSpec usage() {
        return UsageText.model(
                "kermes-benchmark [OPTION...] [COMMAND [ARGUMENT...]]",
                "Measures the throughput of a Kermes, Redis or Valkey server. The tests write to its data.",
                BenchmarkOption.all(),
                """
                # Run every test, with a line for each
                kermes-benchmark -p 6380 -q
                # Write a million keys, then read them for ten seconds and check each value
                kermes-benchmark -t set -r 1000000 -d 32 -P 32 --fill -q
                kermes-benchmark -t get -r 1000000 -d 32 -P 32 --duration 10 --verify --json
                # Run a command of your own
                kermes-benchmark -r 10000 --csv ZADD board __rand_int__ player:__rand_int__
                """,
                "0:Every request got a fitting reply.",
                "1:A bad option, no server, an error or wrong reply, a lost connection, or no answer in time.",
                InterruptSignal.STATUS + ":Ctrl-C. The figures of the test that it cut short are printed.");
    }

    @Override
    protected CommandSpec model() {
        return usage();
    }

    @Override
    protected int run(CliArguments arguments) throws IOException, InterruptedException {
        LoadPlan plan = LoadPlan.of(arguments);
        ResultPrinter report = new ResultPrinter(arguments, plan, stdio.out());
        SplittableRandom seeds = new SplittableRandom(arguments.integer(
                BenchmarkOption.SEED, new SplittableRandom().nextLong(), Long.MIN_VALUE, Long.MAX_VALUE));
        Target target = target(arguments, plan);
        List<Workload> workloads = workloads(arguments, plan);
        List<LoadTarget> nodes =
                arguments.has(BenchmarkOption.CLUSTER) ? primaries(target, plan) : LoadTarget.single(target.endpoint());
        LoadGenerator load = new LoadGenerator(plan, nodes, greeting(arguments, target));
        if (arguments.has(BenchmarkOption.IDLE)) {
            stdio.out().line("Holding " + plan.clients() + " idle connections, until Ctrl-C.");
            load.hold();
        }
        InterruptSignal interrupt =
                new InterruptSignal(); // First, since the classes that it loads would undo compiled code.
        if (!arguments.has(BenchmarkOption.COLD)) {
            JitWarmUp.perform(plan, nodes);
        }
        do {
            for (Workload workload : workloads) {
                long seed = seeds.nextLong();
                if (plan.warmUpNs() > 0) {
                    measure(load, workload, ~seed, plan.warmUpNs(), interrupt);
                }
                if (!interrupt.happened()) {
                    report.print(workload.title(), measure(load, workload, seed, plan.durationNs(), interrupt));
                }
                if (interrupt.happened()) {
                    return InterruptSignal.STATUS;
                }
            }
        } while (arguments.has(BenchmarkOption.LOOP));
        return 0;
    }

    private TestResult measure(
            LoadGenerator load, Workload workload, long seed, long durationNs, InterruptSignal interrupt)
            throws InterruptedException {
        String name = workload.title().split(" ", 2)[0];
        StatusLine status = new StatusLine(stdio);
        Consumer<TestRun> watcher = run -> {
            if (interrupt.happened()) {
                run.stop();
            }
            if (status.isShown()) {
                status.show(ResultPrinter.shown(name) + ": " + run.progress() + " requests");
            }
        };
        try {
            return load.run(workload, seed, durationNs, watcher);
        } catch (Failure failure) {
            throw new Failure(name + ": " + failure.line());
        } finally {
            status.close();
        }
    }

    private List<Workload> workloads(CliArguments arguments, LoadPlan plan) {
        List<String> words = new ArrayList<>(arguments.words());
        if (words.isEmpty() && arguments.has(BenchmarkOption.LAST_FROM_INPUT)) {
            throw new Failure("-x needs a command.");
        }
        if (words.isEmpty()) {
            return StandardTests.chosenBy(arguments, plan);
        }
        if (arguments.has(BenchmarkOption.VERIFY)) {
            throw new Failure("--verify is for the test get, and not for a command.");
        }
        if (arguments.has(BenchmarkOption.TESTS)) {
            stdio.warn("Warning: -t is ignored, since a command is given.");
        }
        String title = String.join(" ", words);
        if (arguments.has(BenchmarkOption.LAST_FROM_INPUT)) {
            words.add(stdio.readAll());
        }
        if (EnumSet.of(CommandKind.SUBSCRIPTION, CommandKind.MONITOR, CommandKind.MUTE, CommandKind.SYNC)
                .contains(CommandKind.of(Requests.of(words)))) {
            throw new Failure(words.get(0) + " cannot be measured: it does not get one reply for each request.");
        }
        return List.of(Workload.of(title, words, 1, Expectation.ANYTHING, plan));
    }

    private Target target(CliArguments arguments, LoadPlan plan) throws IOException {
        // redis-benchmark does not warn of a password among its arguments, and scripts take any warning for a failure.
        OutputWriter warnings = stdio.err().isTerminal() ? stdio.err() : OutputWriter.discarding();
        Target given =
                TargetOptions.from(arguments, new Stdio(stdio.in(), stdio.inIsTerminal(), stdio.out(), warnings));
        return new Target(
                given.endpoint().withTimeout(plan.timeoutNs()),
                given.login(),
                arguments.last(BenchmarkOption.DATABASE, CommonOption.DATABASE) == BenchmarkOption.DATABASE
                        ? Long.toString(arguments.integer(BenchmarkOption.DATABASE, 0, 0, Integer.MAX_VALUE))
                        : given.database());
    }

    private static List<LoadTarget> primaries(Target target, LoadPlan plan) throws InterruptedException {
        Runnable giveUp = () -> {
            throw LoadGenerator.silence(target.endpoint(), plan);
        };
        long limitNs = plan.timeoutNs() > 0 ? plan.timeoutNs() : Long.MAX_VALUE;
        return Threads.runEach("slots", List.of(target), LoadTarget::primaries, limitNs, giveUp)
                .get(0);
    }

    private static List<Request> greeting(CliArguments arguments, Target target) {
        List<Request> commands = target.setUpCommands();
        if (arguments.has(BenchmarkOption.RESP3)) {
            commands.add(Requests.of("HELLO", "3"));
        }
        if (arguments.has(BenchmarkOption.TRACKING)) {
            commands.add(Requests.of("CLIENT", "TRACKING", "ON"));
        }
        return commands;
    }
}
