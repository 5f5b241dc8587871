package dev.kermes.server.commands;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.Keyspace;
import java.util.ArrayList;
import java.util.List;

/** Which clients WATCH which keys, and whether those have changed since. */
final class Watches {
    /** One client's watches. */
    static final class Watcher {
        final List<DatabaseKey> keys = new ArrayList<>();
        boolean tripped;
    }

    private final Keyspace keys;
    private final Registry<DatabaseKey, Watcher> watchers = new Registry<>();

    Watches(Keyspace keys) {
        this.keys = keys;
    }

    void watch(Session session, Slice key) {
        keys.find(session.database, key); // A key whose time passed earlier goes now, and is no change.
        if (session.watcher == null) {
            session.watcher = new Watcher();
        }
        DatabaseKey watched = new DatabaseKey(session.database, key.copy());
        if (watchers.add(watched, session.watcher)) {
            session.watcher.keys.add(watched);
        }
    }

    void unwatch(Session session) {
        Watcher watcher = session.watcher;
        if (watcher != null) {
            watcher.keys.forEach(key -> watchers.remove(key, watcher));
            session.watcher = null;
        }
    }

    boolean isTripped(Session session) {
        Watcher watcher = session.watcher;
        if (watcher == null) {
            return false;
        }
        watcher.keys.forEach(watched -> keys.find(watched.database(), watched.key())); // Expiry is a change.
        return watcher.tripped;
    }

    int watchedKeys() {
        return watchers.keys().size();
    }

    void onChange(int database, Slice key) {
        if (!watchers.isEmpty()) {
            watchers.get(new DatabaseKey(database, key)).forEach(watcher -> watcher.tripped = true);
        }
    }

    void onAllKeys(int database) {
        for (DatabaseKey watched : watchers.keys()) {
            if (watched.database() == database && keys.holds(database, watched.key())) {
                onChange(database, watched.key());
            }
        }
    }
}
