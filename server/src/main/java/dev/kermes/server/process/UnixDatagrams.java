package dev.kermes.server.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;

/** Sends messages to a Unix datagram socket, which the JDK cannot. It never waits. */
final class UnixDatagrams {
    private static final int MAX_BYTES = 2048;

    private final DomainSocketAddress address;
    private final ByteBuffer buffer = ByteBuffer.allocateDirect(MAX_BYTES);

    /** A path that starts with {@code @} is in Linux's abstract namespace. */
    UnixDatagrams(String path) {
        address = new DomainSocketAddress(path.startsWith("@") ? "\0" + path.substring(1) : path);
    }

    /** Returns false if the receiver has no room. Each message has a socket of its own, so the receiver may restart. */
    synchronized boolean send(String message) throws IOException {
        if (!Epoll.isAvailable() && !KQueue.isAvailable()) {
            throw new IOException("this system has no native transport");
        }
        byte[] bytes = message.getBytes(UTF_8);
        int length = Math.min(bytes.length, MAX_BYTES);
        buffer.put(0, bytes, 0, length);
        Socket socket = Socket.newSocketDomainDgram();
        try {
            return socket.connect(address) && socket.send(buffer, 0, length) == length;
        } finally {
            socket.close();
        }
    }
}
