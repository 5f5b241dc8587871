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
final class Worker {
    private static final int INPUT_BYTES = 256 << 10;
    private static final long WATCH_MS = 200;

    private final Plan plan;
    private final Selector selector;
    private final List<Caller> callers = new ArrayList<>();
    private final ByteBuffer input = ByteBuffer.allocateDirect(INPUT_BYTES);
    private final ByteBuffer greeting;
    private final int greetings;
    private final Histogram latencies = Result.newHistogram();
    private int busy;
    private long watchedAtNs = System.nanoTime();

    /** Each new connection first sends the commands of the greeting. */
    Worker(Plan plan, List<Request> commands) throws IOException {
        this.plan = plan;
        selector = Selector.open();
        greetings = commands.size();
        greeting = ByteBuffer.allocateDirect(
                commands.stream().mapToInt(Request::size).sum());
        commands.forEach(command -> greeting.put(command.encoded(new Slice()).toBytes()));
    }

    /** Returns once there is a connection to each of these, ready for requests. */
    void connect(List<Node> nodes) throws IOException {
        for (Node node : nodes) {
            callers.add(new Caller(this, node));
        }
        busy = callers.size();
        callers.forEach(Caller::advance);
        serve();
    }

    Result run(Round round) throws IOException {
        Batch batch = new Batch(round, plan);
        latencies.reset();
        busy = callers.size();
        long startNs = System.nanoTime();
        for (Caller caller : callers) {
            caller.begin(batch);
        }
        serve();
        long endNs = System.nanoTime();
        return new Result(startNs, endNs, latencies.copy());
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

    Plan plan() {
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

    SelectionKey register(SocketChannel socket, Caller caller) throws IOException {
        return socket.configureBlocking(false).register(selector, SelectionKey.OP_READ, caller);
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
        selector.select(key -> ((Caller) key.attachment()).advance(), WATCH_MS);
        if (plan.timeoutNs() > 0 && nowNs - watchedAtNs > WATCH_MS * 1_000_000) {
            watchedAtNs = nowNs;
            for (Caller caller : callers) {
                if (caller.hasWaitedSince(nowNs - plan.timeoutNs())) {
                    throw Load.silence(caller.endpoint(), plan);
                }
            }
        }
    }
}
