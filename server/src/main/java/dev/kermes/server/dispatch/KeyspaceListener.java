package dev.kermes.server.dispatch;

import dev.kermes.protocol.Slice;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.KeyspaceObserver;
import dev.kermes.server.pubsub.PubSub;
import dev.kermes.server.tracking.Tracking;
import java.util.Arrays;

/** All that follows a change of a key: watches trip, blocked clients become ready, notifications go out. */
public final class KeyspaceListener implements KeyspaceObserver {
    private final Keyspace keys;
    private final Watches watches;
    private final Blocking blocking;
    private final PubSub pubSub;
    private final Tracking tracking;

    /** The letters of {@code notify-keyspace-events}. */
    private String classes = "";

    public KeyspaceListener(
            Config config, Keyspace keys, Watches watches, Blocking blocking, PubSub pubSub, Tracking tracking) {
        this.keys = keys;
        this.watches = watches;
        this.blocking = blocking;
        this.pubSub = pubSub;
        this.tracking = tracking;
        config.notifyKeyspaceEvents.follow(letters -> classes = letters);
    }

    @Override
    public void onChange(int database, Slice key, Event event) {
        if (!event.isBookkeeping()) {
            watches.onChange(database, key, event);
            tracking.onChange(key, event);
        }
        if (event.canWake()) {
            blocking.onChange(database, key);
        }
        announce(database, key, event);
    }

    @Override
    public void onMiss(int database, Slice key) {
        announce(database, key, Event.KEYMISS);
    }

    @Override
    public void onAllKeys(int database) {
        watches.onAllKeys(database);
        blocking.onAllKeys(database);
        tracking.onAllKeys();
    }

    private void announce(int database, Slice key, Event event) {
        if (classes.isEmpty() || keys.context().isLoading() || classes.indexOf(event.classLetter()) < 0) {
            return;
        }
        if (classes.indexOf('K') >= 0) {
            pubSub.publish(channelOf(database, key), Slice.of(event.label()));
        }
        if (classes.indexOf('E') >= 0) {
            pubSub.publish(Slice.of("__keyevent@" + database + "__:" + event.label()), key);
        }
    }

    /** Copies the key only once: it may be large, and when it expires there is no command that could fail. */
    private static Slice channelOf(int database, Slice key) {
        Slice prefix = Slice.of("__keyspace@" + database + "__:");
        byte[] name = Arrays.copyOf(prefix.array(), prefix.length() + key.length());
        System.arraycopy(key.array(), key.offset(), name, prefix.length(), key.length());
        return Slice.of(name);
    }
}
