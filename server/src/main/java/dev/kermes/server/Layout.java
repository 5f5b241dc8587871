package dev.kermes.server;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** How the servers of a {@link KermesTopology} are joined, asked for their roles, and failed over. */
abstract sealed class Layout permits ReplicaLayout, SentinelLayout, ClusterLayout {
    /** A primary and its replicas. */
    static final class ReplicaSet {
        final List<KermesServer> members = new CopyOnWriteArrayList<>();

        /** The primary as it was last seen, by its place among the members. */
        volatile int primaryIndex;

        KermesServer lastPrimary() {
            return members.get(primaryIndex);
        }
    }

    /** Long enough that a busy machine fails nothing over, and short enough to wait for in a test. */
    static final String DOWN_AFTER_MS = "3000";

    final DeploymentContext context;
    final List<ReplicaSet> shards = new CopyOnWriteArrayList<>();
    final List<KermesServer> sentinels = new CopyOnWriteArrayList<>();

    Layout(DeploymentContext context) {
        this.context = context;
        Config given = context.settings();
        for (Setting<?> setting : List.of(
                given.dir, given.replicaof, given.unixsocket, given.tlsPort, given.clusterPort, given.clusterEnabled)) {
            if (setting.isGiven()) {
                throw new BadSetting(setting.names().get(0)
                        + " is for a single server, and a topology sets its own. See persistent() and tls()");
            }
        }
    }

    /** Starts the servers, and tells them of each other. */
    abstract void start();

    /** Asks who the primary is now, and notes that in the shard. */
    abstract void findPrimary(ReplicaSet shard);

    /** Returns once the old primary has been replaced, by {@code heir} unless the servers choose for themselves. */
    abstract void replace(ReplicaSet shard, KermesServer old, KermesServer heir);

    /** What keeps the others from agreeing on this primary, or null. */
    abstract @Nullable String disagreement(ReplicaSet shard, KermesServer primary);

    /** By what was last seen. */
    boolean serves(KermesServer primary, int slot) {
        return true;
    }

    List<KermesServer> all() {
        return Stream.concat(context.servers.stream(), sentinels.stream()).toList();
    }

    List<KermesServer> primaries() {
        return shards.stream().map(this::primaryOf).toList();
    }

    KermesServer primaryOf(ReplicaSet shard) {
        findPrimary(shard);
        return shard.lastPrimary();
    }

    boolean wasPrimary(KermesServer server) {
        return shardOf(server).lastPrimary().equals(server);
    }

    ReplicaSet shardOf(KermesServer server) {
        return shards.stream()
                .filter(shard -> shard.members.contains(server))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException(server + " keeps no data in this topology"));
    }

    KermesServer failover(KermesServer old) {
        ReplicaSet shard = shardOf(old);
        if (isHealthy(old)) {
            awaitReady(shard); // A replica that has just started has nothing to take over with.
        }
        if (primaryOf(shard).equals(old)) {
            KermesServer heir = shard.members.stream()
                    .filter(member -> !member.equals(old) && isAvailable(member))
                    .max(Comparator.comparingLong(
                            member -> number(member.call("INFO", "replication"), "master_repl_offset")))
                    .orElseThrow(() -> new IllegalStateException(old + " has no running replica to fail over to"));
            replace(shard, old, heir);
        }
        awaitReady(shard);
        return shard.lastPrimary();
    }

    void awaitReady() {
        shards.forEach(this::awaitReady);
    }

    /** Adds a server that keeps data. {@code adjust} gets its directives before each start. */
    KermesServer startMember(ReplicaSet shard, Consumer<Config> adjust) {
        int index = context.servers.size();
        KermesServer server = new KermesServer(context, this, () -> {
            Config config = context.configOf(index, false);
            adjust.accept(config);
            return config;
        });
        shard.members.add(server);
        context.servers.add(server);
        return server;
    }

    /** Starts the one shard of a layout that is no cluster. A server that starts follows whoever is the primary then. */
    void startReplicaSet(int replicas) {
        ReplicaSet shard = new ReplicaSet();
        shards.add(shard);
        for (int i = 0; i <= replicas; i++) {
            int index = i;
            startMember(shard, config -> {
                if (!shard.members.isEmpty()) {
                    KermesServer primary = primaryOf(shard);
                    config.replicaof.set(shard.primaryIndex == index ? "" : primary.host() + " " + primary.port());
                }
            });
        }
    }

    /** Whether it runs, and is not cut off from all others. Of two, neither is more cut off than the other. */
    boolean isAvailable(KermesServer server) {
        List<KermesServer> others =
                all().stream().filter(other -> !other.equals(server)).toList();
        return server.isRunning() && (others.size() < 2 || others.stream().anyMatch(other -> isLinked(server, other)));
    }

    /** Whether it runs, and has no cut link to any that is available. */
    boolean isHealthy(KermesServer server) {
        return isAvailable(server) && all().stream().allMatch(other -> isLinked(server, other) || !isAvailable(other));
    }

    /** Those of the servers that run, and have a link to this one. */
    static List<KermesServer> inReach(KermesServer server, List<KermesServer> servers) {
        return servers.stream()
                .filter(other -> other.isRunning() && isLinked(server, other))
                .toList();
    }

    /** The members that can be expected to copy the primary. */
    List<KermesServer> followers(ReplicaSet shard, KermesServer primary) {
        return inReach(primary, shard.members).stream()
                .filter(member -> !member.equals(primary))
                .toList();
    }

    /** Waits until there is no obstacle. */
    static void await(String goal, Supplier<@Nullable String> obstacle) {
        if (!Polling.until(() -> obstacle.get() == null)) {
            throw new IllegalStateException("Gave up waiting until " + goal + ": " + obstacle.get());
        }
    }

    /** A numeric field of INFO or CLUSTER INFO, or -1. */
    static long number(Reply info, String field) {
        Matcher line = Pattern.compile("(?m)^" + field + ":(\\d+)").matcher(info.string());
        return line.find() ? Long.parseLong(line.group(1)) : -1;
    }

    private static boolean isLinked(KermesServer one, KermesServer other) {
        return !one.faults.isCut(other.port());
    }

    private void awaitReady(ReplicaSet shard) {
        await("the topology is ready", () -> {
            KermesServer primary = primaryOf(shard);
            String lag = lag(shard, primary);
            return lag != null ? lag : disagreement(shard, primary);
        });
    }

    private @Nullable String lag(ReplicaSet shard, KermesServer primary) {
        Reply role = primary.call("ROLE");
        if (!isAvailable(primary) || !role.item(0).string().equals("master")) {
            return primary + " is stopped, cut off or no primary, and no other has taken its place";
        }
        for (KermesServer replica : followers(shard, primary)) {
            Reply its = replica.call("ROLE");
            if (its.item(2).integer() != primary.port()
                    || its.item(4).integer() < role.item(1).integer()
                    || role.item(2).items().stream()
                            .noneMatch(listed -> listed.item(1).integer() == replica.port())) {
                return replica + " is not in sync with " + primary;
            }
        }
        return null;
    }
}
