package dev.kermes.server.net;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.ServerStats;
import dev.kermes.server.config.Config;
import dev.kermes.server.dispatch.Dispatcher;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Prefetcher;
import dev.kermes.server.keyspace.Upkeep;
import dev.kermes.server.log.Log;
import dev.kermes.server.memory.OffHeapBuffers;
import dev.kermes.server.session.Sessions;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** All clients, and the part of a turn that is theirs: run the commands, flush the log, and only then send replies. */
public final class Connections implements Upkeep {
    /** Hands a turn's writes to the log. Returns false if that failed. */
    public interface Flusher {
        boolean flush();
    }

    private static final String PROTECTED_MODE =
            "DENIED Kermes is running in protected mode, because it has no password."
                    + " Only connections from the loopback interface are accepted. Set requirepass, or if the network is"
                    + " trusted, protected-mode no.";

    /** The clients that have requests share about this much time in a turn. */
    private static final long TURN_NS = 1_000_000;

    /** Less would cut pipelines of quick commands, and so cost more in system calls than it saves in waiting. */
    private static final long LEAST_SLICE_NS = 100_000;

    final Keyspace keys;
    final Sessions sessions;
    final ServerStats stats;
    final ClientLimits limits;
    final OffHeapBuffers offHeap;

    private final Config config;
    private final Dispatcher dispatcher;
    private final Flusher storage;
    private final InstantSource clock;
    private final Log log;
    private final TlsRenewal tlsRenewal;
    private final ClientBatch batch;
    private final ClientBatch innerBatch;
    private final ParsedInput parsed;
    private final ParsedInput innerParsed;
    private final Slice piece = new Slice();
    private final Set<Connection> all = new LinkedHashSet<>();

    /** Those that something has happened to, and the list that takes their place while they are handled. */
    private List<Connection> awake = new ArrayList<>();

    private List<Connection> handling = new ArrayList<>();

    /** Those that wait for the log, for memory or for the end of a pause, and are looked at on every turn. */
    private final List<Connection> waiting = new ArrayList<>();

    /** Those that were dropped, and whose memory no limit counts any more. */
    private final List<Connection> dropped = new ArrayList<>();

    /** The one whose commands are running. */
    private @Nullable Connection serving;

    /** A turn may take as long as the last flush did, or a log that syncs on each would leave little time for commands. */
    private long flushNs;

    private @Nullable Consumer<Connection> onAccept;
    private int ticks;
    private @Nullable HeldReplies heldReplies;

    public Connections(
            Config config,
            Keyspace keys,
            Sessions sessions,
            ServerStats stats,
            Dispatcher dispatcher,
            Flusher storage,
            OffHeapBuffers offHeap,
            long heapShare,
            InstantSource clock,
            Log log) {
        this.config = config;
        this.keys = keys;
        this.dispatcher = dispatcher;
        this.storage = storage;
        this.clock = clock;
        this.log = log;
        this.sessions = sessions;
        this.stats = stats;
        this.offHeap = offHeap;
        limits = new ClientLimits(config, stats, log, all, offHeap, heapShare);
        tlsRenewal = new TlsRenewal(config, clock.millis(), log);
        batch = new ClientBatch(new Prefetcher(keys));
        innerBatch = new ClientBatch(new Prefetcher(keys));
        parsed = new ParsedInput(dispatcher, batch, stats);
        innerParsed = new ParsedInput(dispatcher, innerBatch, stats);
    }

    @Override
    public void tick() {
        batch.clear();
        innerBatch.clear();
        releaseDropped();
        tlsRenewal.tick(clock.millis());
        if (++ticks % 2 == 0) {
            limits.checkAll(clock.millis());
        }
    }

    /** What all clients' buffers take together. */
    public long bufferedBytes() {
        return limits.totalBytes();
    }

    int count() {
        return all.size();
    }

    long maxBulkBytes() {
        return config.protoMaxBulkLen.get();
    }

    /** How long the loop may sleep, as far as clients are concerned. */
    long msUntilWork() {
        return !awake.isEmpty() ? 0 : Math.min(waiting.isEmpty() ? Long.MAX_VALUE : 1, dispatcher.msUntilNextTimeout());
    }

