package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;

/**
 * Removes the keys of a slot that belongs to another node now. The log and replicas are told, and watches trip, but no
 * notification goes out: to the cluster's clients, the keys have only moved.
 */
public final class SlotSweep {
    private SlotSweep() {}

    /** Call it between commands. */
    public static void remove(Keyspace keys, Slice key) {
        keys.begin(0);
        Entry entry = keys.findEvenIfDue(key);
        if (entry != null) {
            keys.writes.remove(entry, Reclaimer.Cause.REPLACEMENT);
            keys.counters().changes++;
            keys.effects().logRemoval(0, key);
            keys.writes.observer.onChange(0, key, Event.UNANNOUNCED);
        }
    }
}
