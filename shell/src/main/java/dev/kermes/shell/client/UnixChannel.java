package dev.kermes.shell.client;

import dev.kermes.shell.options.ProcessBytes;
import java.io.IOException;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ByteChannel;
import java.nio.channels.Channels;
import java.nio.channels.SocketChannel;

/** Hides that a channel is selectable: the streams of Java 17 would otherwise hold up writes during a read. */
record UnixChannel(SocketChannel channel) implements ByteChannel {
    static ServerConnection connect(String path) throws IOException {
        UnixChannel socket = new UnixChannel(open(path));
        return new ServerConnection(Channels.newInputStream(socket), Channels.newOutputStream(socket), socket);
    }

    static SocketChannel open(String path) throws IOException {
        return SocketChannel.open(UnixDomainSocketAddress.of(ProcessBytes.path(path)));
    }

    @Override
    public int read(ByteBuffer into) throws IOException {
        return channel.read(into);
    }

    @Override
    public int write(ByteBuffer from) throws IOException {
        return channel.write(from);
    }

    @Override
    public boolean isOpen() {
        return channel.isOpen();
    }

    @Override
    public void close() throws IOException {
        channel.close();
    }
}
