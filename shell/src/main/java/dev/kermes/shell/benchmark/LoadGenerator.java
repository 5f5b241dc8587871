package dev.kermes.shell.benchmark;

import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** All connections, and the threads that drive them. The caller's thread only keeps time, and hears of failures. */
final class LoadGenerator {
    private static final long TICK_NS = Threads.SECOND_NS / 4;

    private final LoadPlan plan;
    private final List<LoadTarget> nodes;
    private final List<LoadWorker> workers = new ArrayList<>();

    /** Connects. */
    LoadGenerator(LoadPlan plan, List<LoadTarget> nodes, List<Request> greeting)
            throws IOException, InterruptedException {
        if (plan.clients() < nodes.size()) {
            throw new Failure("-c must be at least " + nodes.size() + ", one for each primary of the cluster.");
        }
        this.plan = plan;
        this.nodes = nodes;
        while (workers.size() < plan.threads()) {
            workers.add(new LoadWorker(plan, greeting));
        }
        Threads.runEach("load", workers, worker -> {
            worker.connect(
                    IntStream.iterate(workers.indexOf(worker), at -> at < plan.clients(), at -> at + plan.threads())
                            .mapToObj(at -> nodes.get(at % nodes.size()))
                            .toList());
            return worker;
        });
    }

    static Failure silence(ServerEndpoint server, LoadPlan plan) {
        String seconds =
                BigDecimal.valueOf(plan.timeoutNs(), 9).stripTrailingZeros().toPlainString();
        return new Failure("No answer from " + server + " for " + seconds + " s. --timeout sets this limit.");
    }

    /** Runs a test for a time, or with 0 for the plan's requests. The watcher gets the run a few times a second. */
    TestResult run(Workload workload, long seed, long durationNs, Consumer<TestRun> watcher)
            throws InterruptedException {
        TestRun run =
                new TestRun(workload, plan, seed, durationNs > 0 ? Long.MAX_VALUE : plan.requests(), nodes.size());
        long startNs = System.nanoTime();
        // A tick that divides the duration falls on its end.
        long tickNs = durationNs > 0 ? durationNs / (durationNs / TICK_NS + 1) + 1 : TICK_NS;
        Runnable onTick = () -> {
            if (durationNs > 0 && System.nanoTime() - startNs >= durationNs) {
                run.stop();
            }
            watcher.accept(run);
        };
        List<TestResult> parts =
                Threads.runEach("load", workers, worker -> worker.run(run), Math.max(tickNs, 1_000_000), onTick);
        return parts.stream().reduce(TestResult::merge).orElseThrow();
    }

    /** Keeps the connections open, and fails when one is lost. */
    void hold() throws InterruptedException {
        Threads.runEach("load", workers, worker -> {
            worker.hold();
            return worker;
        });
    }

    void close() throws IOException {
        for (LoadWorker worker : workers) {
            worker.close();
        }
    }
}
