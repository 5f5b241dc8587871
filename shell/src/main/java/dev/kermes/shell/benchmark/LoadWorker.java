package dev.kermes.shell.benchmark;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Request;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/** One thread's connections, and the loop that serves them. */
final class LoadWorker {
    private static final int INPUT_BYTES = 256 << 10;
    private static final long WATCH_MS = 200;

    private final LoadPlan plan;
    private final Selector selector;
    private final List<LoadClient> clients = new ArrayList<>();
    private final ByteBuffer input = ByteBuffer.allocateDirect(INPUT_BYTES);
    private final ByteBuffer greeting;
    private final int greetings;
    private final Histogram latencies = TestResult.newHistogram();
    private int busy;
    private long watchedAtNs = System.nanoTime();

    /** Each new connection first sends the commands of the greeting. */
    LoadWorker(LoadPlan plan, List<Request> commands) throws IOException {
        this.plan = plan;
        selector = Selector.open();
        greetings = commands.size();
        greeting = ByteBuffer.allocateDirect(
                commands.stream().mapToInt(Request::size).sum());
        commands.forEach(command -> greeting.put(command.encoded(new Slice()).toBytes()));
    }

    /** Returns once there is a connection to each of these, ready for requests. */
    void connect(List<LoadTarget> nodes) throws IOException {
        for (LoadTarget node : nodes) {
            clients.add(new LoadClient(this, node));
        }
        busy = clients.size();
        clients.forEach(LoadClient::advance);
        serve();
    }

    TestResult run(TestRun run) throws IOException {
        PipelineBuffer batch = new PipelineBuffer(run, plan);
        latencies.reset();
        busy = clients.size();
        long startNs = System.nanoTime();
        for (LoadClient client : clients) {
            client.begin(batch);
        }
        serve();
        long endNs = System.nanoTime();
        return new TestResult(startNs, endNs, latencies.copy());
    }

    /** Ends only by failing, when the server closes a connection. */
    void hold() throws IOException {
        busy = 1;
        serve();
    }

    void close() throws IOException {
        for (SelectionKey key : selector.keys()) {
            key.channel().close();
        }
        selector.close();
    }

    LoadPlan plan() {
        return plan;
    }

    int greetings() {
        return greetings;
    }

    ByteBuffer greeting() {
        return greeting;
    }

    /** An empty buffer, until the next call. */
    ByteBuffer input() {
        return input.clear();
    }

    SelectionKey register(SocketChannel socket, LoadClient client) throws IOException {
        return socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, client);
    }

    void record(long latencyNs, int requests) {
        latencies.recordValueWithCount(latencyNs, requests);
    }

    void onIdle() {
        busy--;
    }

    private void serve() throws IOException {
        while (busy > 0) {
            turn();
        }
    }

    private void turn() throws IOException {
        // Taken first: if this process is suspended, what came meanwhile is read before anyone is judged late.
        long nowNs = System.nanoTime();
        selector.select(key -> ((LoadClient) key.attachment()).advance(), WATCH_MS);
        if (plan.timeoutNs() > 0 && nowNs - watchedAtNs > WATCH_MS * 1_000_000) {
            watchedAtNs = nowNs;
            for (LoadClient client : clients) {
                if (client.hasWaitedSince(nowNs - plan.timeoutNs())) {
                    throw LoadGenerator.silence(client.endpoint(), plan);
                }
            }
        }
    }
}
