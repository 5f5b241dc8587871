package dev.kermes.server.net;

import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import dev.kermes.server.memory.OffHeapBuffers;
import io.netty.bootstrap.Bootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelException;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ManualIoEventLoop;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Opens the connections to other servers. Names are looked up, and TLS handshakes worked out, on other threads. */
@SuppressWarnings("FutureReturnValueIgnored") // Those are the futures that were just given a listener, or are closing.
final class NettyDialer implements Dialer {
    private final ManualIoEventLoop io;
    private final Executor loop;
    private final Transport transport;
    private final OffHeapBuffers offHeap;
    private final Config config;
    private final Setting<Boolean> secured;
    private final Set<Channel> open = new HashSet<>();

    /** A lookup cannot be interrupted, so it must not keep the JVM alive. */
    private final ExecutorService helpers = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "kermes-dial");
        thread.setDaemon(true);
        return thread;
    });

    private @Nullable TlsContext tls;
    private @Nullable KnownLinks known;
    private Set<Integer> cutPorts = Set.of();
    private boolean started;

    /** {@code secured} is the directive that has these connections use TLS. */
    NettyDialer(
            ManualIoEventLoop io,
            Executor loop,
            Transport transport,
            OffHeapBuffers offHeap,
            Config config,
            Setting<Boolean> secured) {
        this.offHeap = offHeap;
        this.secured = secured;
        this.io = io;
        this.loop = loop;
        this.transport = transport;
        this.config = config;
        config.byName().forEach((name, setting) -> {
            if (name.startsWith("tls-")) {
                setting.follow(value -> readTls());
            }
        });
    }

    /** Throws {@code BadSetting} if the directives for TLS are of no use. */
    void start() {
        started = true;
        readTls();
    }

    @Override
    public PeerConnection dial(String name, String host, int port, List<String> origins, Runnable listener) {
        PeerSocket socket = new PeerSocket(loop, offHeap);
        socket.setListener(listener);
        Bootstrap bootstrap = bootstrap(io, transport, channel -> {
            transport.keepAlive(channel, config.tcpKeepalive.get());
            if (tls != null) {
                channel.pipeline().addLast(new SslHandler(tls.clientEngine(name, origins), helpers));
            }
        });
        String source = config.bindSourceAddr.get();
        Runnable lookup = () -> {
            try {
                List<InetAddress> addresses = List.of(InetAddress.getAllByName(host));
                InetSocketAddress local =
                        source.isEmpty() ? null : new InetSocketAddress(InetAddress.getByName(source), 0);
                loop.execute(() -> connect(socket, bootstrap, addresses, port, local));
            } catch (UnknownHostException e) {
                loop.execute(() -> socket.fail("cannot look up " + e.getMessage()));
            }
        };
        boolean numeric = source.isEmpty() && (NetUtil.isValidIpV4Address(host) || NetUtil.isValidIpV6Address(host));
        if (numeric) {
            lookup.run();
        } else {
            helpers.execute(lookup);
        }
        return socket;
    }

    @Override
    public BlockingConnection connect(String host, int port, long timeoutMs) throws IOException {
        InetAddress address = InetAddress.getByName(host);
        ManualIoEventLoop own;
        try {
            own = new ManualIoEventLoop(Thread.currentThread(), Transport.NIO.handlers());
        } catch (ChannelException e) {
            throw new IOException(e); // No descriptor is left.
        }
        // The caller's timeout stands in for Netty's, and the handshake's own work does not count against it.
        Bootstrap bootstrap = bootstrap(own, Transport.NIO, channel -> {
            if (tls != null) {
                SslHandler handler = new SslHandler(tls.clientEngine(host, List.of()));
                handler.setHandshakeTimeoutMillis(0);
                channel.pipeline().addLast(handler);
            }
        });
        PeerSocket socket = new PeerSocket(own, offHeap);
        connect(socket, bootstrap.option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0), List.of(address), port, null);
        return new BlockingConnection(own, socket, timeoutMs);
    }

    /** Takes a connection that another server has opened. The acceptor gives its listener. */
    void adopt(Channel channel, Function<PeerConnection, Runnable> acceptor) {
        channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, false);
        PeerSocket socket = new PeerSocket(loop, offHeap);
        watch(socket, channel);
        socket.onConnect(channel);
        socket.setListener(acceptor.apply(socket));
    }

    void dropAll() {
        List.copyOf(open).forEach(Channel::close);
    }

    void control(KnownLinks known, Set<Integer> ports) {
        this.known = known;
        cutPorts = ports;
        for (Channel channel : List.copyOf(open)) {
            if (channel.remoteAddress() instanceof InetSocketAddress remote && ports.contains(remote.getPort())) {
                channel.close();
            }
        }
    }

    void close() {
        dropAll();
        helpers.shutdown();
    }

    boolean areClosed() {
        return open.isEmpty();
    }

    private void readTls() {
        tls = started && secured.get() ? TlsContext.ofClient(config, secured.name()) : null;
    }

    private void watch(PeerSocket socket, Channel channel) {
        open.add(channel);
        channel.closeFuture().addListener(closed -> open.remove(channel));
        socket.setChannel(channel);
    }

    private static Bootstrap bootstrap(ManualIoEventLoop io, Transport transport, Consumer<Channel> initializer) {
        return new Bootstrap()
                .group(io)
                .channelFactory(transport.sockets())
                .disableResolver()
                .option(ChannelOption.ALLOCATOR, ByteBufAllocator.DEFAULT)
                .option(ChannelOption.TCP_NODELAY, true)
                .handler(new ChannelInitializer<>() {
                    @Override
                    protected void initChannel(Channel channel) {
                        initializer.accept(channel);
                    }
                });
    }

    /** Tries the addresses in turn: a name such as localhost often has two, of which the server listens on one. */
    private void connect(
            PeerSocket socket,
            Bootstrap bootstrap,
            List<InetAddress> addresses,
            int port,
            @Nullable InetSocketAddress local) {
        if (socket.failure() != null) {
            return;
        }
        ChannelFuture connecting = bootstrap.connect(new InetSocketAddress(addresses.get(0), port), local);
        Channel channel = connecting.channel();
        watch(socket, channel);
        connecting.addListener(outcome -> {
            if (cutPorts.contains(port)) {
                socket.fail("the link has been cut for a test");
            } else if (outcome.isSuccess()) {
                if (known != null) {
                    known.add(channel);
                }
                socket.onConnect(channel);
            } else if (addresses.size() > 1) {
                connect(socket, bootstrap, addresses.subList(1, addresses.size()), port, local);
            } else {
                socket.fail(PeerSocket.reason(outcome.cause()));
            }
        });
    }
}
