package dev.kermes.server.commands;

import java.util.Set;

/** The commands of Redis 7.4 that the catalogue lacks. A config or ACL file that restricts them must still load. */
public final class RedisNames {
    private static final Set<String> LACKING =
            Set.of("failover migrate psync replconf replicaof restore-asking script|debug slaveof sync wait waitaof"
                    .split(" ", -1));

    private RedisNames() {}

    /** The label is in lower case, as in {@code script|debug}. */
    public static boolean has(String label) {
        return LACKING.contains(label) || label.matches("debug\\|[\\w-]+"); // Redis takes any word after DEBUG.
    }
}
