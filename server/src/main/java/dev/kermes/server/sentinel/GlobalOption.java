package dev.kermes.server.sentinel;

import org.jspecify.annotations.Nullable;

/** A setting of the whole sentinel, as the config file and SENTINEL CONFIG name it. */
enum GlobalOption implements SentinelOption {
    RESOLVE_HOSTNAMES,
    ANNOUNCE_HOSTNAMES,
    ANNOUNCE_IP,
    ANNOUNCE_PORT,
    SENTINEL_USER,
    SENTINEL_PASS,
    /** Only the file can set this. */
    DENY_SCRIPTS_RECONFIG;

    static @Nullable GlobalOption named(String word) {
        return SentinelOption.named(word, values());
    }

    boolean accepts(String value) {
        return switch (this) {
            case RESOLVE_HOSTNAMES, ANNOUNCE_HOSTNAMES, DENY_SCRIPTS_RECONFIG -> value.matches("(?i)yes|no");
            case ANNOUNCE_IP -> value.isEmpty() || InstanceAddress.isHost(value);
            case ANNOUNCE_PORT -> Numbers.parse(value) >= 0 && Numbers.parse(value) <= 65_535;
            case SENTINEL_USER, SENTINEL_PASS -> StateFile.fits(value);
        };
    }

    void set(Sentinel sentinel, String value) {
        boolean yes = value.equalsIgnoreCase("yes");
        switch (this) {
            case RESOLVE_HOSTNAMES -> sentinel.names.resolves = yes;
            case ANNOUNCE_HOSTNAMES -> sentinel.names.announces = yes;
            case DENY_SCRIPTS_RECONFIG -> sentinel.deniesScriptChanges = yes;
            case ANNOUNCE_IP -> sentinel.announceIp = value;
            case ANNOUNCE_PORT -> sentinel.announcePort = (int) Numbers.parse(value);
            case SENTINEL_USER, SENTINEL_PASS -> {
                Login login = sentinel.login;
                sentinel.login = this == SENTINEL_USER ? login.withUser(value) : login.withPassword(value);
                sentinel.groups.values().forEach(group -> group.peers.forEach(PeerSentinel::reconnect));
            }
        }
    }

    String get(Sentinel sentinel) {
        return switch (this) {
            case RESOLVE_HOSTNAMES -> sentinel.names.resolves ? "yes" : "no";
            case ANNOUNCE_HOSTNAMES -> sentinel.names.announces ? "yes" : "no";
            case DENY_SCRIPTS_RECONFIG -> sentinel.deniesScriptChanges ? "yes" : "no";
            case ANNOUNCE_IP -> sentinel.announceIp;
            case ANNOUNCE_PORT -> "" + sentinel.announcePort;
            case SENTINEL_USER -> sentinel.login.user();
            case SENTINEL_PASS -> sentinel.login.password();
        };
    }
}
