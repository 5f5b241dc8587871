package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;

/**
 * Removes the keys of a slot that belongs to another node now. The log and replicas are told, and watches trip, but no
 * notification goes out: to the cluster's clients, the keys have only moved.
 */
public final class SlotSweep {
    private SlotSweep() {}

    /** The key goes even if its time has passed, and even during a pause. */
    public static void remove(Keyspace keys, Slice key) {
        Database database = keys.database(0);
        long hash = keys.hash(key);
        long block = database.index.find(key, hash);
        if (block != 0) {
            keys.writes.remove(keys.newView().point(database, block, hash), LazyFreer.Cause.REPLACEMENT);
            keys.counters().changes++;
            keys.effects().logRemoval(0, key);
            keys.writes.observer.onChange(0, key, Event.UNANNOUNCED);
        }
    }
}
