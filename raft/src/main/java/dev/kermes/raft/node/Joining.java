package dev.kermes.raft.node;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Link;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Collectors;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/**
 * How a server with an empty folder gets into a group. If any of its {@code raft-members} is in one, it copies that
 * one's snapshot. A new group is founded only when all of them answer that they are in none, and by only one of them,
 * so a member that has lost its disk never starts afresh while the others are down.
 */
public final class Joining implements Runnable {
    private static final long RETRY_NS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The others are seldom up at once, so this many tries pass before the log says what is missing. */
    private static final int QUIET_TRIES = 10;

    private final NodeContext context;
    private final Greeting own;
    private volatile @Nullable List<RaftPeer> founders;
    private volatile String obstacle = "";

    public Joining(NodeContext context, Greeting own) {
        this.context = context;
        this.own = own;
    }

    /** The members of a new group, once it is clear that this server is to found it. */
    public @Nullable List<RaftPeer> founders() {
        return founders;
    }

    /** What it is waiting for. */
    public String obstacle() {
        return obstacle;
    }

    @Override
    public void run() {
        String logged = "";
        for (int tries = 1; !Thread.currentThread().isInterrupted(); tries++) {
            String found = attempt();
            if (found == null) {
                context.wake().run();
                return;
            }
            obstacle = found;
            if (tries >= QUIET_TRIES && !found.equals(logged)) {
                logged = found;
                context.log().warning("Waiting to form or join a Raft group: " + found);
            }
            LockSupport.parkNanos(RETRY_NS);
        }
    }

    /** Returns the obstacle, or null when it is done. */
    private @Nullable String attempt() {
        List<Greeting> all = new ArrayList<>();
        List<String> obstacles = new ArrayList<>();
        for (Address member : own.members()) {
            try {
                Greeting greeting = member.equals(own.address()) ? own : greet(member);
                if (greeting.group() != null) {
                    copyFrom(member);
                    return null;
                }
                if (!greeting.members().equals(own.members())) {
                    throw new IOException("its raft-members are others");
                }
                all.add(greeting);
            } catch (IOException e) {
                obstacles.add(member + ": " + DataFiles.describe(e));
            }
        }
        if (!obstacles.isEmpty()) {
            return String.join("; ", obstacles);
        }
        List<Greeting> seeded = all.stream().filter(Greeting::hasSeed).toList();
        if (seeded.stream().map(Greeting::seed).distinct().count() > 1) {
            return "the RDB files of "
                    + seeded.stream()
                            .map(member -> member.address() + " (" + member.seed() + ")")
                            .collect(Collectors.joining(", "))
                    + " differ. Keep the one that the group is to start with. Stop the other servers, move their files"
                    + " away, and start them again";
        }
        Greeting founder = (seeded.isEmpty() ? all : seeded).get(0);
        if (!founder.equals(own)) {
            return founder.address() + " is making the first snapshot";
        }
        founders = all.stream().map(Greeting::peer).toList();
        return null;
    }

    private Greeting greet(Address member) throws IOException {
        try (Link link = context.links().dial(member)) {
            return Greeting.ask(link);
        }
    }

    private void copyFrom(Address member) throws IOException {
        obstacle = "copying the snapshot of " + member;
        SnapshotCopy copy = SnapshotCopy.fetch(context, member);
        context.folder().publish(copy.file(), copy.checkpoint());
        context.log()
                .notice("Copied the group's snapshot from " + member
                        + (own.hasSeed() ? ". This server's own RDB file is not used" : ""));
    }
}
