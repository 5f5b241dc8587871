package dev.kermes.server.session;

import dev.kermes.server.keyspace.DatabaseKey;
import java.util.HashMap;
import java.util.Map;

/** One client's watches. */
public final class Watcher {
    /** Whether each key existed when it was first watched. */
    public final Map<DatabaseKey, Boolean> keys = new HashMap<>();

    public boolean tripped;
    public long bytes;
}
