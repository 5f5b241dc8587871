package dev.kermes.server.cluster.bus;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.files.SystemErrors;
import dev.kermes.server.log.Log.Level;
import java.io.IOException;

/**
 * Keeps nodes.conf up to date. What this node decides is saved at once, or undone. What it learns from others is true
 * either way, so it stays, and is saved by the next tick, or before {@link RoleChanges} acts on it.
 */
final class NodesFileSaver {
    private static final long RETRY_MS = 1000;

    private final Bus bus;
    private boolean isBehind;

    /** 0 while saving works. */
    private long failedMs;

    NodesFileSaver(Bus bus) {
        this.bus = bus;
    }

    /** Something has been learned. */
    void changed() {
        isBehind = true;
        bus.onChange();
    }

    /** Returns whether the file is up to date. */
    boolean flush() {
        return !isBehind || tryCommit(() -> {});
    }

    /** Carries out a decision that touches only the view. If it cannot be saved, it is undone and refused. */
    void commit(Runnable decision) {
        Runnable undo = bus.view.checkpoint();
        decision.run();
        try {
            write();
            bus.onChange();
        } catch (IOException e) {
            undo.run();
            onFailure(e);
            throw new ClusterException("error saving the cluster node config: " + DataFiles.describe(e));
        }
    }

    /** The same for the node's own accord, which does not keep knocking at a disk that has just failed. */
    boolean tryCommit(Runnable decision) {
        if (bus.since(failedMs) < RETRY_MS) {
            return false;
        }
        try {
            commit(decision);
            return true;
        } catch (ClusterException e) {
            return false;
        }
    }

    /** For the start. A node that its file has given peers or slots is safe as it is, and can wait for room. */
    void save() throws IOException {
        try {
            write();
        } catch (IOException e) {
            boolean isKnown = bus.view.nodes.size() > 1 || bus.view.size() > 0;
            if (!isKnown || !SystemErrors.isDiskFull(e)) {
                throw e;
            }
            onFailure(e);
        }
    }

    private void onFailure(IOException e) {
        // The new file may be in place though it could not be synced.
        isBehind = true;
        if (failedMs == 0) {
            bus.log(
                    Level.WARNING,
                    "Could not save the cluster configuration, so this node will not vote, stand"
                            + " or change its role until it can: " + DataFiles.describe(e));
        }
        failedMs = bus.nowMs;
    }

    private void write() throws IOException {
        bus.environment.save(NodesFile.text(bus.view, bus.settings.usesTls()));
        isBehind = false;
        if (failedMs != 0) {
            failedMs = 0;
            bus.log(Level.NOTICE, "The cluster configuration can be saved again");
        }
    }
}
