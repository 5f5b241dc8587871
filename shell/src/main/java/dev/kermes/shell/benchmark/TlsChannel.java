package dev.kermes.shell.benchmark;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLEngineResult;
import javax.net.ssl.SSLEngineResult.HandshakeStatus;
import javax.net.ssl.SSLEngineResult.Status;
import javax.net.ssl.SSLException;

/** A channel with TLS. The first write, even of nothing, is done only once the handshake is. */
final class TlsChannel extends PlainChannel {
    private final SSLEngine engine;
    private final ByteBuffer incoming;
    private final ByteBuffer outgoing;
    private final ByteBuffer nothing = ByteBuffer.allocate(0);

    TlsChannel(SocketChannel socket, SSLEngine engine) throws SSLException {
        super(socket);
        this.engine = engine;
        incoming = ByteBuffer.allocate(engine.getSession().getPacketBufferSize());
        outgoing = ByteBuffer.allocate(incoming.capacity()).flip();
        engine.beginHandshake();
    }

    /** The buffer must have room for a few records. */
    @Override
    int read(ByteBuffer into) throws IOException {
        boolean ended = super.read(incoming) < 0;
        incoming.flip();
        for (boolean moves = true; moves && incoming.hasRemaining(); ) {
            SSLEngineResult result = engine.unwrap(incoming, into);
            ended |= result.getStatus() == Status.CLOSED;
            moves = result.getStatus() == Status.OK && result.bytesConsumed() > 0;
            if (!ended && status() == HandshakeStatus.NEED_WRAP) {
                moves = write(nothing) != SelectionKey.OP_WRITE;
            }
        }
        incoming.compact();
        return ended && into.position() == 0 ? -1 : into.position();
    }

    @Override
    int write(ByteBuffer from) throws IOException {
        while (!outgoing.hasRemaining() || super.write(outgoing) == DONE) {
            HandshakeStatus status = status();
            if (status == HandshakeStatus.NEED_UNWRAP) {
                return SelectionKey.OP_READ;
            }
            if (status != HandshakeStatus.NEED_WRAP && !from.hasRemaining()) {
                return DONE;
            }
            if (engine.wrap(from, outgoing.clear()).getStatus() != Status.OK) {
                throw new SSLException("The server ended the session");
            }
            outgoing.flip();
        }
        return SelectionKey.OP_WRITE;
    }

    private HandshakeStatus status() {
        while (engine.getHandshakeStatus() == HandshakeStatus.NEED_TASK) {
            engine.getDelegatedTask().run();
        }
        return engine.getHandshakeStatus();
    }
}