    /** A slow script has turns made from inside its own. Those leave its client, and that client's batch, alone. */
    void turn(IoThreads threads) {
        Connection outer = serving;
        for (int i = 0; i < waiting.size(); i++) {
            waiting.get(i).wake();
        }
        waiting.clear();
        if (outer != null && heldReplies != null) {
            heldReplies.hold(awake, outer);
        }
        long nowMs = clock.millis();
        boolean threaded = !threads.isEmpty();
        int reads = threaded ? takeInput(threads, outer != null) : 0;
        long sliceNs = Math.max(Math.max(TURN_NS, flushNs) / Math.max(awake.size() + reads, 1), LEAST_SLICE_NS);
        long spentBeforeNs = dispatcher.spentNs();
        if (reads > 0) {
            parsed.run(this, sliceNs);
        } else if (outer == null && awake.size() > 1) {
            batch.fetchAcross(awake);
        }
        // Serving one client can wake others, such as its subscribers, and so lengthen the list.
        for (int i = 0; i < awake.size(); i++) {
            if (outer == null && !dropped.isEmpty()) {
                releaseDropped();
            }
            Connection connection = awake.get(i);
            if (connection != outer && !connection.isIdle()) {
                serving = connection;
                connection.serve(outer == null ? batch : innerBatch, dispatcher, nowMs, sliceNs);
                serving = outer;
                connection.wake(); // An inner turn takes it off the list.
            }
        }
        if (outer == null) {
            dispatcher.endTurn();
        }
        boolean logged = dispatcher.spentNs() - spentBeforeNs < sliceNs ? storage.flush() : flushTimed();
        if (heldReplies != null) {
            heldReplies.endTurn(awake, outer);
        }
        List<Connection> served = awake;
        awake = handling;
        handling = served;
        for (int i = 0; i < served.size(); i++) {
            Connection connection = served.get(i);
            connection.awake = false;
            if (connection != outer) {
                answer(connection, logged, nowMs);
            }
        }
        served.clear();
        if (threaded) {
            threads.endTurn((outer == null ? parsed : innerParsed).batches);
        }
    }

    /** For requests that an I/O thread has parsed, which only an outer turn runs. */
    void beginServing(Connection connection) {
        serving = connection;
    }

    void endServing() {
        serving = null;
        if (!dropped.isEmpty()) {
            releaseDropped();
        }
    }

    void accept(ClientSocket socket, ClientAddress peer) {
        Connection connection = new Connection(socket, peer, this);
        connection.lastSentMs = clock.millis();
        all.add(connection);
        socket.start(connection);
        if (onAccept != null) {
            onAccept.accept(connection);
        }
        stats.connectionsReceived++;
        if (all.size() > limits.maxClients()) {
            refuse(connection, "ERR max number of clients reached");
        } else if (config.protectedMode.get() && connection.session.isAuthenticated() && !connection.isLoopback()) {
            refuse(connection, PROTECTED_MODE);
        }
    }

    void forEachNowAndLater(Consumer<Connection> action) {
        onAccept = action;
        all.forEach(action);
    }

    /** See {@link EventLoop#holdRepliesAt}. */
    Runnable holdRepliesAt(ReplyGate gate) {
        HeldReplies held = new HeldReplies(gate);
        heldReplies = held;
        return () -> held.dropUnreleased(awake);
    }

    void closeAll() {
        all.forEach(Connection::drop);
    }

    boolean areClosed() {
        return all.stream().allMatch(Connection::isClosed);
    }

    void onWake(Connection connection) {
        awake.add(connection);
    }

    void onDrop(Connection connection) {
        dropped.add(connection);
    }

    void onFailure(Connection connection, Throwable cause) {
        if (cause instanceof DecoderException) {
            log.verbose("TLS with " + connection.address() + " failed: " + tlsReason(cause));
            return;
        }
        if (cause instanceof IOException || cause instanceof UncheckedIOException) {
            log.verbose("Connection to " + connection.address() + " failed: " + SocketErrors.describe(cause));
            return;
        }
        if (cause instanceof OutOfMemoryError) {
            log.warning("Closing client " + connection.address() + ": its request does not fit in memory");
        } else {
            log.bug("Closing client " + connection.address(), cause);
        }
        connection.drop();
    }

    /** Returns how many reads wait to run in place. In an inner turn none do, nor does the rest of the outer turn's. */
    private int takeInput(IoThreads threads, boolean isInner) {
        if (!isInner) {
            return parsed.take(threads);
        }
        parsed.queueRest();
        innerParsed.take(threads);
        innerParsed.queueRest();
        return 0;
    }

    private boolean flushTimed() {
        long startNs = System.nanoTime();
        boolean logged = storage.flush();
        flushNs = System.nanoTime() - startNs;
        return logged;
    }

    /** Frees their memory before the next client can claim it. */
    private void releaseDropped() {
        for (Connection connection : dropped) {
            sessions.close(connection.session);
            connection.releaseInput();
        }
        dropped.clear();
    }

    /** Netty would quote the client's bytes, which may be a password that was sent in the clear. */
    private static @Nullable String tlsReason(Throwable failure) {
        return failure.getCause() instanceof NotSslRecordException ? "it does not speak TLS" : failure.getMessage();
    }

    private void refuse(Connection connection, String error) {
        stats.connectionsRejected++;
        connection.session.output().error(error);
        connection.session.closeAfterReply();
        connection.wake();
    }

    private void answer(Connection connection, boolean logged, long nowMs) {
        connection.session.markActive(nowMs);
        boolean held = !logged && connection.session.hasUnloggedWrite();
        if (!held) {
            connection.session.setUnloggedWrite(false);
            connection.send(piece, nowMs);
        }
        if (!connection.settle()) {
            if (all.remove(connection)) {
                sessions.close(connection.session);
                connection.session.output().queue().discard();
                limits.forget(connection);
            }
            return;
        }
        limits.charge(connection);
        if (!connection.session.output().queue().isEmpty()) {
            limits.watchSoftLimit(connection, nowMs);
        }
        if (held || connection.isPostponed()) {
            waiting.add(connection);
        } else if (connection.isRunnable()) {
            connection.wake();
        }
    }
}
