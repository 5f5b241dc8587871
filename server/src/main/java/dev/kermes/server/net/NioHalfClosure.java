package dev.kermes.server.net;

import io.netty.channel.RecvByteBufAllocator;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import io.netty.channel.socket.nio.NioDomainSocketChannel;

/**
 * Keeps NIO's Unix socket open for replies when its input ends. Netty 4.2.21 ignores {@code ALLOW_HALF_CLOSURE} there
 * and closes it, unless the input is shut already. Only the allocator hears of the end in time to shut it.
 */
record NioHalfClosure(NioDomainSocketChannel channel, RecvByteBufAllocator real) implements RecvByteBufAllocator {
    @Override
    @SuppressWarnings("deprecation") // The type that Netty asks for.
    public Handle newHandle() {
        return new DelegatingHandle(real.newHandle()) {
            @Override
            public void lastBytesRead(int bytes) {
                super.lastBytesRead(bytes);
                if (bytes < 0) {
                    var unused = channel.shutdownInput(); // If that fails, Netty closes the socket.
                    channel.pipeline().fireUserEventTriggered(ChannelInputShutdownEvent.INSTANCE);
                }
            }
        };
    }
}
