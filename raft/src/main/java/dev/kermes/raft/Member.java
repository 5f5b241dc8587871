package dev.kermes.raft;

import dev.kermes.protocol.files.FileFault;
import dev.kermes.raft.node.Node;
import dev.kermes.raft.node.NodeContext;
import dev.kermes.raft.store.Checkpoint;
import dev.kermes.raft.store.MemberFolder;
import dev.kermes.server.config.Config;
import dev.kermes.server.consensus.Consensus;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.persistence.SnapshotFiles;
import dev.kermes.server.session.Session;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** A server that is in a group: it follows the log, starts to lead when Ratis has elected it, and steps down again. */
final class Member implements Closeable {
    /** The log stands for all of the leader's clients, so it gets more of a turn than other upkeep. */
    private static final long APPLY_NS = 2_000_000;

    final Node node;
    final Compaction compaction;

    private final RaftSettings settings;
    private final NodeContext context;
    private final Consensus.Dependencies server;
    private final Keyspace keys;
    private final BatchRunner runner;
    private final Runnable dropUnreleased;
    private final LeaderWatchdog watchdog;
    private LogApplier applier;
    private @Nullable Proposer proposer;
    private @Nullable Handover handover;

    /** The highest ticket of earlier spells of leading. */
    private long usedTicket;

    /** Up to this index, clients have seen the entries' results before, and must not see them again. */
    private long replayedIndex;

    /** The data must be that of the folder's snapshot. */
    Member(
            Config config,
            RaftSettings settings,
            NodeContext context,
            Consensus.Dependencies server,
            Runnable dropUnreleased)
            throws IOException {
        this.settings = settings;
        this.context = context;
        this.server = server;
        this.dropUnreleased = dropUnreleased;
        keys = server.keys();
        runner = new BatchRunner(server);
        applier = new LogApplier(snapshot(), runner::run);
        long snapshotBytes = Files.size(context.folder().fileOf(snapshot()));
        node = new Node(context);
        compaction = new Compaction(config, settings, context, node, server.snapshotFiles());
        compaction.reset(snapshotBytes);
        replayedIndex = node.commitIndex();
        keys.context().setLoading(applier.index() < replayedIndex);
        watchdog = new LeaderWatchdog(context, node);
        context.threads().execute(watchdog);
    }

    /** Replaces the data with the folder's snapshot, and returns where that stands. */
    static Checkpoint loadSnapshot(MemberFolder folder, SnapshotFiles files) throws IOException {
        while (true) {
            Checkpoint snapshot = Objects.requireNonNull(folder.snapshot());
            try {
                files.load(folder.fileOf(snapshot));
                return snapshot;
            } catch (NoSuchFileException e) {
                if (snapshot.equals(folder.snapshot())) {
                    throw e;
                }
            } catch (FileFault e) {
                // Its advice is to repair the file, which would leave this member with other data than the rest.
                String fault = String.valueOf(e.getMessage()).replaceFirst("(?s)\\. [^.]*kermes-check-rdb.*", "");
                throw new IOException(fault.equals(e.getMessage()) ? fault : folder.adviceOnDamage(fault), e);
            }
        }
    }

    /** Null unless it serves clients as the leader. */
    @Nullable
    Proposer proposer() {
        return proposer;
    }

    LogApplier applier() {
        return applier;
    }

    long ticket() {
        return proposer != null ? proposer.ticket() : usedTicket;
    }

    long releasedTicket() {
        return proposer != null ? proposer.releasedTicket() : usedTicket;
    }

    /** Throws if another handover is running. */
    CompletableFuture<Boolean> handOver(RaftPeer next, Session asker) {
        if (handover != null) {
            throw new CommandException("ERR The leader is handing over already");
        }
        handover = new Handover(context, node, server.pause(), next, asker);
        return handover.result;
    }

    /** The leader's part at the end of each turn. It changes no data, so a slow script may be running. */
    void flush() throws IOException {
        Proposer leading = proposer;
        if (leading == null) {
            return;
        }
        for (long end = node.commitIndex(); applier.index() < end; ) {
            LogEntryProto entry = nextEntry();
            if (entry == null || entry.getTerm() != leading.term) {
                break;
            }
            applier.take(entry, true);
        }
        leading.release(applier.position().number());
        if (!keys.effects().inTransaction()) {
            leading.submit(false);
        }
    }

