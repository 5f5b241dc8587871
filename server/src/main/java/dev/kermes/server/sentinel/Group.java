package dev.kermes.server.sentinel;

import dev.kermes.server.log.Log.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A primary under its name, with its replicas, its other sentinels and its settings. */
final class Group {
    /** These bound what INFO and hello messages can make a sentinel connect to. */
    static final int MAX_REPLICAS = 256;

    static final int MAX_PEERS = 128;

    static final String NAME_RULE = "A master's name has 1 to 512 bytes, and no space, comma or control character.";

    /** A name goes into hellos and events, whose fields are parted by commas and spaces. */
    private static final Pattern NAME = Pattern.compile("[^\\x00-\\x20,\\x7f]{1,512}");

    final Sentinel sentinel;
    final String name;
    final Election election;
    final List<WatchedServer> replicas = new ArrayList<>();
    final List<PeerSentinel> peers = new ArrayList<>();
    WatchedServer primary;

    /** The epoch of the failover that chose the primary. Of two opinions, the one with the higher wins. */
    long configEpoch;

    /** When it went objectively down: enough sentinels agreed. */
    long agreedDownMs = TiltClock.NEVER;

    @Nullable
    SentinelFailover failover;

    int quorum;
    long downAfterMs;
    long failoverTimeoutMs;
    long rebootDownAfterMs;
    int parallelSyncs = 1;
    String notificationScript = "";
    String reconfigScript = "";
    Login login = Login.NONE;

    /** The names that the servers know commands by. */
    final Map<String, String> renamed = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    Group(Sentinel sentinel, String name, InstanceAddress address, int quorum) {
        this.sentinel = sentinel;
        this.name = name;
        this.quorum = quorum;
        downAfterMs = sentinel.clock.ms(Period.DEFAULT_DOWN_AFTER);
        failoverTimeoutMs = sentinel.clock.ms(Period.DEFAULT_FAILOVER_TIMEOUT);
        primary = new WatchedServer(this, address, true);
        election = new Election(this);
    }

    static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    void announceMonitoring() {
        primary.event(Level.WARNING, "+monitor", "quorum " + quorum);
    }

    void tick() {
        if (!sentinel.clock.isTilted()) {
            forEach(Instance::judge);
            judgeTogether();
            if (failover != null) {
                failover.advance();
            } else if (isAgreedDown()) {
                election.standIfDue();
            }
        }
        forEach(Instance::watch);
    }

    void forEach(Consumer<Instance> action) {
        action.accept(primary);
        replicas.forEach(action);
        peers.forEach(action);
    }

    boolean isAgreedDown() {
        return agreedDownMs != TiltClock.NEVER;
    }

    /** The primary as others are told it: a promoted replica counts before the failover has ended. */
    WatchedServer announced() {
        WatchedServer promoted = failover == null ? null : failover.promoted();
        return promoted == null ? primary : promoted;
    }

    /** All the servers but that one. */
    List<InstanceAddress> serversBeside(InstanceAddress address) {
        return servers().filter(other -> !sentinel.names.same(other, address)).toList();
    }

    Stream<InstanceAddress> servers() {
        return Stream.concat(replicas.stream(), Stream.of(primary)).map(node -> node.address);
    }

    /** Null if the server is known already, or there are too many. */
    @Nullable
    WatchedServer addReplica(InstanceAddress address) {
        if (replicas.size() >= MAX_REPLICAS || serversBeside(address).size() <= replicas.size()) {
            return null;
        }
        WatchedServer replica = new WatchedServer(this, address, false);
        replicas.add(replica);
        return replica;
    }

    PeerSentinel addPeer(String id, InstanceAddress address) {
        CommandLink commandLink = sentinel.peersWith(id)
                .filter(peer -> peer.address.equals(address))
                .map(peer -> peer.commandLink)
                .findAny()
                .orElseGet(() -> new CommandLink(sentinel));
        PeerSentinel peer = new PeerSentinel(this, id, address, commandLink);
        peers.add(peer);
        return peer;
    }

    void remove(PeerSentinel peer) {
        peers.remove(peer);
        peer.close();
    }

    /** Takes another server for the primary, and the old one for a replica. Clients hear of it once it is saved. */
    void switchTo(InstanceAddress address) {
        InstanceAddress old = primary.address;
        List<InstanceAddress> others = serversBeside(address);
        // Another sentinel may give as an address what is known here by a name, which TLS checks.
        startOver(servers()
                .filter(known -> known.isName() && !address.isName() && sentinel.names.same(known, address))
                .findAny()
                .orElse(address));
        others.forEach(this::addReplica);
        sentinel.save();
        HostResolver names = sentinel.names;
        event(Level.WARNING, "+switch-master", name + " " + names.hostAndPort(old) + " " + names.hostAndPort(address));
        replicas.forEach(replica -> replica.event(Level.NOTICE, "+slave"));
    }

    /** Forgets all that was discovered. Votes and epochs stay. */
    void reset() {
        startOver(announced().address);
        List.copyOf(peers).forEach(this::remove);
        primary.event(Level.WARNING, "+reset-master");
    }

    void event(Level level, String type, String message) {
        sentinel.environment.publish(level, type, message);
        if (level == Level.WARNING && !notificationScript.isEmpty()) {
            sentinel.environment.runScript(List.of(notificationScript, type, message));
        }
    }

    /** {@code role} is this sentinel's part in the failover. */
    void runReconfigScript(String role, InstanceAddress from, InstanceAddress to) {
        if (!reconfigScript.isEmpty()) {
            HostResolver names = sentinel.names;
            sentinel.environment.runScript(List.of(
                    reconfigScript,
                    name,
                    role,
                    "start",
                    names.host(from),
                    "" + from.port(),
                    names.host(to),
                    "" + to.port()));
        }
    }

    private void startOver(InstanceAddress address) {
        primary.close();
        replicas.forEach(WatchedServer::close);
        replicas.clear();
        primary = new WatchedServer(this, address, true);
        failover = null;
        agreedDownMs = TiltClock.NEVER;
        election.stopWaiting();
        peers.forEach(PeerSentinel::forgetOpinion);
    }

    private void judgeTogether() {
        peers.forEach(primary.isDown ? PeerSentinel::askIfDue : PeerSentinel::forgetOpinion);
        long agreeing = primary.isDown
                ? 1 + peers.stream().filter(PeerSentinel::saysPrimaryIsDown).count()
                : 0;
        if (agreeing >= quorum && !isAgreedDown()) {
            agreedDownMs = sentinel.clock.nowMs();
            primary.event(Level.WARNING, "+odown", "#quorum " + agreeing + "/" + quorum);
            election.drawLots();
        } else if (agreeing < quorum && isAgreedDown()) {
            agreedDownMs = TiltClock.NEVER;
            primary.event(Level.WARNING, "-odown");
        }
    }
}
