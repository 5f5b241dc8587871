package dev.kermes.server.sentinel;

import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The Sentinel protocol, as a state machine. It knows sockets, the disk and the clock only as {@link SentinelEnvironment}, and moves
 * only when it is called: ten times a second, by a reply, or by a command.
 */
final class Sentinel {
    /** The answer to another sentinel's question about a primary. */
    record Opinion(boolean isDown, Vote vote) {
        static final Opinion NONE = new Opinion(false, Vote.NONE);
    }

    static final int CRASH_AFTER_ELECTION = 1;
    static final int CRASH_AFTER_PROMOTION = 2;

    /** No real history is further ahead. Without a limit, one bad message could use up all epochs for good. */
    private static final long MAX_EPOCH_LEAP = 1L << 32;

    private static final long SAVE_RETRY_MS = 1000;

    final SentinelEnvironment environment;
    final TiltClock clock;
    final HostResolver names;
    final Discovery discovery;
    final Map<String, Group> groups = new LinkedHashMap<>();
    String id;

    /** The highest epoch that it has heard of. */
    long epoch;

    String announceIp = "";
    int announcePort;
    boolean deniesScriptChanges = true;

    /** For other sentinels. Without a password here, they are taken to have this one's. */
    Login login = Login.NONE;

    String ownPassword = "";
    int crashes;

    private boolean isUnsaved;
    private long failedSaveMs = TiltClock.NEVER;

    Sentinel(SentinelEnvironment environment) {
        this.environment = environment;
        clock = new TiltClock(environment);
        names = new HostResolver(environment, clock);
        discovery = new Discovery(this);
        byte[] random = new byte[20];
        environment.random().nextBytes(random);
        id = HexFormat.of().formatHex(random);
    }

    void tick() {
        clock.read();
        if (clock.since(failedSaveMs) >= SAVE_RETRY_MS) {
            saveIfBehind();
        }
        groups.values().forEach(Group::tick);
        names.forgetUnused();
    }

    /** {@code candidate} is {@link Vote#NOBODY} if no vote is asked for. */
    Opinion opinion(InstanceAddress primary, long epoch, String candidate) {
        var unused = names.isReady(primary); // The question will come again.
        for (Group group : groups.values()) {
            if (names.same(group.primary.address, primary)) {
                Vote vote = Hello.isId(candidate) ? group.election.request(candidate, epoch) : Vote.NONE;
                return new Opinion(group.primary.isDown && !clock.isTilted(), vote);
            }
        }
        return Opinion.NONE;
    }

    boolean isPlausible(long otherEpoch) {
        return otherEpoch >= 0 && otherEpoch <= StateFile.MAX_EPOCH && otherEpoch - epoch <= MAX_EPOCH_LEAP;
    }

    /** The one sentinel, as each group knows it. */
    Stream<PeerSentinel> peersWith(String peerId) {
        return groups.values().stream()
                .flatMap(group -> group.peers.stream())
                .filter(peer -> peer.runId.equals(peerId));
    }

    Login peerLogin() {
        return login.password().isEmpty() ? new Login("", ownPassword) : login;
    }

    /** Returns false if the state is not on disk. It is then tried again every second. */
    boolean save() {
        isUnsaved = !environment.save();
        failedSaveMs = isUnsaved ? clock.nowMs() : TiltClock.NEVER;
        return !isUnsaved;
    }

    void saveIfBehind() {
        if (isUnsaved) {
            save();
        }
    }

    /** For what can be learnt again. However many messages bring news, they cost one write in a tick. */
    void saveSoon() {
        isUnsaved = true;
    }

    void crashIfAsked(int moment) {
        if ((crashes & moment) != 0) {
            environment.crash();
        }
    }
}