    /** Returns whether more can be done at once. {@code settle} answers the clients whose commands have ended. */
    boolean step(Runnable settle) throws IOException {
        boolean busy = proposer != null ? lead(proposer, settle) : follow();
        compaction.step(applier, proposer);
        return busy;
    }

    @Override
    public void close() throws IOException {
        compaction.cancel();
        node.close();
        node.syncWatermark();
    }

    private boolean lead(Proposer leading, Runnable settle) throws IOException {
        long released = leading.releasedTicket();
        flush();
        boolean deposed = leading.failure() != null || !node.isLeader() || node.term() != leading.term;
        Handover running = handover;
        if (running != null && !running.advance(leading.isIdle(), deposed)) {
            return leading.releasedTicket() != released;
        }
        if (running != null) {
            handover = null;
            settle.run();
        }
        if (deposed || !node.isLeader()) {
            stepDown(leading, running == null ? null : running.asker);
            return true;
        }
        return leading.releasedTicket() != released;
    }

    private void stepDown(Proposer leading, @Nullable Session spared) throws IOException {
        boolean inDoubt = leading.isInDoubt();
        dropUnreleased.run();
        usedTicket = leading.ticket();
        proposer = null;
        watchdog.endServing();
        keys.effects().setFeed(null);
        server.role().setReplica(true);
        // Clients look for the leader when they reconnect. Messages reach a follower's subscribers too.
        for (Session session : List.copyOf(server.sessions().all())) {
            if (!session.equals(spared) && (session.subscriptions == null || session.tracker != null)) {
                session.closeAfterReply();
                session.wake();
            }
        }
        if (!inDoubt) {
            context.log().notice("No longer the leader");
            return;
        }
        String cause = leading.failure() != null ? leading.failure() : "it no longer leads";
        context.log()
                .warning("Building the data again from the Raft log, without the uncommitted writes, since " + cause);
        reload();
    }

    private boolean follow() throws IOException {
        if (snapshot().index() > applier.index()) {
            reload();
        }
        long startNs = System.nanoTime();
        long end = node.commitIndex();
        boolean applies = applier.index() < end; // Then other upkeep may have blocked clients to serve.
        while (applier.index() < end) {
            LogEntryProto entry = nextEntry();
            if (entry == null) {
                return true;
            }
            apply(entry);
            if (applier.index() == replayedIndex) {
                keys.context().setLoading(false);
            }
            if (System.nanoTime() - startNs > APPLY_NS) {
                return true;
            }
        }
        long term = applier.term();
        if (node.isReadyLeader()
                && applier.index() == node.log().getNextIndex() - 1
                && node.term() == term
                && watchdog.beginServing()) {
            runner.close();
            proposer = new Proposer(node, settings, term, applier.position().number(), usedTicket);
            keys.effects().setFeed(proposer);
            server.role().setReplica(false);
            context.log().notice("Now the leader, in term " + term);
        }
        return applies;
    }

    private void apply(LogEntryProto entry) throws IOException {
        try {
            applier.take(entry, false);
        } catch (IOException | OutOfMemoryError e) {
            String reason = e instanceof IOException ? e.getMessage() : "it does not fit in the Java heap (-Xmx)";
            throw new IOException(
                    "This member cannot apply entry " + entry.getIndex() + " of the Raft log: " + reason
                            + ". All members need the same version, memory and number of databases",
                    e);
        }
    }

    /** Null if the leader's snapshot has just taken its place. */
    private @Nullable LogEntryProto nextEntry() throws IOException {
        long index = applier.index() + 1;
        try {
            LogEntryProto entry = node.log().get(index);
            if (entry == null) {
                throw new IOException("it is missing");
            }
            return entry;
        } catch (IOException e) {
            if (snapshot().index() >= index) {
                return null;
            }
            String failure = node.failure();
            String fault = "entry " + index + " of its log cannot be read: " + Node.reasonOf(e);
            throw new IOException(failure != null ? failure : context.folder().adviceOnDamage(fault), e);
        }
    }

    private void reload() throws IOException {
        compaction.cancel();
        replayedIndex = Math.max(replayedIndex, applier.index());
        applier = new LogApplier(loadSnapshot(context.folder(), server.snapshotFiles()), runner::run);
        compaction.reset(context.folder().fileOf(applier.position()).toFile().length());
        keys.context().setLoading(applier.index() < replayedIndex);
    }

    private Checkpoint snapshot() {
        return Objects.requireNonNull(context.folder().snapshot());
    }
}
