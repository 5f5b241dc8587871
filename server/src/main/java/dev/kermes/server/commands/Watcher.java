package dev.kermes.server.commands;

import java.util.HashMap;
import java.util.Map;

/** One client's watches. */
final class Watcher {
    /** Whether each key existed when it was first watched. */
    final Map<DatabaseKey, Boolean> keys = new HashMap<>();

    boolean tripped;
    long bytes;
}
