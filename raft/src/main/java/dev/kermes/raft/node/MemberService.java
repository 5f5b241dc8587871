package dev.kermes.raft.node;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Frame;
import dev.kermes.raft.link.Frame.Kind;
import dev.kermes.raft.link.Link;
import dev.kermes.raft.link.Links;
import dev.kermes.raft.store.Checkpoint;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Answers other members. Until it has a {@link Node}, it only says who it is and gives its snapshot. */
public final class MemberService implements Links.Service {
    private final NodeContext context;
    private final List<Address> members;
    private final @Nullable String seed;
    private volatile @Nullable Follower follower;

    public MemberService(NodeContext context, List<Address> members, @Nullable String seed) {
        this.context = context;
        this.members = members;
        this.seed = seed;
    }

    public Greeting greeting() {
        Checkpoint snapshot = context.folder().snapshot();
        return new Greeting(
                context.folder().id, context.self(), snapshot == null ? null : snapshot.group(), seed, members);
    }

    public void attach(Node node) {
        follower = node.follower;
    }

    @Override
    public void serve(Link link) throws IOException {
        try {
            while (true) {
                Frame request = link.receive();
                try {
                    answer(request, link);
                } catch (IOException | IllegalStateException e) {
                    link.send(Kind.REFUSAL, String.valueOf(e.getMessage()));
                }
            }
        } finally {
            if (follower != null) {
                follower.onEnd(link);
            }
        }
    }

    private void answer(Frame request, Link link) throws IOException {
        if (request.kind() == Kind.GREETING) {
            link.send(Kind.REPLY, greeting().encode());
        } else if (request.kind() == Kind.SNAPSHOT) {
            SnapshotCopy.send(context.folder(), link);
        } else if (follower == null) {
            throw new IOException("it is still starting");
        } else {
            link.send(Kind.REPLY, follower.answer(request, link));
        }
    }
}
