package dev.kermes.raft;

import dev.kermes.raft.node.Node;
import dev.kermes.raft.node.NodeContext;
import dev.kermes.server.dispatch.ClientPause;
import dev.kermes.server.session.Session;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** RAFT TRANSFER: commands wait, all that has run is committed and answered, and only then does the other take over. */
final class Handover {
    final CompletableFuture<Boolean> result = new CompletableFuture<>();
    final Session asker;

    private final NodeContext context;
    private final Node node;
    private final ClientPause pause;
    private final RaftPeer next;
    private @Nullable CompletableFuture<Boolean> transfer;

    Handover(NodeContext context, Node node, ClientPause pause, RaftPeer next, Session asker) {
        this.context = context;
        this.node = node;
        this.pause = pause;
        this.next = next;
        this.asker = asker;
        pause.holdWrites(this, true);
    }

    /** Returns whether it has ended, either way. */
    boolean advance(boolean drained, boolean deposed) {
        if (transfer == null && deposed) {
            transfer = CompletableFuture.failedFuture(new IOException("this member no longer leads"));
        } else if (transfer == null && drained) {
            transfer = Node.inBackground(context.threads(), () -> {
                node.transferLeadership(next);
                return true;
            });
            var unused = transfer.whenComplete((done, failure) -> context.wake().run());
        }
        if (transfer == null || !transfer.isDone()) {
            return false;
        }
        pause.holdWrites(this, false);
        try {
            result.complete(transfer.join());
        } catch (CompletionException e) {
            result.completeExceptionally(e);
        }
        return true;
    }
}
