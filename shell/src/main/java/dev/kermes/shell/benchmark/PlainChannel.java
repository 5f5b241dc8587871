package dev.kermes.shell.benchmark;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.SocketChannel;

/** A socket that never blocks. */
class PlainChannel {
    /** From {@link #write}: all has left. */
    static final int DONE = 0;

    final SocketChannel socket;

    PlainChannel(SocketChannel socket) {
        this.socket = socket;
    }

    /** Returns how many bytes came, or -1 at the end of the stream. */
    int read(ByteBuffer into) throws IOException {
        return socket.read(into);
    }

    /** Returns {@link #DONE}, or the operation of {@link SelectionKey} to wait for before calling again. */
    int write(ByteBuffer from) throws IOException {
        socket.write(from);
        return from.hasRemaining() ? SelectionKey.OP_WRITE : DONE;
    }
}
