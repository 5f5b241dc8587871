package dev.kermes.server.keyspace;

import dev.kermes.protocol.Slice;

/** The "after" hook: it hears of every change. It must not change the keyspace. */
public interface KeyspaceObserver {
    KeyspaceObserver NONE = new KeyspaceObserver() {};

    /** The slice is valid only during the call. */
    default void onChange(int database, Slice key, Event event) {}

    /** A command looked for a key to read, and found none. */
    default void onMiss(int database, Slice key) {}

    /** Called before a flush, and both before and after a swap: whatever keys the database has now go, or came. */
    default void onAllKeys(int database) {}
}
