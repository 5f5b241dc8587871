package dev.kermes.server.net;

import dev.kermes.server.command.Handlers;
import dev.kermes.server.command.Info;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.session.Session;
import io.netty.channel.ManualIoEventLoop;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import java.util.function.LongConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The thread that owns the data. Netty is driven by hand, and commands run outside its callbacks, so that long work such as a
 * load can call {@link #poll} to answer clients meanwhile. It belongs to the thread that made it.
 */
public final class EventLoop implements Executor, AutoCloseable {
    static final long CLOSING_NS = TimeUnit.SECONDS.toNanos(1);
    static final long CLOSING_STEP_NS = TimeUnit.MICROSECONDS.toNanos(500);

    private static final long TICK_NS = TimeUnit.MILLISECONDS.toNanos(100);
    private static final long UPKEEP_NS = TimeUnit.MICROSECONDS.toNanos(500);
    private static final long CATCH_UP_NS = TimeUnit.SECONDS.toNanos(10);
    private static final long NO_WAIT = -1;

    private record CatchUpTask(Runnable task, CompletableFuture<Boolean> done) {}

    private final ManualIoEventLoop io;
    private final Transport transport;
    private final @Nullable IoUringBuffers ring;
    private final IoThreads threads;
    private final Connections connections;
    private final Listeners listeners;
    private final NettyDialer dialer;
    private final NettyDialer nodeDialer;
    private final ConcurrentLinkedQueue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final ConcurrentLinkedQueue<CatchUpTask> catchUps = new ConcurrentLinkedQueue<>();
    private @Nullable LongConsumer beforeTurn;
    private @Nullable ReplyDelay replyDelay;
    private long endNs;
    private long nextTickNs;
    private boolean hasUpkeep;
    private boolean stopped;
    private boolean ticking = true;

    private EventLoop(Transport transport, Config config, Connections connections, Log log) {
        this.transport = transport;
        this.connections = connections;
        io = new ManualIoEventLoop(Thread.currentThread(), transport.handlers());
        threads = new IoThreads(io);
        try {
            threads.start(config.ioThreads.get().intValue() - 1, transport, connections.keys);
        } catch (RuntimeException | OutOfMemoryError e) {
            threads.close();
            terminate(io);
            throw e;
        }
        ring = transport == Transport.IO_URING && threads.isEmpty() ? new IoUringBuffers(io) : null;
        listeners = new Listeners(new Binder(io, transport, ring, threads, config, log), config, connections, log);
        dialer = new NettyDialer(io, this, transport, connections.offHeap, config, config.tlsReplication);
        nodeDialer = new NettyDialer(io, this, transport, connections.offHeap, config, config.tlsCluster);
    }

    public static EventLoop create(Config config, Connections connections, Log log) {
        for (Transport transport : Transport.allowedBy(config.transport.get())) {
            try {
                if (transport.isAvailable()) {
                    return new EventLoop(transport, config, connections, log);
                }
            } catch (RuntimeException e) {
                // A kernel can have io_uring and still refuse a ring, for one under a limit on locked memory.
                log.notice("Not using " + transport.label() + ": " + e.getMessage());
            }
        }
        throw Transport.unavailable(config.transport.get());
    }

    public void listen() {
        io.runNow();
        dialer.start();
        nodeDialer.start();
        listeners.open();
    }

    public Dialer dialer() {
        return dialer;
    }

    /** For links to other nodes of a cluster, and for MIGRATE. */
    public Dialer nodeDialer() {
        return nodeDialer;
    }

    /** Opens a cluster's bus, and returns its port. The acceptor gives the listener of each connection that comes in. */
    public int listenToNodes(Function<PeerConnection, Runnable> acceptor) {
        return listeners.openBus(channel -> nodeDialer.adopt(channel, acceptor));
    }

    public int port() {
        return listeners.port();
    }

    /** Which of {@code tcp}, {@code unix} and {@code tls} it listens for. */
    public List<String> listenerKinds() {
        return List.copyOf(listeners.kinds().keySet());
    }

    /** INFO's fields on how clients get in. */
    public void describe(Info.Fields fields) {
        fields.put("tcp_port", port());
        fields.put("multiplexing_api", transport());
        listeners
                .kinds()
                .forEach((kind, place) -> fields.put(
                        "listener" + List.of("tcp", "unix", "tls").indexOf(kind), "name=" + kind + "," + place));
    }

    /** Adds INFO's fields on the I/O threads. */
    public void addTo(Info info) {
        threads.addTo(info, connections.stats, connections::count);
    }

    public String transport() {
        return transport.label();
    }

    /** Runs a task on the server's thread, between commands. Any thread may call this. */
    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        wake();
    }

    /** As {@link #execute}, but never during a script or a load, and the upkeep that it makes due is done too. */
    public CompletableFuture<Boolean> executeAndCatchUp(Runnable task) {
        CatchUpTask catchUp = new CatchUpTask(task, new CompletableFuture<>());
        catchUps.add(catchUp);
        wake();
        return catchUp.done();
    }

    public void dropConnections() {
        connections.closeAll();
        dialer.dropAll();
        nodeDialer.dropAll();
    }

    /** For tests: has replies leave late. The first call that delays them says whose. */
    public void delayReplies(long delayNs, Predicate<Session> isAffected) {
        if (replyDelay == null && delayNs > 0) {
            replyDelay = new ReplyDelay(io, isAffected);
        }
        if (replyDelay != null) {
            replyDelay.set(delayNs, connections);
        }
    }

    /** For tests: notes the connections that this server makes. Those to the cut ports are closed, and new ones fail. */
    public void controlLinks(KnownLinks known, Set<Integer> cutPorts) {
        dialer.control(known, cutPorts);
        nodeDialer.control(known, cutPorts);
    }

    /** Ends the thread's sleep, or its next one. Any thread may call this. */
    public void wake() {
        wake(io);
    }

    static void wake(ManualIoEventLoop io) {
        try {
            io.execute(() -> {});
        } catch (RejectedExecutionException closed) {
            // Then nothing sleeps any more.
        }
    }

    /** Call it before the first client comes. Returns what closes the connections whose bytes still wait there. */
    public Runnable holdRepliesAt(ReplyGate gate) {
        return connections.holdRepliesAt(gate);
    }

    /** For upkeep that must come before the commands. It gets {@link System#nanoTime}. */
    public void setBeforeTurn(LongConsumer beforeTurn) {
        this.beforeTurn = beforeTurn;
    }

    /** Serves clients and does the upkeep, until {@link #stop}. */
    public void run(List<Upkeep> upkeep, LoopStats stats) {
        Upkeep[] parts = upkeep.toArray(Upkeep[]::new);
        endNs = System.nanoTime();
        nextTickNs = endNs;
        while (!stopped) {
            runOnce(upkeep, parts, stats); // The body of an endless loop would stay interpreted for 60,000 turns.
        }
    }

    private void runOnce(List<Upkeep> upkeep, Upkeep[] parts, LoopStats stats) {
        long waitNs = Math.min(nextTickNs - endNs, TimeUnit.MILLISECONDS.toNanos(connections.msUntilWork()));
        exchange(hasUpkeep || waitNs <= 0 ? NO_WAIT : waitNs);
        long startNs = System.nanoTime();
        if (beforeTurn != null && ticking) {
            beforeTurn.accept(startNs);
        }
        turn();
        long nowNs = System.nanoTime();
        if (nowNs - nextTickNs >= 0) {
            nextTickNs = nowNs + TICK_NS;
            if (ticking) {
                upkeep.forEach(Upkeep::tick);
            }
        }
        hasUpkeep = !stopped && step(parts, nowNs);
        if (!catchUps.isEmpty()) {
            runCatchUps(upkeep, parts);
        }
        endNs = System.nanoTime();
        stats.onTurn(startNs, nowNs, endNs);
    }

    public void register(Handlers handlers) {
        handlers.add("DEBUG PAUSE-CRON", (args, keys, reply) -> {
            ticking = args.integer(2) == 0;
            reply.ok();
        });
    }

    /** Answers the clients that are waiting, with no upkeep. Returns false if the server is to stop. */
    public boolean poll() {
        exchange(NO_WAIT);
        turn();
        io.runNow(); // With io_uring, this is what sends the replies.
        return !stopped;
    }

    public void stop() {
        stopped = true;
    }

    @Override
    public void close() {
        io.runNow();
        listeners.close();
        connections.closeAll();
        threads.close();
        dialer.close();
        nodeDialer.close();
        // With io_uring a socket closes only after its reads are cancelled, and ending the loop sooner leaves it open.
        long startNs = System.nanoTime();
        while (!(connections.areClosed() && dialer.areClosed() && nodeDialer.areClosed())
                && System.nanoTime() - startNs < CLOSING_NS) {
            io.run(CLOSING_STEP_NS);
        }
        terminate(io);
        if (ring != null) {
            ring.free();
        }
    }

    static void terminate(ManualIoEventLoop io) {
        var terminated = io.shutdownGracefully(0, 1, TimeUnit.SECONDS);
        while (!terminated.isDone()) {
            io.runNow();
        }
    }

    /** Lets the sockets send and receive, waiting at most so long for something to happen. */
    private void exchange(long waitNs) {
        if (threads.isEmpty()) {
            io.run(ring != null && ring.replenish() ? NO_WAIT : waitNs);
        } else {
            threads.exchange(waitNs);
        }
    }

    private void turn() {
        for (Runnable task = tasks.poll(); task != null; task = tasks.poll()) {
            task.run();
        }
        connections.turn(threads);
    }

    private void runCatchUps(List<Upkeep> upkeep, Upkeep[] parts) {
        for (CatchUpTask catchUp = catchUps.poll(); catchUp != null; catchUp = catchUps.poll()) {
            catchUp.task().run();
            long startNs = System.nanoTime();
            // A sweep that was under way has passed keys that are due now, so a second one follows.
            for (int sweeps = 0; sweeps < 2; sweeps++) {
                upkeep.forEach(Upkeep::tick);
                for (boolean busy = true; busy && System.nanoTime() - startNs < CATCH_UP_NS; ) {
                    busy = !stopped && step(parts, System.nanoTime());
                    poll();
                }
            }
            catchUp.done().complete(true);
        }
    }

    private static boolean step(Upkeep[] parts, long startNs) {
        boolean busy;
        do {
            busy = false;
            for (Upkeep part : parts) {
                busy |= part.step();
            }
        } while (busy && System.nanoTime() - startNs < UPKEEP_NS);
        return busy;
    }
}
