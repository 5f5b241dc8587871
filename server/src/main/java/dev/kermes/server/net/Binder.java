package dev.kermes.server.net;

import dev.kermes.server.config.Config;
import dev.kermes.server.log.Log;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.nio.NioDomainSocketChannel;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import java.net.BindException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Opens and closes listening sockets on one transport, and returns only when that is done. */
final class Binder {
    /** Sets up a client's socket. */
    interface ClientInitializer {
        void greet(Channel client);
    }

    /** Who connects to a listener. */
    enum Peers {
        CLIENTS,
        TLS_CLIENTS,
        NODES
    }

    private final ManualIoEventLoop loop;
    private final Transport transport;
    private final @Nullable IoUringBuffers ring;
    private final IoThreads threads;
    private final Config config;
    private final Log log;

    Binder(
            ManualIoEventLoop loop,
            Transport transport,
            @Nullable IoUringBuffers ring,
            IoThreads threads,
            Config config,
            Log log) {
        this.threads = threads;
        this.loop = loop;
        this.transport = transport;
        this.ring = ring;
        this.config = config;
        this.log = log;
    }

    /**
     * A {@link BindException} means that the port is taken. The channel of a client may be registered with no loop, so it
     * must go to {@link #socket} or {@link #dismiss}.
     */
    Channel tcp(InetSocketAddress address, Peers peers, ClientInitializer initializer) throws IOException {
        ServerBootstrap bootstrap =
                new ServerBootstrap().channelFactory(transport.listeners()).option(ChannelOption.SO_REUSEADDR, true);
        return bind(bootstrap, address, peers, client -> {
            client.config().setOption(ChannelOption.TCP_NODELAY, true);
            transport.keepAlive(client, config.tcpKeepalive.get());
            initializer.greet(client);
        });
    }

    Channel unix(Path path, ClientInitializer initializer) throws IOException {
        return bind(
                new ServerBootstrap().channelFactory(transport.unixListeners()),
                transport.address(path),
                Peers.CLIENTS,
                initializer);
    }

    ClientSocket socket(Channel client) {
        if (!threads.isEmpty()) {
            return threads.adopt(client);
        }
        return ring != null && !client.isRegistered()
                ? new IoUringSocket(ring, (UnixChannel) client)
                : new ChannelSocket(client);
    }

    static void dismiss(Channel client) {
        if (client.isRegistered()) {
            var unused = client.close();
        } else {
            client.unsafe().closeForcibly();
        }
    }

    void close(Channel listener) {
        var unused = await(listener.close()); // A socket that fails to close is gone all the same.
    }

    private Channel bind(ServerBootstrap bootstrap, SocketAddress address, Peers peers, ClientInitializer initializer)
            throws IOException {
        ClientInitializer whole = client -> {
            setOptions(client);
            initializer.greet(client);
        };
        bootstrap
                .group(loop)
                .option(ChannelOption.SO_BACKLOG, config.tcpBacklog.get().intValue())
                .option(ChannelOption.ALLOCATOR, ByteBufAllocator.DEFAULT)
                .childHandler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel client) {
                        whole.greet(client);
                    }
                });
        if (threads.isEmpty() ? ring != null && peers == Peers.CLIENTS : peers != Peers.NODES) {
            bootstrap.handler(new BareAcceptor(whole));
        }
        ChannelFuture bound = await(bootstrap.bind(address));
        if (!bound.isSuccess()) {
            String reason = reason(bound.cause());
            throw reason.contains("in use") ? new BindException(reason) : new IOException(reason);
        }
        bound.channel().pipeline().addLast(new AcceptFailures());
        return bound.channel();
    }

    private void setOptions(Channel client) {
        ChannelConfig options = client.config();
        options.setWriteBufferWaterMark(new WriteBufferWaterMark(32 << 10, ClientSocket.HIGH_WATER_BYTES));
        options.setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
        if (transport == Transport.NIO) {
            // Only a further read tells NIO that a client's last bytes were its last, and it must know before a push.
            options.setRecvByteBufAllocator(new AdaptiveRecvByteBufAllocator()
                    .respectMaybeMoreData(false)
                    .maxMessagesPerRead(16));
        }
        if (client instanceof NioDomainSocketChannel unix) {
            options.setRecvByteBufAllocator(new NioHalfClosure(unix, options.getRecvByteBufAllocator()));
        }
    }

    private ChannelFuture await(ChannelFuture future) {
        while (!future.isDone()) {
            loop.runNow();
        }
        return future;
    }

    private static String reason(Throwable failure) {
        // Netty's native code names the call first, and Windows last.
        String message =
                failure.getMessage() == null ? null : failure.getMessage().replaceFirst(": (bind|listen|accept)$", "");
        return message == null
                ? "no such address"
                : message.substring(message.lastIndexOf(':') + 1).strip();
    }

    /** Takes each new client before Netty would register it. */
    private static final class BareAcceptor extends ChannelInboundHandlerAdapter {
        private final ClientInitializer initializer;

        BareAcceptor(ClientInitializer initializer) {
            this.initializer = initializer;
        }

        @Override
        public void channelRead(ChannelHandlerContext context, Object message) {
            Channel client = (Channel) message;
            try {
                initializer.greet(client);
            } catch (ChannelException gone) {
                dismiss(client); // Its options could not be set.
            }
        }
    }

    /** One line a second at most, where Netty would print a stack trace for each failure. */
    private final class AcceptFailures extends ChannelInboundHandlerAdapter {
        private long quietUntilNs = System.nanoTime();

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (System.nanoTime() - quietUntilNs >= 0) {
                quietUntilNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
                log.warning("Failed accepting a client: " + reason(cause));
            }
        }
    }
}
