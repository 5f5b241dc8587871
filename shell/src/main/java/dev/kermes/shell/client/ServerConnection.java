package dev.kermes.shell.client;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.protocol.resp.ReplyParser;
import dev.kermes.protocol.resp.Request;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.InputBuffer;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;

/** One connection to a server. One thread may write while another reads, and any may close it to free them both. */
public final class ServerConnection implements AutoCloseable {
    private final InputBuffer input;
    private final ReplyParser parser = new ReplyParser();
    private final OutputStream out;
    private final ByteQueue unsent = new ByteQueue();
    private final Slice view = new Slice();
    private final Closeable socket;

    ServerConnection(InputStream in, OutputStream out, Closeable socket) {
        this.input = new InputBuffer(in);
        this.out = out;
        this.socket = socket;
    }

    /** Queues a command, which leaves at the next {@link #flush}. */
    public void send(Request command) {
        unsent.add(command.encoded(view));
    }

    public void flush() throws IOException {
        try {
            unsent.drainTo(out);
        } catch (IOException e) {
            throw lost(e);
        }
    }

    public void sendNow(Request command) throws IOException {
        send(command);
        flush();
    }

    public Reply call(Request command) throws IOException {
        sendNow(command);
        return read();
    }

    /** As {@link #call}, for a caller that cannot go on after an error reply. */
    public Reply require(Request command) throws IOException {
        Reply reply = call(command);
        if (reply.isError()) {
            throw new IOException(Requests.failed(command, reply));
        }
        return reply;
    }

    public Reply read() throws IOException {
        Reply reply = poll();
        for (; reply == null; reply = poll()) {
            fill();
        }
        return reply;
    }

    /** The next reply, if it has been received already. */
    public @Nullable Reply poll() throws IOException {
        try {
            Reply reply = parser.parse(input.bytes(), input.start(), input.end());
            input.skipTo(parser.position());
            return reply;
        } catch (ProtocolException e) {
            throw new IOException("Error: Protocol error, " + e.reason(), e);
        }
    }

    /** Waits for bytes that are not RESP, and leaves it to the caller to use them up. */
    public InputBuffer receive(int atLeast) throws IOException {
        while (input.size() < atLeast) {
            fill();
        }
        return input;
    }

    @Override
    public void close() {
        try {
            socket.close();
        } catch (IOException e) {
            // Nothing more is expected of it.
        }
    }

    private void fill() throws IOException {
        try {
            if (input.fill()) {
                return;
            }
        } catch (IOException e) {
            throw lost(e);
        }
        throw new IOException("Error: Server closed the connection");
    }

    private static IOException lost(IOException cause) {
        return new IOException("Error: " + Failure.reason(cause), cause);
    }
}
