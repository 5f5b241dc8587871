package dev.kermes.server.memory;

/** The memory budget has no room for a block. Whatever asked for it must be left whole. */
public final class OutOfSpace extends RuntimeException {
    OutOfSpace() {
        super("The data does not fit in memory", null, false, false);
    }
}
