package dev.kermes.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import dev.kermes.server.testing.CommandText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A primary and its replicas under sentinels, whose word counts on who the primary is. */
final class SentinelLayout extends Layout {
    static final String MASTER_NAME = "mymaster";

    /** Shorter than a sentinel's own, so that a failover takes a moment, and a stop in a debugger is soon forgotten. */
    private static final String PERIODS =
            "info-period 200 ping-period 250 ask-period 250 publish-period 250 tilt-period 1000";

    private final int replicas;
    private final int count;

    /** The epoch of the last failover that was seen. A sentinel that was stopped meanwhile knows an earlier one. */
    private long knownEpoch;

    SentinelLayout(DeploymentContext context, int replicas, int count) {
        super(context);
        this.replicas = replicas;
        this.count = count;
    }

    @Override
    void start() {
        startReplicaSet(replicas);
        for (int i = 0; i < count; i++) {
            Path file = context.folder("sentinel-" + i).resolve("sentinel.conf");
            try {
                Files.write(file, firstLines(), ISO_8859_1);
            } catch (IOException e) {
                throw new BadSetting(DataFiles.describe(e));
            }
            sentinels.add(new KermesServer(context, this, new SentinelRole(file, replicas + 1 + i)));
        }
    }

    @Override
    synchronized void findPrimary(ReplicaSet shard) {
        for (KermesServer sentinel : sentinels) {
            // In this order, since a newer address with an older epoch is put right the next time.
            long epoch = describe(sentinel).field("config-epoch").integer();
            long port = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", MASTER_NAME)
                    .item(1)
                    .integer();
            for (int i = 0; i < shard.members.size() && epoch > knownEpoch; i++) {
                if (shard.members.get(i).port() == port) {
                    shard.primaryIndex = i;
                    knownEpoch = epoch;
                }
            }
        }
    }

    @Override
    void replace(ReplicaSet shard, KermesServer old, KermesServer heir) {
        List<KermesServer> able = inReach(heir, sentinels);
        if (able.isEmpty()) {
            throw new IllegalStateException("No running sentinel reaches " + heir);
        }
        KermesServer leader = able.get(0);
        boolean handsOver = isHealthy(old) && inReach(leader, sentinels).size() > count / 2;
        await("the failover is done", () -> {
            Reply state = describe(leader);
            if (!primaryOf(shard).equals(old)) {
                return null;
            }
            if (state.field("port").integer() != old.port()
                    || state.field("flags").string().contains("failover")) {
                return "the sentinel is still at it";
            }
            Reply answer = handsOver
                    ? leader.call("SENTINEL", "FAILOVER", MASTER_NAME, "COORDINATED")
                    : leader.call("SENTINEL", "FAILOVER", MASTER_NAME);
            return "the sentinel answers " + answer.string();
        });
    }

    @Override
    @Nullable
    String disagreement(ReplicaSet shard, KermesServer primary) {
        for (KermesServer sentinel : inReach(primary, sentinels)) {
            Reply state = describe(sentinel);
            if (state.field("port").integer() != primary.port()
                    || !state.field("flags").string().equals("master")) {
                return sentinel + " has the port " + state.field("port").string() + " as "
                        + state.field("flags").string();
            }
            if (state.field("num-other-sentinels").integer()
                    < inReach(sentinel, sentinels).size() - 1) {
                return sentinel + " has not met all other sentinels";
            }
            List<Reply> known =
                    sentinel.call("SENTINEL", "REPLICAS", MASTER_NAME).items();
            for (KermesServer replica : inReach(sentinel, followers(shard, primary))) {
                if (known.stream()
                        .noneMatch(each -> each.field("port").integer() == replica.port()
                                && each.field("flags").string().equals("slave")
                                && each.field("master-link-status").string().equals("ok"))) {
                    return sentinel + " has not seen " + replica + " in sync";
                }
            }
        }
        return null;
    }

    /** Only a sentinel tells a server whom to follow. */
    @Override
    List<KermesServer> followers(ReplicaSet shard, KermesServer primary) {
        return super.followers(shard, primary).stream()
                .filter(member -> !inReach(member, sentinels).isEmpty()
                        || member.call("ROLE").item(2).integer() == primary.port())
                .toList();
    }

    private static Reply describe(KermesServer sentinel) {
        return sentinel.call("SENTINEL", "MASTER", MASTER_NAME);
    }

    /** It is told of the servers, and of the sentinels before it, which would take it a while to discover. */
    private List<String> firstLines() {
        Config given = context.settings();
        List<KermesServer> members = shards.get(0).members;
        List<String> lines = new ArrayList<>();
        lines.add("resolve-hostnames " + (members.get(0).host().matches("[\\d.]+|.*:.*") ? "no" : "yes"));
        lines.add("monitor " + place(members.get(0)) + " " + (count / 2 + 1));
        lines.add("down-after-milliseconds " + MASTER_NAME + " " + DOWN_AFTER_MS);
        lines.add("failover-timeout " + MASTER_NAME + " " + DOWN_AFTER_MS);
        lines.add("parallel-syncs " + MASTER_NAME + " " + members.size());
        lines.add("auth-pass " + MASTER_NAME + " "
                + quote(given.masterauth.isGiven() ? given.masterauth.get() : given.requirepass.get()));
        lines.add("auth-user " + MASTER_NAME + " " + quote(given.masteruser.get()));
        members.stream().skip(1).forEach(replica -> lines.add("known-replica " + place(replica)));
        sentinels.forEach(peer -> lines.add("known-sentinel " + place(peer) + " "
                + peer.call("SENTINEL", "MYID").string()));
        given.sentinel
                .lines()
                .forEach(line -> lines.add(
                        line.words().stream().map(SentinelLayout::quote).collect(Collectors.joining(" "))));
        return lines.stream().map(line -> "sentinel " + line).toList();
    }

    private static String place(KermesServer server) {
        return MASTER_NAME + " " + server.host() + " " + server.port();
    }

    private static String quote(String word) {
        return Quoting.quote(Slice.of(word));
    }

    private final class SentinelRole implements KermesServer.Role {
        private final Path file;
        private final int index;

        SentinelRole(Path file, int index) {
            this.file = file;
            this.index = index;
        }

        @Override
        public Config config() {
            Config given = context.settings();
            Config config = ConfigReader.read(List.of(file.toString(), "--sentinel"));
            config.port.set(DeploymentContext.portOf(given, index));
            config.bind.set(given.bind.show());
            // A sentinel logs its everyday events as warnings.
            config.loglevel.set(given.loglevel.get().equals("warning") ? "nothing" : given.loglevel.show());
            DeploymentContext.setPath(config.dir, DataFiles.folderOf(file));
            return config;
        }

        @Override
        public void onStart(KermesServer sentinel) {
            sentinel.runAll(List.of(CommandText.parse("SENTINEL DEBUG " + PERIODS)));
        }
    }
}
