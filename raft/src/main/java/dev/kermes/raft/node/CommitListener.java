package dev.kermes.raft.node;

import dev.kermes.raft.store.MemberFolder;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.Message;
import org.apache.ratis.protocol.RaftGroupMemberId;
import org.apache.ratis.protocol.RaftPeerId;
import org.apache.ratis.statemachine.SnapshotInfo;
import org.apache.ratis.statemachine.TransactionContext;
import org.apache.ratis.statemachine.impl.BaseStateMachine;
import org.apache.ratis.statemachine.impl.FileListSnapshotInfo;
import org.apache.ratis.util.LifeCycle;
import org.jspecify.annotations.Nullable;

/**
 * What Ratis takes for the state machine. It only notes how far the log is committed: the server's thread reads the
 * entries from the log itself, so none pile up on the heap while it is busy.
 */
final class CommitListener extends BaseStateMachine {
    private final MemberFolder folder;
    private final Runnable wake;
    private volatile boolean paused;
    private volatile @Nullable String failure;

    CommitListener(NodeContext context) {
        folder = context.folder();
        wake = context.wake();
        setLastAppliedTermIndex(getLatestSnapshot().getTermIndex());
    }

    /** Why the log can no longer be written, or null. */
    @Nullable
    String failure() {
        return failure;
    }

    @Override
    public SnapshotInfo getLatestSnapshot() {
        return new FileListSnapshotInfo(
                List.of(), Objects.requireNonNull(folder.snapshot()).termIndex());
    }

    @Override
    public CompletableFuture<Message> applyTransaction(TransactionContext transaction) {
        notifyTermIndexUpdated(
                transaction.getLogEntry().getTerm(), transaction.getLogEntry().getIndex());
        return CompletableFuture.completedFuture(Message.EMPTY);
    }

    @Override
    public void notifyTermIndexUpdated(long term, long index) {
        try {
            folder.watermark().onCommitted(index);
        } catch (IOException e) {
            fail(e);
        }
        super.notifyTermIndexUpdated(term, index);
        wake.run();
    }

    @Override
    public CompletableFuture<Void> flush(long index) {
        try {
            folder.syncSegmentName();
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            return CompletableFuture.failedFuture(e);
        }
    }

    @Override
    public CompletableFuture<Void> truncate(long index) {
        try {
            folder.beforeTruncation(index);
            return CompletableFuture.completedFuture(null);
        } catch (IOException e) {
            fail(e);
            throw new UncheckedIOException(e);
        }
    }

    // Ratis pauses it to install a snapshot, and then starts it again.

    @Override
    public void pause() {
        paused = true;
    }

    @Override
    public void reinitialize() {
        setLastAppliedTermIndex(getLatestSnapshot().getTermIndex());
        paused = false;
        wake.run();
    }

    @Override
    public LifeCycle.State getLifeCycleState() {
        return paused ? LifeCycle.State.PAUSED : LifeCycle.State.RUNNING;
    }

    @Override
    public void notifyLeaderChanged(RaftGroupMemberId member, RaftPeerId leader) {
        wake.run();
    }

    @Override
    public void notifyNotLeader(Collection<TransactionContext> pending) {
        wake.run();
    }

    @Override
    public void notifyLogFailed(Throwable cause, @Nullable LogEntryProto entry) {
        fail(cause);
    }

    void fail(Throwable cause) {
        if (failure == null) {
            failure = Node.reasonOf(cause);
        }
        wake.run();
    }
}
