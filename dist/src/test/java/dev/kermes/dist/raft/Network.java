package dev.kermes.dist.raft;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Proxies on loopback, through which servers reach each other. A server is known by its port for clients. Bytes that
 * may not pass are kept, and arrive late once the network heals, as TCP would have it.
 */
final class Network implements AutoCloseable {
    /** The bytes of a connection in one direction. {@code dialler} is 0 if it does not say who it is. */
    record Flow(int dialler, int listener, boolean isReply) {
        int from() {
            return isReply ? listener : dialler;
        }

        int to() {
            return isReply ? dialler : listener;
        }
    }

    /** How a member of a Raft group begins a connection. */
    private static final Pattern OPENING = Pattern.compile("kermes-raft-1 [^ ]*:(\\d+) ");

    private final Set<Closeable> sockets = ConcurrentHashMap.newKeySet();
    private Predicate<Flow> blocked = flow -> false;

    void forward(int proxyPort, int realPort, int server) {
        try {
            ServerSocket proxy = new ServerSocket(proxyPort, 50, InetAddress.getLoopbackAddress());
            sockets.add(proxy);
            inBackground(() -> {
                while (true) {
                    Socket dialled = proxy.accept();
                    inBackground(() -> relay(dialled, realPort, server));
                }
            });
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** No byte of these flows passes once this has returned. */
    synchronized void block(Predicate<Flow> flows) {
        blocked = flows;
        notifyAll();
    }

    void isolate(int server) {
        block(flow -> flow.dialler() == server || flow.listener() == server);
    }

    void heal() {
        block(flow -> false);
    }

    @Override
    public void close() throws IOException {
        heal();
        for (Closeable socket : sockets) {
            socket.close();
        }
    }

    private void relay(Socket dialled, int realPort, int server) throws IOException, InterruptedException {
        sockets.add(dialled);
        try (dialled;
                Socket real = new Socket(InetAddress.getLoopbackAddress(), realPort)) {
            dialled.setTcpNoDelay(true);
            real.setTcpNoDelay(true);
            InputStream requests = new BufferedInputStream(dialled.getInputStream());
            requests.mark(256);
            byte[] start = new byte[256];
            int count = Math.max(0, requests.read(start));
            requests.reset();
            Matcher opening = OPENING.matcher(new String(start, 0, count, ISO_8859_1));
            int dialler = opening.find() ? Integer.parseInt(opening.group(1)) : 0;
            inBackground(() -> pump(real.getInputStream(), dialled, new Flow(dialler, server, true)));
            pump(requests, real, new Flow(dialler, server, false));
        } finally {
            sockets.remove(dialled);
        }
    }

    private void pump(InputStream in, Socket to, Flow flow) throws IOException, InterruptedException {
        try (to) {
            byte[] bytes = new byte[16 << 10];
            for (int count = in.read(bytes); count >= 0; count = in.read(bytes)) {
                awaitPassage(flow);
                to.getOutputStream().write(bytes, 0, count);
            }
            awaitPassage(flow);
        }
    }

    private synchronized void awaitPassage(Flow flow) throws InterruptedException {
        while (blocked.test(flow)) {
            wait();
        }
    }

    private interface Task {
        void run() throws IOException, InterruptedException;
    }

    private static void inBackground(Task task) {
        Thread thread = new Thread(() -> {
            try {
                task.run();
            } catch (IOException | InterruptedException ended) {
                // One end has gone, which the other sees.
            }
        });
        thread.setDaemon(true);
        thread.start();
    }
}
