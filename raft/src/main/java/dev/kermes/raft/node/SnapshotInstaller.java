package dev.kermes.raft.node;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.store.Checkpoint;
import java.io.IOException;
import java.nio.file.Files;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotReplyProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotRequestProto;
import org.apache.ratis.proto.RaftProtos.InstallSnapshotResult;
import org.apache.ratis.server.DivisionInfo;
import org.apache.ratis.server.RaftServer;
import org.apache.ratis.server.raftlog.RaftLog;
import org.jspecify.annotations.Nullable;

/**
 * Brings a far-behind follower the leader's snapshot. Ratis's own transfer drops the log without having synced the file,
 * so the file is fetched and published here, and Ratis is then given a snapshot with no files.
 */
final class SnapshotInstaller {
    private final NodeContext context;
    private final RaftServer.Division division;
    private final CommitListener listener;
    private @Nullable CompletableFuture<SnapshotCopy> download;
    private String loggedFailure = "";

    SnapshotInstaller(NodeContext context, RaftServer.Division division, CommitListener listener) {
        this.listener = listener;
        this.context = context;
        this.division = division;
    }

    /** The leader repeats its offer until the snapshot is in place. No other request may be running. */
    void onOffer(AppendEntriesRequestProto offer) throws IOException {
        if (download == null) {
            // A member whose log is old may not have heard of this leader, who always lists itself first.
            Address leader = Address.parse(offer.getCommitInfos(0).getServer().getAddress());
            download = Node.inBackground(context.threads(), () -> SnapshotCopy.fetch(context, leader));
        } else if (download.isDone()) {
            try {
                if (install(download.join(), offer)) {
                    download = null;
                }
            } catch (CompletionException e) {
                download = null;
                String reason = Node.reasonOf(e);
                if (!reason.equals(loggedFailure)) {
                    loggedFailure = reason;
                    context.log().warning("Cannot copy the leader's snapshot: " + reason);
                }
            }
        }
    }

    /** Returns false if it must be tried again. */
    private boolean install(SnapshotCopy copy, AppendEntriesRequestProto offer) throws IOException {
        Checkpoint checkpoint = copy.checkpoint();
        RaftLog log = division.getRaftLog();
        DivisionInfo info = division.getInfo();
        synchronized (division) {
            if (!checkpoint.group().equals(division.getMemberId().getGroupId().getUuid())
                    || checkpoint.index() <= log.getLastCommittedIndex()
                    || log.contains(checkpoint.termIndex())) {
                Files.deleteIfExists(copy.file());
                return true;
            }
            // Ratis's threads must be done with the entries that are about to go.
            boolean idle = info.getLastAppliedIndex() >= log.getLastCommittedIndex()
                    && log.getFlushIndex() >= log.getNextIndex() - 1;
            if (!idle || !info.isFollower() || info.getCurrentTerm() != offer.getLeaderTerm()) {
                return false;
            }
            try {
                replaceLog(copy, offer);
            } catch (IOException | RuntimeException e) {
                listener.fail(e); // Only a restart brings Ratis in line with the files again.
                throw e;
            }
        }
        context.log().notice("Installed the leader's snapshot, at index " + checkpoint.index());
        return true;
    }

    private void replaceLog(SnapshotCopy copy, AppendEntriesRequestProto offer) throws IOException {
        Checkpoint checkpoint = copy.checkpoint();
        if (division.getRaftLog().getNextIndex() > checkpoint.index()) {
            // These contradict a committed entry. Ratis would keep them, and those before them, as part of the log.
            division.getRaftLog().truncate(checkpoint.index()).join();
        }
        context.folder().publish(copy.file(), checkpoint);
        InstallSnapshotReplyProto reply = division.getRaftServer().installSnapshot(request(checkpoint, offer));
        if (reply.getResult() != InstallSnapshotResult.SUCCESS) {
            throw new IOException("Ratis has refused a snapshot: " + reply.getResult());
        }
    }

    private static InstallSnapshotRequestProto request(Checkpoint checkpoint, AppendEntriesRequestProto offer) {
        return InstallSnapshotRequestProto.newBuilder()
                .setServerRequest(offer.getServerRequest())
                .setLeaderTerm(offer.getLeaderTerm())
                .setLastRaftConfigurationLogEntryProto(checkpoint.configuration())
                .setSnapshotChunk(InstallSnapshotRequestProto.SnapshotChunkProto.newBuilder()
                        .setRequestId(UUID.randomUUID().toString())
                        .setTermIndex(checkpoint.termIndex().toProto())
                        .setDone(true))
                .build();
    }
}
