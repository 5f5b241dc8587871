package dev.kermes.server.commands;

import java.util.Set;

/** The commands of Redis 7.4 that the catalogue lacks. A config or ACL file that restricts them must still load. */
public final class RedisNames {
    /** A name without a bar stands for its subcommands too. */
    private static final Set<String> LACKING = Set.of("""
            asking cluster debug failover lolwut module pfdebug pfselftest psync readonly readwrite replconf \
            replicaof restore-asking role slaveof sync wait waitaof memory|malloc-stats script|debug\
            """.split(" "));

    private RedisNames() {}

    /** The label is in lower case, as in {@code cluster|slots}. */
    public static boolean has(String label) {
        return LACKING.contains(label) || LACKING.contains(label.replaceFirst("\\|[\\w-]+$", ""));
    }
}
