package dev.kermes.server.process;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.netty.channel.epoll.Epoll;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.unix.Socket;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A Unix datagram socket that stands in for systemd or syslog. */
final class Receiver implements AutoCloseable {
    private final Socket socket;

    Receiver(String path) throws IOException {
        assumeTrue(Epoll.isAvailable());
        socket = Socket.newSocketDomainDgram();
        socket.bind(new DomainSocketAddress(path));
    }

    /** Those that have come since the last call. */
    List<String> messages() throws IOException {
        List<String> messages = new ArrayList<>();
        ByteBuffer buffer = ByteBuffer.allocateDirect(4096);
        for (int length; (length = socket.read(buffer, 0, buffer.capacity())) > 0; ) {
            messages.add(UTF_8.decode(buffer.slice(0, length)).toString());
        }
        return messages;
    }

    @Override
    public void close() throws IOException {
        socket.close();
    }
}
