package dev.kermes.server.dispatch;

import dev.kermes.protocol.Slice;
import dev.kermes.server.keyspace.DatabaseKey;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.session.KeyRegistry;
import dev.kermes.server.session.Session;
import dev.kermes.server.session.Watcher;

/** Which clients WATCH which keys, and whether those have changed since. */
public final class Watches {
    private final Keyspace keys;
    private final KeyRegistry<DatabaseKey, Watcher> watchers = new KeyRegistry<>();

    public Watches(Keyspace keys) {
        this.keys = keys;
    }

    void watch(Session session, Slice key) {
        boolean exists =
                keys.find(session.database, key) != null; // A key whose time passed earlier goes now, and is no change.
        if (session.watcher == null) {
            session.watcher = new Watcher();
        }
        DatabaseKey watched = new DatabaseKey(session.database, key.copy());
        if (watchers.add(watched, session.watcher)) {
            session.watcher.keys.put(watched, exists);
            session.watcher.bytes += (long) KeyRegistry.ENTRY_BYTES + key.length();
        }
    }

    void unwatch(Session session) {
        Watcher watcher = session.watcher;
        if (watcher != null) {
            watcher.keys.keySet().forEach(key -> watchers.remove(key, watcher));
            session.watcher = null;
        }
    }

    boolean isTripped(Session session) {
        Watcher watcher = session.watcher;
        if (watcher == null) {
            return false;
        }
        // Expiry is a change, even where the key is only hidden.
        watcher.keys.forEach((watched, existed) -> {
            boolean gone = keys.find(watched.database(), watched.key()) == null;
            watcher.tripped |= existed && gone;
        });
        return watcher.tripped;
    }

    public int watchedKeys() {
        return watchers.keys().size();
    }

    void onChange(int database, Slice key, Event event) {
        if (!watchers.isEmpty()) {
            trip(new DatabaseKey(database, key), event != Event.EXPIRED);
        }
    }

    void onAllKeys(int database) {
        for (DatabaseKey watched : watchers.keys()) {
            if (watched.database() == database) {
                trip(watched, keys.holdsLive(database, watched.key()));
            }
        }
    }

    /** SWAPDB can bring in a key whose time has passed, which changes nothing for those who saw none. */
    private void trip(DatabaseKey key, boolean live) {
        for (Watcher watcher : watchers.get(key)) {
            watcher.tripped |= live || watcher.keys.getOrDefault(key, false);
        }
    }
}
