package dev.kermes.shell.benchmark;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.io.StubServer;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.net.ServerSocket;
import java.util.List;

/**
 * Has the JIT compile the way of a request before anything is timed. The requests go to a stand-in within this process,
 * so the server gets exactly those that were asked for. The launcher makes compilation early and synchronous.
 */
final class JitWarmUp {
    /** Twice the launcher's CompileThreshold. */
    private static final int BATCHES = 2000;

    private static final int MANY_CLIENTS = 50;
    private static final long TIMEOUT_NS = 60 * Threads.SECOND_NS;

    private final LoadPlan real;
    private final Slice tags;

    private JitWarmUp(LoadPlan real, Slice tags) {
        this.real = real;
        this.tags = tags;
    }

    static void perform(LoadPlan plan, List<LoadTarget> nodes) throws IOException, InterruptedException {
        JitWarmUp run = new JitWarmUp(plan, nodes.get(0).tags());
        String value = "0".repeat(2 * Digits.COUNT); // The only number is 0.
        run.exchange(MANY_CLIENTS, 4, Expectation.status("OK"), "+OK\r\n");
        run.exchange(1, 1, Expectation.value(value, true, true), "$" + value.length() + "\r\n" + value + "\r\n");
        run.exchange(1, 2, Expectation.ANYTHING, "*4\r\n:1234\r\n$1\r\na\r\n$-1\r\n_\r\n");
    }

    /** One client makes for many turns of the loop. Many get a batch each, and so make for many starts of a run. */
    private void exchange(int clients, int pipeline, Expectation expected, String reply)
            throws IOException, InterruptedException {
        int batchesPerRun = clients == 1 ? BATCHES : clients;
        LoadPlan plan = new LoadPlan(
                clients, 1, pipeline, real.keepsAlive(), 1, false, (long) batchesPerRun * pipeline, 0, 0, TIMEOUT_NS);
        Workload workload = Workload.of("", List.of("GET", Workload.TAG + Workload.NUMBER), 1, expected, plan);
        StubServer stub = new StubServer(workload.request().length() * pipeline, reply.repeat(pipeline));
        try (ServerSocket listener = stub.start(2 * clients)) {
            String host = listener.getInetAddress().getHostAddress();
            ServerEndpoint standIn = new ServerEndpoint(host, listener.getLocalPort(), "", false, 0, null);
            LoadGenerator load = new LoadGenerator(plan, List.of(new LoadTarget(standIn, 0, 1, tags)), List.of());
            for (int batches = 0; batches < BATCHES; batches += batchesPerRun) {
                load.run(workload, 0, 0, unused -> {});
            }
            load.close();
        }
    }
}
