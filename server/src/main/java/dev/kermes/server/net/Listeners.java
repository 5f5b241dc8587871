package dev.kermes.server.net;

import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.log.Log;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.AdaptiveRecvByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.uring.IoUringChannelOption;
import java.net.InetSocketAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/** The listening sockets. */
final class Listeners {
    /** The kernel frees the port of a killed io_uring server a moment after its process is gone. */
    private static final long PATIENCE_NS = TimeUnit.MILLISECONDS.toNanos(1500);

    private final ManualIoEventLoop loop;
    private final Config config;
    private final ServerBootstrap bootstrap;
    private final List<Channel> channels = new ArrayList<>();
    private int port;

    Listeners(
            ManualIoEventLoop loop,
            Transport transport,
            ByteBufAllocator allocator,
            Config config,
            Connections connections) {
        this.loop = loop;
        this.config = config;
        port = config.port.get().intValue();
        bootstrap = new ServerBootstrap()
                .group(loop)
                .channelFactory(transport.listeners())
                .option(ChannelOption.SO_REUSEADDR, true)
                .option(ChannelOption.SO_BACKLOG, config.tcpBacklog.get().intValue())
                .option(ChannelOption.ALLOCATOR, allocator)
                .childOption(ChannelOption.ALLOCATOR, allocator)
                .childOption(ChannelOption.TCP_NODELAY, true)
                .childOption(ChannelOption.ALLOW_HALF_CLOSURE, true)
                .childOption(ChannelOption.WRITE_BUFFER_WATER_MARK, new WriteBufferWaterMark(32 << 10, 128 << 10))
                .childHandler(new ChannelInitializer<SocketChannel>() {
                    @Override
                    protected void initChannel(SocketChannel channel) {
                        int idleSeconds = (int) Math.min(config.tcpKeepalive.get(), Short.MAX_VALUE);
                        if (idleSeconds > 0) {
                            channel.config().setKeepAlive(true).setOption(transport.keepIdleOption(), idleSeconds);
                        }
                        connections.accept(channel);
                    }
                });
        if (transport == Transport.IO_URING) {
            bootstrap.childOption(IoUringChannelOption.IO_URING_BUFFER_GROUP_ID, Transport.BUFFER_GROUP);
        } else if (transport == Transport.NIO) {
            // Only a further read tells NIO that a client's last bytes were its last, and it must know before a push.
            bootstrap.childOption(
                    ChannelOption.RECVBUF_ALLOCATOR,
                    new AdaptiveRecvByteBufAllocator()
                            .respectMaybeMoreData(false)
                            .maxMessagesPerRead(16));
        }
    }

    /** The port, which the system chose if the directive said 0. */
    int port() {
        return port;
    }

    /** Listens on each address of {@code bind}. One that starts with a minus sign may be missing on this machine. */
    void open(Log log) {
        for (String address : config.bind.get()) {
            boolean optional = address.startsWith("-");
            String name = optional ? address.substring(1) : address;
            String host = name.equals("*") ? "0.0.0.0" : name.equals("::*") ? "::" : name;
            if (channels.stream().anyMatch(Listeners::coversEverything)) {
                break;
            }
            ChannelFuture bound = bind(new InetSocketAddress(host, port));
            Throwable failure = bound.cause();
            if (failure == null) {
                bound.channel().pipeline().addLast(new AcceptFailures(log));
            }
            if (failure != null && (!optional || isTaken(failure))) {
                throw new BadSetting("Failed listening on port " + port + " (" + name + "): " + reason(failure));
            }
            if (failure != null) {
                log.verbose("Not listening on " + name + ": " + reason(failure));
            }
        }
        if (channels.isEmpty()) {
            throw new BadSetting("Failed listening on port " + port + ": bind names no address of this machine");
        }
    }

    void close() {
        channels.forEach(channel -> channel.close().addListener(ChannelFutureListener.FIRE_EXCEPTION_ON_FAILURE));
    }

    boolean areClosed() {
        return channels.stream().allMatch(channel -> channel.closeFuture().isDone());
    }

    private ChannelFuture bind(InetSocketAddress address) {
        long startNs = System.nanoTime();
        while (true) {
            ChannelFuture bound = bootstrap.bind(address);
            while (!bound.isDone()) {
                loop.runNow();
            }
            if (bound.isSuccess()) {
                channels.add(bound.channel());
                port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
            }
            if (bound.isSuccess() || !isTaken(bound.cause()) || System.nanoTime() - startNs > PATIENCE_NS) {
                return bound;
            }
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
        }
    }

    /** Java's wildcard socket serves both IPv4 and IPv6, so a second address would collide with it. */
    private static boolean coversEverything(Channel channel) {
        return ((InetSocketAddress) channel.localAddress()).getAddress().isAnyLocalAddress();
    }

    /** One line a second at most, where Netty would print a stack trace for each failure. */
    private static final class AcceptFailures extends ChannelInboundHandlerAdapter {
        private final Log log;
        private long quietUntilNs = System.nanoTime();

        AcceptFailures(Log log) {
            this.log = log;
        }

        @Override
        public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
            if (System.nanoTime() - quietUntilNs >= 0) {
                quietUntilNs = System.nanoTime() + TimeUnit.SECONDS.toNanos(1);
                log.warning("Failed accepting a client: " + reason(cause));
            }
        }
    }

    private static boolean isTaken(Throwable failure) {
        return reason(failure).contains("in use");
    }

    private static String reason(Throwable failure) {
        String message = failure.getMessage();
        return message == null
                ? "no such address"
                : message.substring(message.lastIndexOf(':') + 1).strip();
    }
}
