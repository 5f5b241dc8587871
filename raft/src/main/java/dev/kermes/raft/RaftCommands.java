package dev.kermes.raft;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.raft.link.Address;
import dev.kermes.raft.node.Node;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.consensus.Consensus;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.PendingReply;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.log.Log;
import dev.kermes.server.session.Session;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.apache.ratis.protocol.RaftPeer;
import org.jspecify.annotations.Nullable;

/** RAFT, and the commands that mean something else in a group, or would break its promise. */
final class RaftCommands {
    private record Pending(PendingReply reply, CompletableFuture<Boolean> result) {}

    private final Standing standing;
    private final MemberChanges changes;
    private final Consensus.Dependencies server;
    private final List<Pending> pending = new ArrayList<>();

    RaftCommands(Standing standing, MemberChanges changes, Consensus.Dependencies server) {
        this.standing = standing;
        this.changes = changes;
        this.server = server;
    }

    void register(Handlers handlers) {
        handlers.add(
                "RAFT TOKEN", (args, keys, reply) -> reply.integer(proposer().takeToken()));
        handlers.add("RAFT ADD", (args, keys, reply) -> change(args, null, address(args, 2)));
        handlers.add("RAFT REMOVE", (args, keys, reply) -> change(args, address(args, 2), null));
        handlers.add("RAFT REPLACE", (args, keys, reply) -> change(args, address(args, 2), address(args, 3)));
        handlers.add(
                "RAFT COMPACT",
                (args, keys, reply) -> defer(args, member().compaction.request()));
        handlers.addForSession("RAFT TRANSFER", (args, session, reply) -> {
            if (args.count() > 3) {
                throw args.wrongCount();
            }
            transfer(args, args.count() == 3 ? address(args, 2) : null, session, reply);
        });
        handlers.replace("READONLY", readsFromFollower(true));
        handlers.replace("READWRITE", readsFromFollower(false));
        refuse(
                handlers,
                "the members elect their leader. RAFT TRANSFER changes it",
                "REPLICAOF",
                "SLAVEOF",
                "FAILOVER");
        refuse(
                handlers,
                "a replica would get writes that are not committed. Use RAFT ADD, or BGSAVE for a backup",
                "SYNC",
                "PSYNC",
                "REPLCONF");
        refuse(handlers, "the other server would get data that is not committed. Use DUMP and RESTORE", "MIGRATE");
        refuse(handlers, "the Raft log takes the AOF's place. RAFT COMPACT shortens it", "BGREWRITEAOF");
        refuse(
                handlers,
                "every member must have the data that the log gives",
                "DEBUG RELOAD",
                "DEBUG LOADAOF",
                "DEBUG REPLICATE",
                "DEBUG CHANGE-REPL-ID",
                "DEBUG SET-ALLOW-ACCESS-EXPIRED");
        server.scriptCalls()
                .refuseOtherTargets(
                        "ERR redis.set_repl is not allowed in a Raft group: every write must reach the log");
    }

    /** With no {@code address}, to the follower that has most of the log. */
    void transfer(Args args, @Nullable Address address, Session session, RespWriter reply) {
        Node node = leadingNode();
        if (session.isNested()) {
            throw new CommandException("ERR Command not allowed inside a transaction");
        }
        RaftPeer wanted = address == null ? null : MemberChanges.find(node.members(), address);
        if (wanted != null && wanted.getId().equals(node.id())) {
            reply.ok();
            return;
        }
        RaftPeer next = node.followers().stream()
                .filter(follower -> follower.problem() == null && node.members().contains(follower.member()))
                .filter(follower -> wanted == null || follower.member().equals(wanted))
                .max(Comparator.comparingLong(Node.Progress::matchIndex))
                .orElseThrow(() -> new CommandException(
                        "ERR " + (address == null ? "No follower is up" : address + " does not follow at present")))
                .member();
        defer(args, member().handOver(next, session));
    }

    /** Answers the commands that have ended. */
    void settle() {
        if (!pending.isEmpty()) {
            pending.removeIf(RaftCommands::settle);
        }
    }

    private static boolean settle(Pending command) {
        if (!command.result.isDone()) {
            return false;
        }
        try {
            command.result.join();
            command.reply.complete();
        } catch (CompletionException e) {
            command.reply.fail("ERR " + Log.oneLine(Node.reasonOf(e)));
        }
        return true;
    }

    private void change(Args args, @Nullable Address leaving, @Nullable Address joining) {
        CompletableFuture<Boolean> result = changes.change(leadingNode(), leaving, joining);
        var unused = result.whenComplete((done, failure) -> server.loop().wake());
        defer(args, result);
    }

    /** No transaction or script may call these commands, so their clients can always wait. */
    private void defer(Args args, CompletableFuture<Boolean> result) {
        PendingReply reply = server.blocking().defer(args, Blocking.FOREVER, RespWriter::ok);
        pending.add(new Pending(Objects.requireNonNull(reply), result));
    }

    private Member member() {
        Member member = standing.member();
        if (member == null) {
            throw new CommandException("ERR This server has not joined a group yet: " + standing.obstacle());
        }
        return member;
    }

    private Proposer proposer() {
        Proposer proposer = standing.proposer();
        if (proposer == null) {
            throw new CommandException("READONLY Only the leader can do that. " + standing.whereToGo());
        }
        return proposer;
    }

    private Node leadingNode() {
        var unused = proposer();
        return member().node;
    }

    private static Address address(Args args, int index) {
        try {
            return Address.parse(args.text(index));
        } catch (IllegalArgumentException e) {
            throw new CommandException("ERR Invalid address: " + e.getMessage());
        }
    }

    private static Handlers.SessionHandler readsFromFollower(boolean reads) {
        return (args, session, reply) -> {
            session.readsFromReplica = reads;
            reply.ok();
        };
    }

    static void refuse(Handlers handlers, String reason, String... names) {
        for (String name : names) {
            handlers.replace(name, (args, session, reply) -> {
                throw new CommandException("ERR " + name + " is not allowed in a Raft group: " + reason);
            });
        }
    }
}
