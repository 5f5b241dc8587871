package dev.kermes.shell.benchmark;

import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.TlsConnector;
import dev.kermes.shell.io.Failure;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.StandardProtocolFamily;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import java.util.Objects;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/** One client: it sends a batch, awaits all of its replies, and sends the next. That is one write and one read. */
final class LoadClient {
    private enum State {
        CONNECTING,
        /** No request leaves before the server has accepted the login and the database. */
        GREETING,
        CALLING,
        IDLE
    }

    private final LoadWorker worker;
    private final LoadTarget node;
    private final ReplyChecker replies;
    private final SocketAddress address;
    private PlainChannel channel;
    private SelectionKey key;
    private State state = State.CONNECTING;
    private boolean used;

    private @Nullable PipelineBuffer batch;
    private long first;
    private int count;
    private int writtenBytes;
    private boolean unsent;
    private long sentAtNs;
    private long activeAtNs;

    /** Connects, and leaves the greeting to {@link #advance}. */
    LoadClient(LoadWorker worker, LoadTarget node) throws IOException {
        this.worker = worker;
        this.node = node;
        replies = new ReplyChecker(node);
        SocketChannel socket = node.endpoint().openChannel();
        address = socket.getRemoteAddress();
        channel = wrap(socket);
        key = worker.register(socket, this);
    }

    /** Takes part in a run. */
    void begin(PipelineBuffer next) {
        batch = next;
        try {
            claimBatch();
        } catch (IOException e) {
            throw failure(e);
        }
    }

    /** Does what the socket is ready for. */
    void advance() {
        try {
            if (state == State.CONNECTING) {
                greet();
            } else {
                receive();
            }
            if (unsent) {
                send();
            }
            if (!unsent && replies.isSatisfied()) {
                onAnswered();
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    boolean hasWaitedSince(long thenNs) {
        return state != State.IDLE && activeAtNs - thenNs < 0;
    }

    ServerEndpoint endpoint() {
        return node.endpoint();
    }

    private void greet() throws IOException {
        if (channel.socket.finishConnect()) {
            replies.expect(null, 0, worker.greetings());
            startSending(State.GREETING);
        }
    }

    private void onAnswered() throws IOException {
        if (state == State.CALLING) {
            claimBatch();
        } else if (state == State.GREETING) {
            call();
        }
    }

    private void claimBatch() throws IOException {
        TestRun run = Objects.requireNonNull(batch).run();
        first = run.claim(node);
        count = run.sizeOf(node, first);
        if (count > 0 && used && !worker.plan().keepsAlive()) {
            reconnect();
        } else {
            call();
        }
    }

    private void call() throws IOException {
        if (count == 0) {
            state = State.IDLE;
            worker.onIdle();
            return;
        }
        used = true;
        replies.expect(batch, first, count);
        startSending(State.CALLING);
        send();
    }

    private void startSending(State next) {
        state = next;
        writtenBytes = 0;
        unsent = true;
    }

    private void send() throws IOException {
        ByteBuffer bytes = state == State.GREETING
                ? worker.greeting()
                : Objects.requireNonNull(batch).render(node, first, count);
        activeAtNs = System.nanoTime();
        if (writtenBytes == 0) {
            sentAtNs = activeAtNs;
        }
        int obstacle = channel.write(bytes.position(writtenBytes));
        writtenBytes = bytes.position();
        unsent = obstacle != PlainChannel.DONE;
        if (key.interestOps() != (SelectionKey.OP_READ | obstacle)) {
            key.interestOps(SelectionKey.OP_READ | obstacle);
        }
    }

    private void receive() throws IOException {
        ByteBuffer input = worker.input();
        int received = channel.read(input);
        if (received < 0) {
            throw new IOException("The server closed it");
        }
        activeAtNs = System.nanoTime();
        int answered = replies.accept(input, received);
        if (answered > 0 && state == State.CALLING) {
            worker.record(activeAtNs - sentAtNs, answered);
        }
    }

    private void reconnect() throws IOException {
        channel.socket.close();
        replies.reset();
        state = State.CONNECTING;
        activeAtNs = System.nanoTime();
        SocketChannel socket = address instanceof InetSocketAddress
                ? SocketChannel.open().setOption(StandardSocketOptions.TCP_NODELAY, true)
                : SocketChannel.open(StandardProtocolFamily.UNIX);
        channel = wrap(socket);
        key = worker.register(socket, this);
        if (socket.connect(address)) {
            advance();
        } else {
            key.interestOps(SelectionKey.OP_CONNECT);
        }
    }

    private PlainChannel wrap(SocketChannel socket) throws SSLException {
        TlsConnector tls = endpoint().tls();
        return tls == null ? new PlainChannel(socket) : new TlsChannel(socket, tls.engine(endpoint()));
    }

    private Failure failure(IOException cause) {
        if (cause instanceof SSLException) {
            return new Failure("TLS failed with " + endpoint(), cause);
        }
        return new Failure(
                (state == State.CONNECTING ? "Could not connect to " : "Lost the connection to ") + endpoint(), cause);
    }
}
