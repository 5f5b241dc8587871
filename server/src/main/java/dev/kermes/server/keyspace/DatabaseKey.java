package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;

/** A key in a database. It is comparable so that a hash map stays quick when a client picks keys that collide. */
public record DatabaseKey(int database, Slice key) implements Comparable<DatabaseKey> {
    @Override
    public int compareTo(DatabaseKey other) {
        return database != other.database ? Integer.compare(database, other.database) : key.compareTo(other.key);
    }
}
