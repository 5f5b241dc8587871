package dev.kermes.shell.pipe;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.client.ReplyTimeout;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.Threads;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The connection to one node of a load. It writes on a thread of its own, since a node may wait for us to read. */
final class NodePipeline {
    private static final long INLINE_BYTES = 16 << 10;

    private final ServerEndpoint endpoint;
    private final ServerConnection connection;
    private final long timeoutMs;
    private long unsentBytes;
    private @Nullable Thread writer;
    private @Nullable IOException loss;
    private boolean allowsTransactions;

    /** The timeout limits the wait for each reply. */
    NodePipeline(Target target, long timeoutMs) throws IOException {
        this.endpoint = target.endpoint();
        this.connection = target.open();
        this.timeoutMs = timeoutMs;
    }

    ServerEndpoint endpoint() {
        return endpoint;
    }

    /** Queues a command. All that was flushed before must have been answered. */
    void send(Request command) {
        awaitWriter();
        connection.send(command);
        unsentBytes += command.size();
    }

    void flush() {
        if (unsentBytes > INLINE_BYTES) {
            writer = Threads.start("writer", this::write);
        } else if (unsentBytes > 0) {
            write(); // It fits the socket's buffers.
        }
        unsentBytes = 0;
    }

    Reply read() throws IOException {
        while (loss == null) {
            Reply reply = connection.poll();
            reply = reply != null ? reply : await();
            if (reply != null && reply.type() != Reply.Type.PUSH) {
                return reply;
            }
        }
        throw loss;
    }

    Reply call(Request command) throws IOException {
        send(command);
        flush();
        return read();
    }

    /** Tries an empty transaction, once: after a MULTI that is refused, the commands would run one by one. */
    void requireTransactions() throws IOException {
        if (!allowsTransactions) {
            Request multi = Requests.of("MULTI");
            Reply begun = call(multi);
            if (begun.isError()) {
                throw new IOException(Requests.failed(multi, begun));
            }
            call(Requests.of("EXEC"));
            allowsTransactions = true;
        }
    }

    void onLogin() {
        allowsTransactions = false;
    }

    private @Nullable Reply await() {
        ReplyTimeout deadline = new ReplyTimeout(connection, timeoutMs);
        try {
            return connection.read();
        } catch (IOException e) {
            loss = new IOException(
                    endpoint + ": " + (deadline.hasPassed() ? "No reply within --pipe-timeout" : Failure.reason(e)), e);
            connection.close();
            return null;
        } finally {
            deadline.cancel();
        }
    }

    private void write() {
        try {
            connection.flush();
        } catch (IOException e) {
            // Reading fails too, after any last words of the node.
        }
    }

    private void awaitWriter() {
        try {
            if (writer != null) {
                writer.join();
                writer = null;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new Failure("Interrupted.");
        }
    }
}
