package dev.kermes.server.keyspace;

/** What the keyspace has seen, for INFO and the rules for saving. */
public final class Counters {
    public long hits;
    public long misses;
    public long expired;

    /** Never reset: savers remember the figure that their file reflects. */
    public long changes;

    public void reset() {
        hits = 0;
        misses = 0;
        expired = 0;
    }
}
