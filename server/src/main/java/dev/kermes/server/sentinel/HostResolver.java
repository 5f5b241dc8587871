package dev.kermes.server.sentinel;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** What host names stand for. Lookups happen elsewhere, and until one is answered the last answer holds. */
final class HostResolver {
    private static final int MAX_NAMES = 4096;
    private static final long RETRY_MS = 1000;
    private static final long UNUSED_MS = 60_000;

    private static final class Name {
        @Nullable
        String ip;

        boolean asking;
        long answeredMs = TiltClock.NEVER;
        long usedMs;
    }

    private final SentinelEnvironment environment;
    private final TiltClock clock;
    private final Map<String, Name> names = new HashMap<>();

    /** Whether names are accepted and looked up at all. */
    boolean resolves;

    /** Whether clients and servers are given names, not what they stand for. */
    boolean announces;

    HostResolver(SentinelEnvironment environment, TiltClock clock) {
        this.environment = environment;
        this.clock = clock;
    }

    /** The last answer, which is also kept from being forgotten. */
    @Nullable
    String ipOf(InstanceAddress address) {
        if (!address.isName()) {
            return address.host();
        }
        Name name = names.get(address.host());
        if (name == null) {
            return null;
        }
        name.usedMs = clock.nowMs();
        return name.ip;
    }

    /** Whether the address can be compared with others. If that takes a lookup, this starts it. */
    boolean isReady(InstanceAddress address) {
        if (!address.isName()) {
            return true;
        }
        if (ipOf(address) == null) {
            refresh(address);
        }
        Name name = names.get(address.host());
        return resolves && name != null && name.answeredMs != TiltClock.NEVER;
    }

    /** Looks the name up again: a server that is out of reach may have moved. */
    void refresh(InstanceAddress address) {
        if (!address.isName() || !resolves || (names.size() >= MAX_NAMES && !names.containsKey(address.host()))) {
            return;
        }
        Name name = entry(address);
        if (!name.asking && clock.since(name.answeredMs) >= RETRY_MS) {
            name.asking = true;
            environment.lookUp(address.host(), ip -> learn(address, ip));
        }
    }

    void learn(InstanceAddress address, @Nullable String ip) {
        Name name = entry(address);
        if (ip == null && name.answeredMs == TiltClock.NEVER) {
            environment.warn("Failed to resolve hostname '" + address.host() + "'");
        }
        name.ip = ip == null ? name.ip : ip;
        name.asking = false;
        name.answeredMs = clock.nowMs();
    }

    boolean same(InstanceAddress one, InstanceAddress other) {
        if (one.port() != other.port()) {
            return false;
        }
        String ip = ipOf(one);
        return one.host().equalsIgnoreCase(other.host()) || (ip != null && ip.equals(ipOf(other)));
    }

    /** The host as others are told it. */
    String host(InstanceAddress address) {
        return announces ? address.host() : Objects.requireNonNullElse(ipOf(address), address.host());
    }

    String hostAndPort(InstanceAddress address) {
        return host(address) + " " + address.port();
    }

    /** The host for the config file. A name stays while it can be read back, since what it stands for may change. */
    String savedHost(InstanceAddress address) {
        return resolves ? address.host() : Objects.requireNonNullElse(ipOf(address), address.host());
    }

    void forgetUnused() {
        names.values().removeIf(name -> !name.asking && clock.since(name.usedMs) > UNUSED_MS);
    }

    private Name entry(InstanceAddress address) {
        Name name = names.computeIfAbsent(address.host(), absent -> new Name());
        name.usedMs = clock.nowMs();
        return name;
    }
}
