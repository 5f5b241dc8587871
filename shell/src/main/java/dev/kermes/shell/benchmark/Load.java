package dev.kermes.shell.benchmark;

import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Endpoint;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** All connections, and the threads that drive them. The caller's thread only keeps time, and hears of failures. */
final class Load {
    private static final long TICK_NS = Threads.SECOND_NS / 4;

    private final Plan plan;
    private final List<Node> nodes;
    private final List<Worker> workers = new ArrayList<>();

    /** Connects. */
    Load(Plan plan, List<Node> nodes, List<Request> greeting) throws IOException, InterruptedException {
        if (plan.clients() < nodes.size()) {
            throw new Failure("-c must be at least " + nodes.size() + ", one for each primary of the cluster.");
        }
        this.plan = plan;
        this.nodes = nodes;
        while (workers.size() < plan.threads()) {
            workers.add(new Worker(plan, greeting));
        }
        Threads.runEach("load", workers, worker -> {
            worker.connect(
                    IntStream.iterate(workers.indexOf(worker), at -> at < plan.clients(), at -> at + plan.threads())
                            .mapToObj(at -> nodes.get(at % nodes.size()))
                            .toList());
            return worker;
        });
    }

    static Failure silence(Endpoint server, Plan plan) {
        String seconds =
                BigDecimal.valueOf(plan.timeoutNs(), 9).stripTrailingZeros().toPlainString();
        return new Failure("No answer from " + server + " for " + seconds + " s. --timeout sets this limit.");
    }

    /** Runs a test for a time, or with 0 for the plan's requests. The watcher gets the round a few times a second. */
    Result run(Workload workload, long seed, long durationNs, Consumer<Round> watcher) throws InterruptedException {
        Round round = new Round(workload, plan, seed, durationNs > 0 ? Long.MAX_VALUE : plan.requests(), nodes.size());
        long startNs = System.nanoTime();
        // A tick that divides the duration falls on its end.
        long tickNs = durationNs > 0 ? durationNs / (durationNs / TICK_NS + 1) + 1 : TICK_NS;
        Runnable onTick = () -> {
            if (durationNs > 0 && System.nanoTime() - startNs >= durationNs) {
                round.stop();
            }
            watcher.accept(round);
        };
        List<Result> parts =
                Threads.runEach("load", workers, worker -> worker.run(round), Math.max(tickNs, 1_000_000), onTick);
        return parts.stream().reduce(Result::merge).orElseThrow();
    }

    /** Keeps the connections open, and fails when one is lost. */
    void hold() throws InterruptedException {
        Threads.runEach("load", workers, worker -> {
            worker.hold();
            return worker;
        });
    }

    void close() throws IOException {
        for (Worker worker : workers) {
            worker.close();
        }
    }
}
