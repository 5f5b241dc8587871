package dev.kermes.server.persistence;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import dev.kermes.protocol.resp.RespWriter;
import java.io.EOFException;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.SocketTimeoutException;
import java.net.StandardSocketOptions;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.util.List;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** A connection to the target of MIGRATE, for commands that answer OK or an error. Its calls block the thread. */
final class TargetLink {
    /** The two directions of a connection. */
    interface Bytes {
        /** Takes all of them. */
        void write(ByteBuffer bytes) throws IOException;

        /** Gives at least one. */
        void read(ByteBuffer into) throws IOException;
    }

    /** The JDK copies what it is given to direct memory, and keeps that. */
    private static final int WRITE_BYTES = 64 << 10;

    private static final int LONGEST_REPLY = 64 << 10;

    private final RespWriter requests = new RespWriter(new ByteQueue());
    private final ByteBuffer replies = ByteBuffer.allocate(4096).flip();
    private final SocketChannel channel;
    private final Selector selector;
    private final Bytes wire;
    private long timeoutMs;
    private boolean writing;

    TargetLink(String host, int port, long timeoutMs, @Nullable SSLEngine tls) throws IOException {
        this.timeoutMs = timeoutMs;
        InetSocketAddress address = new InetSocketAddress(host, port);
        if (address.isUnresolved()) {
            throw new UnknownHostException(host);
        }
        selector = Selector.open();
        try {
            channel = SocketChannel.open();
        } catch (IOException e) {
            selector.close();
            throw e;
        }
        try {
            channel.configureBlocking(false);
            channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
            for (boolean connected = channel.connect(address); !connected; connected = channel.finishConnect()) {
                await(SelectionKey.OP_CONNECT);
            }
            wire = tls == null ? new Clear() : new Tunnel(tls, new Clear());
        } catch (IOException e) {
            close();
            throw e;
        }
    }

    /** The longest that the target may be silent, or take nothing. */
    void setTimeoutMs(long timeoutMs) {
        this.timeoutMs = timeoutMs;
    }

    void queue(List<Slice> command) {
        requests.array(command.size());
        command.forEach(requests::bulk);
    }

    long queuedBytes() {
        return requests.queue().size();
    }

    /** Whether a failure came while commands were being sent. */
    boolean wasWriting() {
        return writing;
    }

    void flush() throws IOException {
        writing = true;
        ByteQueue queue = requests.queue();
        while (!queue.isEmpty()) {
            Slice next = queue.peek(new Slice());
            int count = Math.min(next.length(), WRITE_BYTES);
            wire.write(ByteBuffer.wrap(next.array(), next.offset(), count));
            queue.skip(count);
        }
        queue.trim();
        writing = false;
    }

    /** Reads a reply, and returns its error, or null for OK. Anything else is not from a server that took the command. */
    @Nullable
    String readError() throws IOException {
        StringBuilder line = new StringBuilder();
        for (char next = read(); next != '\n'; next = read()) {
            if (line.append(next).length() > LONGEST_REPLY) {
                throw new ProtocolException();
            }
        }
        String reply = line.toString().strip();
        if (reply.startsWith("-")) {
            return reply.substring(1);
        }
        if (!reply.equals("+OK")) {
            throw new ProtocolException();
        }
        return null;
    }

    void close() {
        try (selector) {
            channel.close();
        } catch (IOException e) {
            // Nothing that was sent and not acknowledged counts, so nothing is lost.
        }
    }

    private char read() throws IOException {
        if (!replies.hasRemaining()) {
            wire.read(replies.clear());
            replies.flip();
        }
        return (char) (replies.get() & 0xff);
    }

    private void await(int operation) throws IOException {
        channel.register(selector, operation);
        if (selector.select(ready -> {}, timeoutMs) == 0) {
            throw new SocketTimeoutException();
        }
    }

    private final class Clear implements Bytes {
        @Override
        public void write(ByteBuffer bytes) throws IOException {
            while (bytes.hasRemaining()) {
                if (channel.write(bytes) == 0) {
                    await(SelectionKey.OP_WRITE);
                }
            }
        }

        @Override
        public void read(ByteBuffer into) throws IOException {
            for (int count = channel.read(into); count <= 0; count = channel.read(into)) {
                if (count < 0) {
                    throw new EOFException();
                }
                await(SelectionKey.OP_READ);
            }
        }
    }
}
