package dev.kermes.server.replication;

import dev.kermes.server.keyspace.Keyspace;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Where in a replication stream a file's data stands, and the database that the stream has selected there. */
record ReplicationOffset(String id, long offset, int database) {
    /** Null unless the properties name one. */
    static @Nullable ReplicationOffset of(Map<String, String> properties, Keyspace keys) {
        String id = properties.getOrDefault("repl-id", "");
        String offset = properties.getOrDefault("repl-offset", "");
        int database = database(properties);
        boolean sound = id.matches("\\p{Alnum}{40}") && offset.matches("\\d{1,18}") && database < keys.databaseCount();
        return sound ? new ReplicationOffset(id, Long.parseLong(offset), database) : null;
    }

    static int database(Map<String, String> properties) {
        String number = properties.getOrDefault("repl-stream-db", "");
        return number.matches("\\d{1,9}") ? Integer.parseInt(number) : 0;
    }
}
