package dev.kermes.raft.link;

import dev.kermes.server.log.Log;
import dev.kermes.server.net.BlockingTls;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Proxy;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Makes a member's links, and closes those that hang. Any thread may use it. */
public final class Links implements Closeable {
    /** Answers the requests on a link that another member has dialled, until it fails. */
    public interface Service {
        void serve(Link link) throws IOException;
    }

    /** So many connections may be waiting to prove the secret, each on a thread. */
    private static final int MOST_STRANGERS = 64;

    private static final long WATCH_MS = 200;

    private final Handshake handshake;
    private final @Nullable BlockingTls tls;
    private final ScheduledExecutorService timer;
    private final Executor threads;
    private final Log log;
    private final long timeoutNs;
    private final Set<Link> open = ConcurrentHashMap.newKeySet();
    private final List<ServerSocket> listeners = new CopyOnWriteArrayList<>();
    private final Semaphore strangers = new Semaphore(MOST_STRANGERS);
    private volatile boolean closed;

    /** {@code threads} must have one for each task. A link is closed when one read or write takes {@code timeoutMs}. */
    public Links(Address self, String secret, @Nullable BlockingTls tls, long timeoutMs, Executor threads, Log log) {
        handshake = new Handshake(self, secret);
        this.tls = tls;
        this.threads = threads;
        this.log = log;
        timeoutNs = TimeUnit.MILLISECONDS.toNanos(timeoutMs);
        timer = Executors.newSingleThreadScheduledExecutor(task -> new Thread(task, "kermes-raft-timer"));
        var unused = timer.scheduleWithFixedDelay(this::closeStalled, WATCH_MS, WATCH_MS, TimeUnit.MILLISECONDS);
    }

    public Link dial(Address member) throws IOException {
        Socket socket = new Socket(Proxy.NO_PROXY);
        InetSocketAddress place = new InetSocketAddress(member.host(), member.port() + Address.MEMBERS_ABOVE_PORT);
        Link link = register(socket);
        try {
            socket.connect(place);
            link.begin(tls == null ? socket : tls.secureDialled(socket, member.host()));
            handshake.asDialler(link, member);
            return link;
        } catch (IOException e) {
            link.close();
            throw place.isUnresolved() ? new IOException("its name is unknown", e) : link.explain(e);
        }
    }

    public void listen(InetSocketAddress place, Service service) throws IOException {
        ServerSocket listener = new ServerSocket();
        listeners.add(listener);
        listener.setReuseAddress(true);
        listener.bind(place);
        threads.execute(() -> accept(listener, service));
    }

    @Override
    public void close() throws IOException {
        closed = true;
        timer.shutdown();
        open.forEach(Link::close);
        for (ServerSocket listener : listeners) {
            listener.close();
        }
    }

    private void accept(ServerSocket listener, Service service) {
        while (!listener.isClosed()) {
            try {
                Socket socket = listener.accept();
                if (strangers.tryAcquire()) {
                    threads.execute(() -> serve(socket, service));
                } else {
                    socket.close();
                }
            } catch (IOException e) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(WATCH_MS)); // Descriptors may have run out.
            }
        }
    }

    private void serve(Socket socket, Service service) {
        try (Link link = register(socket)) {
            try {
                link.begin(tls == null ? socket : tls.secureAccepted(socket));
                handshake.asListener(link);
            } finally {
                strangers.release();
            }
            service.serve(link);
        } catch (IOException e) {
            log.verbose("The link from " + socket.getRemoteSocketAddress() + " has ended: " + e.getMessage());
        } catch (RuntimeException e) {
            log.bug("The link from " + socket.getRemoteSocketAddress() + " has failed", e);
        }
    }

    private Link register(Socket socket) {
        Link link = new Link(socket, open::remove);
        open.add(link);
        if (closed) {
            link.close();
        }
        return link;
    }

    private void closeStalled() {
        long limitNs = System.nanoTime() - timeoutNs;
        open.forEach(link -> link.closeIfBusySince(limitNs));
    }
}
