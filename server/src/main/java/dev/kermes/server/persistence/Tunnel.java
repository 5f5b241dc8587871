package dev.kermes.server.persistence;

import java.io.IOException;
import java.nio.ByteBuffer;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLException;

/** TLS over a connection whose calls block. Java's own sockets for that cannot give up on a write. */
final class Tunnel implements TargetLink.Bytes {
    private final SSLEngine engine;
    private final TargetLink.Bytes socket;
    private final ByteBuffer sealed;
    private final ByteBuffer received;
    private final ByteBuffer opened;

    /** Returns once the handshake is done. */
    Tunnel(SSLEngine engine, TargetLink.Bytes socket) throws IOException {
        this.engine = engine;
        this.socket = socket;
        sealed = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        received = ByteBuffer.allocate(2 * sealed.capacity());
        opened = ByteBuffer.allocate(2 * sealed.capacity()).flip();
        engine.beginHandshake();
        negotiate();
    }

    @Override
    public void write(ByteBuffer bytes) throws IOException {
        while (bytes.hasRemaining()) {
            wrap(bytes);
            negotiate();
        }
    }

    @Override
    public void read(ByteBuffer into) throws IOException {
        while (!opened.hasRemaining()) {
            unwrap();
            negotiate();
        }
        while (opened.hasRemaining() && into.hasRemaining()) {
            into.put(opened.get());
        }
    }

    /** Does what the protocol asks for, which it may at any time. */
    private void negotiate() throws IOException {
        while (true) {
            switch (engine.getHandshakeStatus()) {
                case NEED_TASK -> engine.getDelegatedTask().run();
                case NEED_WRAP -> wrap(ByteBuffer.allocate(0));
                case NEED_UNWRAP, NEED_UNWRAP_AGAIN -> unwrap();
                case FINISHED, NOT_HANDSHAKING -> {
                    return;
                }
            }
        }
    }

    private void wrap(ByteBuffer bytes) throws IOException {
        check(engine.wrap(bytes, sealed.clear()).getStatus());
        socket.write(sealed.flip());
    }

    private void unwrap() throws IOException {
        SSLEngineResult.Status status =
                engine.unwrap(received.flip(), opened.compact()).getStatus();
        received.compact();
        opened.flip();
        if (status == SSLEngineResult.Status.BUFFER_UNDERFLOW) {
            socket.read(received);
        } else {
            check(status);
        }
    }

    private static void check(SSLEngineResult.Status status) throws SSLException {
        if (status != SSLEngineResult.Status.OK) {
            throw new SSLException(status.toString());
        }
    }
}
