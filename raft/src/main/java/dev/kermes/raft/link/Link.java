package dev.kermes.raft.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.raft.link.Frame.Kind;
import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.OutputStream;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.function.Consumer;
import org.apache.ratis.thirdparty.com.google.protobuf.CodedOutputStream;
import org.apache.ratis.thirdparty.com.google.protobuf.MessageLite;
import org.jspecify.annotations.Nullable;

/** One connection to another member. One thread uses it, and any may close it. */
@SuppressWarnings("EnumOrdinal")
public final class Link implements Closeable {
    private static final Kind[] KINDS = Kind.values();
    private static final int HEADER_BYTES = 1 + Integer.BYTES;
    private static final int LARGEST_HANDSHAKE = 1 << 10;
    private static final int LARGEST_FRAME = 4 << 20;

    private final Socket socket;
    private final Consumer<Link> onClose;
    private @Nullable DataInputStream in;
    private OutputStream out = OutputStream.nullOutputStream();
    private int largestFrame = LARGEST_HANDSHAKE;
    private volatile long busySinceNs = System.nanoTime();
    private volatile boolean busy = true;
    private volatile boolean timedOut;

    Link(Socket socket, Consumer<Link> onClose) {
        this.socket = socket;
        this.onClose = onClose;
    }

    /** {@code connected} is the socket itself, or TLS on top of it. */
    void begin(Socket connected) throws IOException {
        socket.setTcpNoDelay(true);
        in = new DataInputStream(new BufferedInputStream(connected.getInputStream()));
        out = connected.getOutputStream();
    }

    void onAuthenticated() {
        largestFrame = LARGEST_FRAME;
    }

    public Frame call(Kind kind, MessageLite request) throws IOException {
        send(kind, request);
        return receive();
    }

    public Frame call(Kind kind, String request) throws IOException {
        send(kind, request);
        return receive();
    }

    public void send(Kind kind, MessageLite message) throws IOException {
        byte[] frame = newFrame(kind, message.getSerializedSize());
        message.writeTo(CodedOutputStream.newInstance(frame, HEADER_BYTES, frame.length - HEADER_BYTES));
        write(frame);
    }

    public void send(Kind kind, String text) throws IOException {
        send(kind, text.getBytes(UTF_8));
    }

    public void send(Kind kind, byte[] body) throws IOException {
        byte[] frame = newFrame(kind, body.length);
        System.arraycopy(body, 0, frame, HEADER_BYTES, body.length);
        write(frame);
    }

    /** Throws if it is a refusal. */
    public Frame receive() throws IOException {
        DataInputStream from = Objects.requireNonNull(in);
        Frame frame;
        setBusy();
        try {
            int kind = from.readUnsignedByte();
            int length = from.readInt();
            if (kind >= KINDS.length || length < 0 || length > largestFrame) {
                throw new IOException("it does not speak as a member does. Do both have the same raft-tls?");
            }
            frame = new Frame(KINDS[kind], new byte[length]);
            from.readFully(frame.body());
        } catch (IOException e) {
            throw explain(e);
        } finally {
            busy = false;
        }
        if (frame.kind() == Kind.REFUSAL) {
            throw new IOException(frame.text());
        }
        return frame;
    }

    /** A socket's own timeout covers neither writes nor a peer that trickles. */
    void closeIfBusySince(long limitNs) {
        if (busy && busySinceNs - limitNs < 0) {
            timedOut = true;
            close();
        }
    }

    IOException explain(IOException failure) {
        return timedOut
                ? new IOException("it does not answer", failure)
                : failure instanceof EOFException ? new IOException("it has closed the connection", failure) : failure;
    }

    @Override
    public void close() {
        onClose.accept(this);
        try {
            socket.close();
        } catch (IOException alreadyBroken) {
            // Nothing is left to release.
        }
    }

    private static byte[] newFrame(Kind kind, int length) {
        return ByteBuffer.allocate(HEADER_BYTES + length)
                .put((byte) kind.ordinal())
                .putInt(length)
                .array();
    }

    private void write(byte[] frame) throws IOException {
        setBusy();
        try {
            out.write(frame);
        } catch (IOException e) {
            throw explain(e);
        } finally {
            busy = false;
        }
    }

    private void setBusy() {
        busySinceNs = System.nanoTime();
        busy = true;
    }
}
