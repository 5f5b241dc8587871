package dev.kermes.shell.latency;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Times a command at a fixed rate.
 *
 * <p>A client that waits for each reply sends nothing during a stall, and so counts it once among thousands of quick
 * samples. Here one thread sends on schedule and another reads, so a stall counts for every probe that it delays. A
 * probe's clock starts when it is sent, which keeps our own timer's lateness out of the figures; but when the server
 * stops reading and so holds up the sending, it starts when the probe was due.
 */
final class ServerSampler extends Sampler {
    private static final long GRACE_NS = 5_000_000_000L;
    private static final long HELD_UP_NS = 10_000_000;
    private static final int MAX_WAITING = 1_000_000;

    private final ServerConnection connection;
    private final Request command;
    private final String subject;
    private final long periodNs;
    private final BlockingQueue<Long> startsNs = new LinkedBlockingQueue<>(MAX_WAITING);
    private volatile boolean stopping;

    ServerSampler(Target target, Request command, long rate) throws IOException {
        this.connection = target.open();
        this.command = command;
        this.subject = SafeText.printable(
                Slice.of(Requests.word(command, 0) + " to " + target.endpoint() + ", " + rate + " a second"));
        this.periodNs = 1_000_000_000 / rate;
    }

    @Override
    String subject() {
        return subject;
    }

    @Override
    void start() {
        Threads.start("receiver", this::receive);
        Threads.start("sender", this::send);
    }

    @Override
    void stop() {
        stopping = true;
        long startNs = System.nanoTime();
        while (waiting() > 0 && failure.isEmpty() && System.nanoTime() - startNs < GRACE_NS) {
            Threads.sleep(1_000_000);
        }
        if (failure.isEmpty() && waiting() > 0) {
            failure = waiting() + " probes had no reply at the end. They count with the time that they had waited.";
            for (Long probeNs = startsNs.poll(); probeNs != null; probeNs = startsNs.poll()) {
                recorder.recordValue(System.nanoTime() - probeNs);
            }
        }
        connection.close();
    }

    @Override
    int waiting() {
        return startsNs.size();
    }

    private void send() {
        try {
            // The first exchange is slowed by our own start, so it is not a sample.
            connection.sendNow(Requests.of("PING"));
            long heldUntilNs = System.nanoTime();
            for (long dueNs = heldUntilNs + Math.min(periodNs, HELD_UP_NS); ; dueNs += periodNs) {
                Threads.sleepUntil(dueNs);
                if (stopping) {
                    return;
                }
                connection.send(command);
                long nowNs = System.nanoTime();
                startsNs.put(dueNs - heldUntilNs < 0 ? dueNs : nowNs);
                connection.flush();
                if (System.nanoTime() - nowNs > HELD_UP_NS) {
                    heldUntilNs = System.nanoTime();
                }
            }
        } catch (IOException | InterruptedException e) {
            fail(e);
        }
    }

    private void receive() {
        try {
            connection.read();
            while (true) {
                Reply reply = connection.read();
                long nowNs = System.nanoTime();
                Long startNs = startsNs.peek();
                if (reply.isError()) {
                    lastError = reply.string();
                    errors.incrementAndGet();
                } else if (startNs != null) {
                    recorder.recordValue(nowNs - startNs);
                }
                startsNs.poll(); // Last, so that none is missed by whoever waits for the queue to empty.
            }
        } catch (IOException e) {
            fail(e);
        }
    }

    private void fail(Exception cause) {
        if (!stopping) {
            failure = Failure.reason(cause);
        }
    }
}
