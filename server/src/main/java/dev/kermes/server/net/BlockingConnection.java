package dev.kermes.server.net;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ByteQueue;
import io.netty.channel.ManualIoEventLoop;
import java.io.IOException;
import java.net.SocketTimeoutException;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * A connection to another server whose calls block the thread. It has a loop of its own, which runs only while a call
 * waits, so no other socket is served meanwhile.
 */
public final class BlockingConnection {
    /** So much is copied for the socket at a time. */
    private static final int WRITE_BYTES = 64 << 10;

    private static final int LONGEST_LINE = 64 << 10;

    private final ManualIoEventLoop io;
    private final PeerSocket socket;
    private long timeoutNs;

    /** Returns once the socket, which has been dialled on that loop, is ready for use. */
    BlockingConnection(ManualIoEventLoop io, PeerSocket socket, long timeoutMs) throws IOException {
        this.io = io;
        this.socket = socket;
        setTimeoutMs(timeoutMs);
        try {
            while (!socket.isReady()) {
                await();
            }
        } catch (IOException e) {
            close();
            String distrust = socket.distrust();
            throw distrust == null ? e : new SSLPeerUnverifiedException(distrust);
        }
    }

    /** The longest that the other side may be silent, or take nothing, before a {@link SocketTimeoutException}. */
    public void setTimeoutMs(long timeoutMs) {
        timeoutNs = TimeUnit.MILLISECONDS.toNanos(timeoutMs);
    }

    /** Returns once the socket has taken all that is queued. */
    public void write(ByteQueue queue) throws IOException {
        while (!queue.isEmpty()) {
            Slice next = queue.peek(new Slice());
            int count = Math.min(next.length(), WRITE_BYTES);
            socket.send(next.part(0, count));
            queue.skip(count);
            while (socket.unsentBytes() > 0 || !socket.isConnected()) {
                await();
            }
        }
    }

    public String readLine() throws IOException {
        while (true) {
            String line = socket.readLine(LONGEST_LINE);
            if (line != null) {
                return line;
            }
            await();
        }
    }

    public void close() {
        socket.close();
        EventLoop.terminate(io);
    }

    /** Returns once something has happened to the socket. Throws if it had ended before. */
    private void await() throws IOException {
        if (socket.failure() != null) {
            throw new IOException(socket.failure());
        }
        socket.setHolding(socket.input().length() > LONGEST_LINE + 1);
        long deadlineNs = System.nanoTime() + timeoutNs;
        for (long leftNs = timeoutNs; io.run(leftNs) == 0; ) {
            leftNs = deadlineNs - System.nanoTime();
            if (leftNs <= 0) {
                throw new SocketTimeoutException();
            }
        }
    }
}
