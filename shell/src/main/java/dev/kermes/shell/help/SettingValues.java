package dev.kermes.shell.help;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The words that the settings of Kermes and Redis choose from. No server lists them for a client. */
public final class SettingValues {
    private static final String LEVELS = "debug verbose notice warning nothing";
    private static final String SHUTDOWN = "default save nosave now force";
    private static final Map<String, String> CHOICES = Map.ofEntries(
            Map.entry("acl-pubsub-default", "resetchannels allchannels"),
            Map.entry("appendfsync", "always everysec no"),
            Map.entry("cluster-preferred-endpoint-type", "ip hostname unknown-endpoint"),
            Map.entry("cluster-slot-stats-enabled", "yes no cpu net mem"),
            Map.entry("log-format", "legacy logfmt json"),
            Map.entry("log-timestamp-format", "legacy iso8601 milliseconds"),
            Map.entry("loglevel", LEVELS),
            Map.entry(
                    "maxmemory-policy",
                    "noeviction allkeys-lru allkeys-lrm allkeys-lfu allkeys-random volatile-lru volatile-lrm volatile-lfu volatile-random volatile-ttl"),
            Map.entry("oom-score-adj", "no yes relative absolute"),
            Map.entry("propagation-error-behavior", "ignore panic panic-on-replicas"),
            Map.entry("repl-diskless-load", "disabled on-empty-db swapdb flushdb flush-before-load"),
            Map.entry("sanitize-dump-payload", "no yes clients"),
            Map.entry("shutdown-on-sigint", SHUTDOWN),
            Map.entry("shutdown-on-sigterm", SHUTDOWN),
            Map.entry("ts-duplicate-policy", "block first last min max sum"),
            Map.entry("ts-encoding", "compressed uncompressed"),
            Map.entry("ts-libmr-protocol", "internal gears"),
            Map.entry("tls-auth-clients-user", "CN URI off"),
            Map.entry("tls-auth-clients", "yes no optional"));

    private SettingValues() {}

    /** For a setting that takes any value, its present one is the place to start from, unless it is a password. */
    public static List<String> of(String setting, String present) {
        String name = setting.toLowerCase(Locale.ROOT);
        String choices = CHOICES.getOrDefault(name, present.equals("yes") || present.equals("no") ? "yes no" : "");
        if (!choices.isEmpty()) {
            return List.of(choices.split(" ", -1));
        }
        return present.isEmpty() || name.matches(".*(pass|auth|secret).*") ? List.of() : List.of(present);
    }
}
