package dev.kermes.server.sentinel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.resp.Reply;
import dev.kermes.server.config.Repeated;
import dev.kermes.server.log.Log.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/** The real state machine, on a simulated machine with a disk and a clock of its own. */
final class SimulatedSentinel extends Network.Machine implements SentinelEnvironment {
    static final int PORT = 26_379;

    /** As {@code type message}, and warnings as they are. */
    final List<String> events = new ArrayList<>();

    final List<List<String>> scripts = new ArrayList<>();
    private final Deployment deployment;
    Sentinel sentinel;
    long clockSkewMs;
    boolean isDiskFull;
    boolean diesInNextSave;
    private List<List<String>> disk;

    SimulatedSentinel(Deployment deployment, List<String> config) {
        super(deployment.network);
        this.deployment = deployment;
        disk = config.stream().map(line -> List.of(line.split(" ", -1))).toList();
        sentinel = new Sentinel(this);
        start();
    }

    @Override
    void start() {
        isUp = true;
        isDiskFull = false;
        diesInNextSave = false;
        Sentinel started = new Sentinel(this);
        StateFile.read(
                started,
                disk.stream().map(words -> new Repeated.Line(words, "")).toList(),
                path -> true);
        sentinel = started;
        started.save();
        network.after(network.random.nextInt(100), () -> tick(started));
    }

    Group group() {
        return Objects.requireNonNull(sentinel.groups.get(Deployment.GROUP));
    }

    /** The primary that it would name to a client. */
    String primaryIp() {
        return SimulatedServer.ipOf(group().announced().address.host());
    }

    long count(String event) {
        return events.stream().filter(line -> line.startsWith(event + " ")).count();
    }

    @Override
    void serve(Network.Connection from, List<String> words) {
        sentinel.clock.read();
        switch (words.get(0)) {
            case "PUBLISH" -> sentinel.discovery.onHello(words.get(2));
            case "SENTINEL" -> {
                InstanceAddress primary = Objects.requireNonNull(InstanceAddress.parse(words.get(2), words.get(3)));
                Sentinel.Opinion opinion = sentinel.opinion(primary, Long.parseLong(words.get(4)), words.get(5));
                Vote vote = opinion.vote();
                onVoteTold(vote);
                from.reply(Network.array(opinion.isDown() ? 1 : 0, vote.leader(), vote.epoch()));
                return;
            }
            default -> {}
        }
        from.reply(Network.reply(Reply.Type.STATUS, "PONG"));
    }

    @Override
    public long clockMs() {
        return network.nowMs + clockSkewMs;
    }

    @Override
    public RandomGenerator random() {
        return network.random;
    }

    @Override
    public int port() {
        return PORT;
    }

    @Override
    public Socket connect(String ip, int port, Listener listener) {
        return network.connect(this, ip, listener);
    }

    @Override
    public void lookUp(String host, Consumer<@Nullable String> answer) {
        network.after(700, () -> answer.accept(host.startsWith("host-") ? SimulatedServer.ipOf(host) : null));
    }

    @Override
    public boolean save() {
        if (!isDiskFull && (!diesInNextSave || network.random.nextBoolean())) {
            disk = StateFile.write(sentinel);
        }
        if (diesInNextSave) {
            crash();
        }
        return !isDiskFull;
    }

    @Override
    public void publish(Level level, String type, String message) {
        if (level != Level.DEBUG) {
            events.add(type + " " + message);
        }
        if (type.equals("+elected-leader")) {
            SentinelFailover failover = Objects.requireNonNull(group().failover);
            onVoteTold(new Vote(sentinel.id, failover.epoch));
            deployment.onLeader(failover.epoch, sentinel.id);
        }
    }

    @Override
    public void warn(String message) {
        events.add(message);
    }

    @Override
    public void runScript(List<String> words) {
        scripts.add(words);
    }

    @Override
    public void crash() {
        crash(false);
        throw new Network.Death();
    }

    private void onVoteTold(Vote vote) {
        if (!vote.leader().equals(Vote.NOBODY)) {
            deployment.onVote(sentinel.id, vote);
            assertThat(disk.stream()
                            .anyMatch(line ->
                                    line.get(0).equals("leader-epoch") && Long.parseLong(line.get(2)) >= vote.epoch()))
                    .as("the vote is on disk")
                    .isTrue();
        }
    }

    private void tick(Sentinel started) {
        if (isUp && started.equals(sentinel)) {
            network.after(100 + network.random.nextInt(3), () -> tick(started));
            if (network.nowMs >= stalledUntilMs) {
                started.tick();
            }
        }
    }
}
