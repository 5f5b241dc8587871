package dev.kermes.raft;

import dev.kermes.protocol.files.DataFiles;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Link;
import dev.kermes.raft.node.Greeting;
import dev.kermes.raft.node.Node;
import dev.kermes.raft.node.NodeContext;
import dev.kermes.server.keyspace.CommandException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** Adds, removes and replaces members, for the leader. One change runs at a time, in the background. */
final class MemberChanges {
    private static final long NEWCOMER_WAIT_NS = TimeUnit.SECONDS.toNanos(10);
    private static final long RETRY_MS = 100;

    private final NodeContext context;
    private CompletableFuture<Boolean> running = CompletableFuture.completedFuture(true);

    MemberChanges(NodeContext context) {
        this.context = context;
    }

    /** Either may be null. */
    CompletableFuture<Boolean> change(Node node, @Nullable Address leaving, @Nullable Address joining) {
        if (!running.isDone()) {
            throw new CommandException("ERR Another change of members is running");
        }
        List<RaftPeer> members = node.members();
        if (leaving != null && find(members, leaving).getId().equals(node.id())) {
            throw new CommandException("ERR The leader cannot leave: hand over first, with RAFT TRANSFER");
        }
        if (joining != null
                && !joining.equals(leaving)
                && members.stream().map(Address::of).anyMatch(joining::equals)) {
            throw new CommandException("ERR " + joining + " is a member already");
        }
        List<RaftPeer> staying = members.stream()
                .filter(member -> !Address.of(member).equals(leaving))
                .toList();
        requireMajority(node, staying, joining != null);
        start(node, members, staying, () -> joining == null ? List.of() : List.of(greetNewcomer(node, joining)));
        return running;
    }

    /** A server that has come back with an empty folder takes the place of the member that it was. */
    void admitSuccessors(Node node) {
        for (Node.Progress follower : running.isDone() ? node.followers() : List.<Node.Progress>of()) {
            RaftPeer successor = follower.successor();
            List<RaftPeer> members = node.members();
            if (successor != null && members.contains(follower.member()) && !members.contains(successor)) {
                List<RaftPeer> staying = members.stream()
                        .filter(member -> !member.equals(follower.member()))
                        .toList();
                start(node, members, staying, () -> List.of(successor));
                return;
            }
        }
    }

    static RaftPeer find(List<RaftPeer> members, Address address) {
        return members.stream()
                .filter(member -> Address.of(member).equals(address))
                .findAny()
                .orElseThrow(() -> new CommandException("ERR " + address + " is not a member"));
    }

    /** A change that leaves no majority could never be committed, nor could any write after it. */
    private static void requireMajority(Node node, List<RaftPeer> staying, boolean oneJoins) {
        long up = 1
                + (oneJoins ? 1 : 0)
                + node.followers().stream()
                        .filter(follower -> follower.problem() == null && staying.contains(follower.member()))
                        .count();
        if (up <= (staying.size() + (oneJoins ? 1 : 0)) / 2) {
            throw new CommandException("ERR After that change, too few of the members would be up for a majority");
        }
    }

    private void start(Node node, List<RaftPeer> before, List<RaftPeer> staying, Callable<List<RaftPeer>> joining) {
        running = Node.inBackground(context.threads(), () -> {
            List<RaftPeer> after = new ArrayList<>(staying);
            after.addAll(joining.call());
            node.changeMembers(before, after);
            context.log()
                    .notice("The members are now "
                            + after.stream().map(Address::of).sorted().toList());
            return true;
        });
    }

    /** It may have been started a moment ago. */
    private RaftPeer greetNewcomer(Node node, Address address) throws IOException, InterruptedException {
        long startNs = System.nanoTime();
        while (true) {
            Greeting greeting;
            try (Link link = context.links().dial(address)) {
                greeting = Greeting.ask(link);
            } catch (IOException e) {
                throw new IOException(address + " cannot be reached: " + DataFiles.describe(e), e);
            }
            if (node.group().equals(greeting.group())) {
                return greeting.peer();
            }
            if (greeting.group() != null) {
                throw new IOException(address + " belongs to another group");
            }
            if (System.nanoTime() - startNs > NEWCOMER_WAIT_NS) {
                throw new IOException(address + " has not copied the snapshot yet. Its INFO raft says why");
            }
            Thread.sleep(RETRY_MS);
        }
    }
}
