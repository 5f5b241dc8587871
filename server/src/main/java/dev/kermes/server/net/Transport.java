package dev.kermes.server.net;

import dev.kermes.server.config.BadSetting;
import io.netty.channel.Channel;
import io.netty.channel.ChannelConfig;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultChannelId;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.ServerChannel;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollChannelOption;
import io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueServerDomainSocketChannel;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioChannelOption;
import io.netty.channel.socket.nio.NioServerDomainSocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.channel.unix.DomainSocketAddress;
import io.netty.channel.uring.IoUring;
import io.netty.channel.uring.IoUringChannelOption;
import io.netty.channel.uring.IoUringIoHandler;
import io.netty.channel.uring.IoUringIoHandlerConfig;
import io.netty.channel.uring.IoUringServerDomainSocketChannel;
import io.netty.channel.uring.IoUringServerSocketChannel;
import io.netty.channel.uring.IoUringSocketChannel;
import java.net.SocketAddress;
import java.net.SocketOption;
import java.net.UnixDomainSocketAddress;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.ThreadLocalRandom;
import jdk.net.ExtendedSocketOptions;

/** The ways to wait for sockets, fastest first. */
enum Transport {
    IO_URING,
    EPOLL,
    KQUEUE,
    NIO;

    private static final int PROBES = 3;

    static {
        giveMachineId();
    }

    /** Those that the {@code transport} directive allows. */
    static List<Transport> allowedBy(String directive) {
        return Arrays.stream(values())
                .filter(transport -> directive.equals("auto") || directive.equals(transport.label()))
                .toList();
    }

    static BadSetting unavailable(String directive) {
        return new BadSetting("The transport " + directive + " is not available on this system");
    }

    String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    boolean isAvailable() {
        return switch (this) {
            case IO_URING -> isRingFit();
            case EPOLL -> Epoll.isAvailable();
            case KQUEUE -> KQueue.isAvailable();
            case NIO -> true;
        };
    }

    /**
     * With polls that repeat, Netty's channels never notice a reset that comes together with the last bytes. It reads the
     * property once, so in a JVM that has used io_uring before, this may be too late.
     */
    private static boolean isRingFit() {
        System.getProperties().putIfAbsent("io.netty.iouring.pollAddMultishotEnabled", "false");
        return IoUring.isAvailable() && IoUring.isRecvMultishotEnabled() && !IoUring.isPollAddMultishotEnabled();
    }

    IoHandlerFactory handlers() {
        return switch (this) {
            case IO_URING ->
                // A receive and a send for each of the default maxclients.
                IoUringIoHandler.newFactory(
                        new IoUringIoHandlerConfig().setRingSize(256).setCqSize(32_768));
            case EPOLL -> SteadyEpoll.newFactory();
            case KQUEUE -> KQueueIoHandler.newFactory();
            case NIO -> NioIoHandler.newFactory();
        };
    }

    ChannelFactory<ServerChannel> listeners() {
        return switch (this) {
            case IO_URING -> IoUringServerSocketChannel::new;
            case EPOLL -> EpollServerSocketChannel::new;
            case KQUEUE -> KQueueServerSocketChannel::new;
            case NIO -> NioServerSocketChannel::new;
        };
    }

    ChannelFactory<Channel> sockets() {
        return switch (this) {
            case IO_URING -> IoUringSocketChannel::new;
            case EPOLL -> EpollSocketChannel::new;
            case KQUEUE -> KQueueSocketChannel::new;
            case NIO -> NioSocketChannel::new;
        };
    }

    ChannelFactory<ServerChannel> unixListeners() {
        return switch (this) {
            case IO_URING -> IoUringServerDomainSocketChannel::new;
            case EPOLL -> EpollServerDomainSocketChannel::new;
            case KQUEUE -> KQueueServerDomainSocketChannel::new;
            case NIO -> NioServerDomainSocketChannel::new;
        };
    }

    SocketAddress address(Path socket) {
        return this == NIO ? UnixDomainSocketAddress.of(socket) : new DomainSocketAddress(socket.toString());
    }

    /**
     * Has the kernel probe a connection that is silent for so long, and give it up when it has been for twice as long.
     * Netty's kqueue can only turn the probes on, at the system's times.
     */
    void keepAlive(Channel channel, long seconds) {
        if (seconds == 0) {
            return;
        }
        int idle = (int) Math.min(seconds, Short.MAX_VALUE);
        ChannelConfig socket = channel.config();
        socket.setOption(ChannelOption.SO_KEEPALIVE, true);
        socket.setOption(
                option(
                        IoUringChannelOption.TCP_KEEPIDLE,
                        EpollChannelOption.TCP_KEEPIDLE,
                        ExtendedSocketOptions.TCP_KEEPIDLE),
                idle);
        socket.setOption(
                option(
                        IoUringChannelOption.TCP_KEEPINTVL,
                        EpollChannelOption.TCP_KEEPINTVL,
                        ExtendedSocketOptions.TCP_KEEPINTERVAL),
                Math.max(idle / PROBES, 1));
        socket.setOption(
                option(
                        IoUringChannelOption.TCP_KEEPCNT,
                        EpollChannelOption.TCP_KEEPCNT,
                        ExtendedSocketOptions.TCP_KEEPCOUNT),
                PROBES);
    }

    private ChannelOption<Integer> option(
            ChannelOption<Integer> ring, ChannelOption<Integer> epoll, SocketOption<Integer> java) {
        return switch (this) {
            case IO_URING -> ring;
            case EPOLL -> epoll;
            case KQUEUE, NIO -> NioChannelOption.of(java);
        };
    }

    /**
     * Netty puts a hardware address into the ids of channels, which Kermes never uses, and warns if the machine has
     * none. It reads the property once, so that need not stay.
     */
    private static void giveMachineId() {
        String property = "io.netty.machineId";
        byte[] id = new byte[8];
        ThreadLocalRandom.current().nextBytes(id);
        if (System.getProperties()
                        .putIfAbsent(property, HexFormat.ofDelimiter(":").formatHex(id))
                == null) {
            var unused = DefaultChannelId.newInstance();
            System.clearProperty(property);
        }
    }
}
