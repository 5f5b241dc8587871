package dev.kermes.raft;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.raft.link.Address;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.config.Config;
import dev.kermes.server.consensus.Consensus;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.PendingReply;
import dev.kermes.server.keyspace.CommandException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Lets clients that know Sentinel find the leader: every member answers as a sentinel would, and announces each new
 * leader. It names no replicas, since those clients would send them reads without READONLY.
 */
final class SentinelDiscovery {
    private static final Slice SWITCH = Slice.of("+switch-master");

    private final Config config;
    private final RaftSettings settings;
    private final Standing standing;
    private final Consensus.Dependencies server;
    private final List<PendingReply> askers = new ArrayList<>();
    private @Nullable Address lastLeader;
    private long lastHeardNs;

    SentinelDiscovery(Config config, RaftSettings settings, Standing standing, Consensus.Dependencies server) {
        this.config = config;
        this.settings = settings;
        this.standing = standing;
        this.server = server;
    }

    void register(Handlers handlers, RaftCommands commands) {
        for (CommandSpec spec : Objects.requireNonNull(Catalogue.standard().find(Slice.of("SENTINEL")))
                .subcommands()) {
            Handlers.SessionHandler handler = handlerOf(spec.word(), commands);
            if (handler != null) {
                handlers.addForSession(spec.name(), handler);
            } else if (!spec.word().equals("HELP")) {
                RaftCommands.refuse(handlers, "a member only tells clients where the leader is", spec.name());
            }
        }
    }

    void step() {
        Address leader = standing.leader();
        if (leader != null) {
            lastHeardNs = System.nanoTime();
            if (!leader.equals(lastLeader)) {
                String change = words(lastLeader == null ? leader : lastLeader) + " " + words(leader);
                lastLeader = leader;
                server.pubSub().publish(SWITCH, Slice.of(config.raftName.get() + " " + change));
                server.log().notice("The leader is " + leader);
            }
        }
        if (!askers.isEmpty() && !isElectionLikely()) {
            askers.forEach(PendingReply::complete);
            askers.clear();
        }
    }

    private Handlers.@Nullable SessionHandler handlerOf(String word, RaftCommands commands) {
        return switch (word) {
            case "GET-MASTER-ADDR-BY-NAME", "GET-PRIMARY-ADDR-BY-NAME" ->
                (args, session, reply) -> address(args, reply);
            case "MASTER", "PRIMARY" -> forGroup((args, session, reply) -> describeLeader(reply));
            case "MASTERS", "PRIMARIES" ->
                (args, session, reply) -> {
                    reply.array(lastLeader == null ? 0 : 1);
                    if (lastLeader != null) {
                        describeLeader(reply);
                    }
                };
            case "REPLICAS", "SLAVES" -> forGroup((args, session, reply) -> reply.array(0));
            case "SENTINELS" -> forGroup((args, session, reply) -> describeOthers(reply));
            case "MYID" -> (args, session, reply) -> reply.bulk(runId(settings.self));
            case "FAILOVER" -> forGroup((args, session, reply) -> commands.transfer(args, null, session, reply));
            case "CKQUORUM" ->
                forGroup((args, session, reply) -> {
                    if (standing.leader() == null) {
                        throw new CommandException("NOQUORUM " + standing.whereToGo());
                    }
                    reply.status("OK The group has a leader");
                });
            default -> null;
        };
    }

    private Handlers.SessionHandler forGroup(Handlers.SessionHandler handler) {
        return (args, session, reply) -> {
            if (!args.text(2).equals(config.raftName.get())) {
                throw new CommandException("ERR No such master with that name");
            }
            handler.run(args, session, reply);
        };
    }

    /** During an election the answer waits, which spares the client its growing pauses between tries. */
    private void address(Args args, RespWriter reply) {
        if (!args.text(2).equals(config.raftName.get())) {
            reply.nullArray();
            return;
        }
        // No step, and so no answer, would come until a snapshot is loaded.
        boolean waits = isElectionLikely() && !server.keys().context().isLoading();
        PendingReply later = waits ? server.blocking().defer(args, Blocking.FOREVER, this::writeAddress) : null;
        if (later == null) {
            writeAddress(reply);
        } else {
            askers.add(later);
        }
    }

    /** A member that has lost touch names nobody, so that the client asks the next. */
    private void writeAddress(RespWriter reply) {
        Address leader = standing.leader();
        if (leader == null) {
            reply.nullArray();
        } else {
            reply.array(2);
            reply.bulk(leader.host());
            reply.bulk(leader.port());
        }
    }

    private boolean isElectionLikely() {
        long longestMs = Math.min(5 * config.raftElectionTimeout.get(), 1500);
        return lastLeader != null
                && standing.leader() == null
                && System.nanoTime() - lastHeardNs < TimeUnit.MILLISECONDS.toNanos(longestMs);
    }

    private void describeLeader(RespWriter reply) {
        Member member = standing.member();
        if (lastLeader == null || member == null) {
            throw new CommandException("ERR " + standing.whereToGo());
        }
        int count = members().size();
        boolean isUp = lastLeader.equals(standing.leader());
        Map<String, Object> fields =
                fields(config.raftName.get(), lastLeader, isUp ? "master" : "s_down,o_down,master");
        fields.put("role-reported", "master");
        fields.put("config-epoch", member.node.term());
        fields.put("num-slaves", 0);
        fields.put("num-other-sentinels", count - 1);
        fields.put("quorum", count / 2 + 1);
        fields.put("down-after-milliseconds", config.raftElectionTimeout.get());
        RaftStatus.writeMap(fields, reply);
    }

    private void describeOthers(RespWriter reply) {
        List<Address> others =
                members().stream().filter(other -> !other.equals(settings.self)).toList();
        reply.array(others.size());
        others.forEach(other -> RaftStatus.writeMap(fields(runId(other), other, "sentinel"), reply));
    }

    private List<Address> members() {
        Member member = standing.member();
        return member == null
                ? settings.members
                : member.node.members().stream().map(Address::of).distinct().toList();
    }

    private static Map<String, Object> fields(String name, Address address, String flags) {
        Map<String, Object> fields = new LinkedHashMap<>();
        fields.put("name", name);
        fields.put("ip", address.host());
        fields.put("port", address.port());
        fields.put("runid", runId(address));
        fields.put("flags", flags);
        return fields;
    }

    /** Clients only compare these, so one that every member can work out will do. */
    private static String runId(Address address) {
        return UUID.nameUUIDFromBytes(address.toString().getBytes(UTF_8))
                        .toString()
                        .replace("-", "") + "00000000";
    }

    private static String words(Address address) {
        return address.host() + " " + address.port();
    }
}
