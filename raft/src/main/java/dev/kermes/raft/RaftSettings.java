package dev.kermes.raft;

import dev.kermes.raft.link.Address;
import dev.kermes.raft.link.Links;
import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Setting;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.NetworkInterface;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Set;

/** The directives of a member, checked, and the limits that follow from its heap. */
final class RaftSettings {
    static final String SECRET_FIRST =
            "members must authenticate each other when clients have to. Restart all with the same raft-secret first";

    private static final int SHORTEST_SECRET = 16;

    /** Sorted, so that all members see the same list. */
    final List<Address> members;

    final Address self;

    /** The most that one command, transaction or script may write. The leader holds it twice, a follower once. */
    final long largestWrite;

    /** With more than this uncommitted, further writes wait, and so do the sweeps and eviction. */
    final long windowBytes;

    /** Ratis keeps about four segments of the log on the heap, and an index of all its entries. */
    final long segmentBytes;

    final long mostEntries;

    private final Config config;

    RaftSettings(Config config) {
        this.config = config;
        members = config.raftMembers.get().stream()
                .map(text -> parse("raft-members", text))
                .sorted()
                .toList();
        if (Set.copyOf(members).size() < members.size()) {
            throw new BadSetting("raft-members lists a member twice");
        }
        if (config.clusterEnabled.get() || !config.replicaof.get().isEmpty()) {
            throw new BadSetting("A member of a Raft group can have neither cluster-enabled nor replicaof");
        }
        self = findSelf();
        requireSecret();
        pinDirectives();
        long heap = Runtime.getRuntime().maxMemory();
        largestWrite = Math.min(heap / 8, 640 << 20);
        windowBytes = Math.min(heap / 32, 8 << 20);
        segmentBytes = Math.min(Math.min(heap / 256, 4 << 20), config.raftCompactMinSize.get() / 4);
        mostEntries = Math.min(heap / 4000, 500_000);
    }

    /** Opens the port for other members, on the addresses of {@code bind}. */
    void listen(Links links, Links.Service service) {
        int given = config.raftPort.get().intValue();
        int port = given != 0 ? given : clientPort() + Address.MEMBERS_ABOVE_PORT;
        // Java's wildcard covers both kinds of address, and so can be bound only once.
        List<String> bind = config.bind.get().stream().anyMatch(word -> isWildcard(hostOf(word)))
                ? List.of("0.0.0.0")
                : config.bind.get();
        for (String word : bind) {
            try {
                links.listen(new InetSocketAddress(hostOf(word), port), service);
            } catch (IOException | IllegalArgumentException e) {
                if (!word.startsWith("-")) {
                    throw new BadSetting("Failed listening on port " + port + " of " + word
                            + ", for the other members: " + e.getMessage());
                }
            }
        }
    }

    private static Address parse(String directive, String text) {
        try {
            return Address.parse(text);
        } catch (IllegalArgumentException e) {
            throw new BadSetting(directive + " has '" + text + "', but " + e.getMessage());
        }
    }

    /** Where this server listens for the clients that are given its address. */
    private int clientPort() {
        boolean secure = config.tlsPort.get() == self.port() || config.port.get() == 0;
        return secure && config.tlsPort.get() != 0
                ? config.tlsPort.get().intValue()
                : config.port.get().intValue();
    }

    private Address findSelf() {
        if (config.port.get() == 0 && config.tlsPort.get() == 0) {
            throw new BadSetting("A member of a Raft group needs a fixed port, or tls-port");
        }
        List<Address> candidates = config.raftAnnounce.get().isEmpty()
                ? members.stream()
                        .filter(member -> member.port() == config.port.get() || member.port() == config.tlsPort.get())
                        .filter(member -> isOwn(member.host()))
                        .toList()
                : List.of(parse("raft-announce", config.raftAnnounce.get()));
        if (candidates.size() != 1 || !members.contains(candidates.get(0))) {
            throw new BadSetting("raft-members must list this server once, with its port and an address that it binds."
                    + " If it is reached by another address, give that in raft-announce too");
        }
        return candidates.get(0);
    }

    private boolean isOwn(String host) {
        for (InetAddress address : resolve(host)) {
            for (String word : config.bind.get()) {
                if (isWildcard(hostOf(word))
                        ? isOfThisMachine(address)
                        : resolve(hostOf(word)).contains(address)) {
                    return true;
                }
            }
        }
        return false;
    }

    /** Whoever gets in on the members' port can read and replace all the data. */
    private void requireSecret() {
        String secret = config.raftSecret.get();
        if (!secret.isEmpty() && secret.length() < SHORTEST_SECRET) {
            throw new BadSetting("raft-secret must have at least " + SHORTEST_SECRET + " characters");
        }
        boolean onLoopback = config.bind.get().stream()
                        .map(RaftSettings::hostOf)
                        .allMatch(host -> !isWildcard(host) && isLoopback(host))
                && members.stream().allMatch(member -> isLoopback(member.host()));
        boolean hasUsers = !config.requirepass.get().isEmpty()
                || !config.user.lines().isEmpty()
                || config.locate(config.aclfile) != null;
        if (secret.isEmpty() && (!onLoopback || hasUsers)) {
            throw new BadSetting("Members must authenticate each other "
                    + (onLoopback ? "when clients have to" : "beyond loopback") + ": give all the same raft-secret");
        }
        config.requirepass.follow(password -> {
            if (secret.isEmpty() && !password.isEmpty()) {
                throw new BadSetting(SECRET_FIRST);
            }
        });
    }

    private void pinDirectives() {
        if (!config.save.isGiven()) {
            config.save.set("");
        }
        pin(config.appendonly, "no", "the Raft log takes the AOF's place");
        pin(config.rdbchecksum, "yes", "damage to a snapshot must show");
        pin(config.replicaReadOnly, "yes", "a follower's own write would be in no log");
        pin(config.replicaIgnoreMaxmemory, "yes", "only the leader evicts");
        pin(config.propagationErrorBehavior, "panic-on-replicas", "a follower with other data could become the leader");
        pin(config.minReplicasToWrite, "0", "every write waits for a majority");
        for (Setting<?> setting : List.of(config.port, config.tlsPort, config.bind)) {
            pin(setting, "the other members know this one by its address");
        }
    }

    private static void pin(Setting<?> setting, String value, String reason) {
        setting.set(value);
        pin(setting, reason);
    }

    private static void pin(Setting<?> setting, String reason) {
        Object fixed = setting.get();
        setting.follow(value -> {
            if (!value.equals(fixed)) {
                throw new BadSetting("it is fixed in a Raft group, since " + reason);
            }
        });
    }

    private static String hostOf(String bindWord) {
        return bindWord.startsWith("-") ? bindWord.substring(1) : bindWord;
    }

    private static boolean isWildcard(String host) {
        return List.of("*", "::*", "0.0.0.0", "::").contains(host);
    }

    private static boolean isLoopback(String host) {
        List<InetAddress> addresses = resolve(host);
        return !addresses.isEmpty() && addresses.stream().allMatch(InetAddress::isLoopbackAddress);
    }

    private static List<InetAddress> resolve(String host) {
        try {
            return List.of(InetAddress.getAllByName(host));
        } catch (UnknownHostException notYet) {
            return List.of();
        }
    }

    private static boolean isOfThisMachine(InetAddress address) {
        try {
            return address.isLoopbackAddress() || NetworkInterface.getByInetAddress(address) != null;
        } catch (SocketException e) {
            return false;
        }
    }
}
