package dev.kermes.server.keyspace;

/** Work that the server's thread does between commands, in steps short enough that no client notices. */
public interface Upkeep {
    /** Called ten times a second. */
    default void tick() {}

    /**
     * Does a small fraction of a millisecond of any work that is waiting. Returns whether more is. It is called on every
     * turn of the loop, so it must be quick when there is none.
     */
    default boolean step() {
        return false;
    }
}
