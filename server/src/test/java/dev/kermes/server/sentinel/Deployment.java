package dev.kermes.server.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;

/** A simulated primary, its replicas and their sentinels. It fails the test as soon as an election breaks a rule. */
final class Deployment {
    static final String GROUP = "g";
    static final long DOWN_AFTER_MS = 2000;
    static final long FAILOVER_TIMEOUT_MS = 8000;

    final Network network;
    final List<SimulatedServer> servers = new ArrayList<>();
    final List<SimulatedSentinel> sentinels = new ArrayList<>();
    final Map<Long, String> leaders = new HashMap<>();
    private final Map<String, String> votes = new HashMap<>();

    /** The first server is the primary. The lines are added to each sentinel's file. */
    Deployment(long seed, int serverCount, int sentinelCount, int quorum, String... lines) {
        network = new Network(seed);
        for (int i = 0; i < serverCount; i++) {
            servers.add(new SimulatedServer(network));
            servers.get(i).sourceHost = i == 0 ? "" : servers.get(0).ip;
        }
        List<String> config = new ArrayList<>(List.of(
                "monitor g " + servers.get(0).ip + " " + SimulatedServer.PORT + " " + quorum,
                "down-after-milliseconds g " + DOWN_AFTER_MS,
                "failover-timeout g " + FAILOVER_TIMEOUT_MS));
        config.addAll(List.of(lines));
        for (int i = 0; i < sentinelCount; i++) {
            sentinels.add(new SimulatedSentinel(this, config));
        }
    }

    Deployment discover() {
        await(
                "all know each other",
                30_000,
                () -> sentinels.stream()
                        .map(SimulatedSentinel::group)
                        .allMatch(group -> group.peers.size() == sentinels.size() - 1
                                && group.replicas.size() == servers.size() - 1));
        network.runFor(1000);
        return this;
    }

    void await(String what, long limitMs, BooleanSupplier condition) {
        for (long endMs = network.nowMs + limitMs; !condition.getAsBoolean(); network.runFor(100)) {
            if (network.nowMs > endMs) {
                throw new AssertionError("Gave up waiting until " + what + "\n" + describe());
            }
        }
    }

    /** Of those that are up: one server is a primary, the others copy it, and every sentinel names it and is idle. */
    boolean isSettled() {
        List<SimulatedServer> up =
                servers.stream().filter(server -> server.isUp).toList();
        SimulatedServer primary =
                up.stream().filter(SimulatedServer::isPrimary).findFirst().orElse(null);
        return primary != null
                && up.stream().allMatch(server -> server.equals(primary) || primary.equals(server.source()))
                && sentinels.stream()
                        .filter(sentinel -> sentinel.isUp)
                        .allMatch(sentinel -> sentinel.primaryIp().equals(primary.ip)
                                && sentinel.group().failover == null
                                && !sentinel.group().primary.isDown);
    }

    /** How often all sentinels together have announced this event. */
    long count(String event) {
        return sentinels.stream().mapToLong(sentinel -> sentinel.count(event)).sum();
    }

    void onLeader(long epoch, String id) {
        assertThat(leaders.put(epoch, id))
                .as("an earlier leader of epoch " + epoch)
                .isNull();
    }

    void onVote(String voter, Vote vote) {
        assertThat(votes.computeIfAbsent(voter + " " + vote.epoch(), first -> vote.leader()))
                .as("the one vote in epoch " + vote.epoch())
                .isEqualTo(vote.leader());
    }

    String describe() {
        StringBuilder text = new StringBuilder();
        servers.forEach(server -> text.append(server.ip + " copies '" + server.sourceHost + "'\n"));
        for (SimulatedSentinel sentinel : sentinels) {
            List<String> events = sentinel.events;
            text.append(sentinel.ip + " names " + sentinel.primaryIp() + " since epoch " + sentinel.group().configEpoch
                    + ", after " + events.subList(Math.max(0, events.size() - 8), events.size()) + "\n");
        }
        return text.toString();
    }
}
