package dev.kermes.server.cluster.bus;

/** A link's bytes are not a message. The cause never quotes them. */
final class Malformed extends Exception {
    Malformed(String cause) {
        super(cause, null, false, false);
    }

    static void unless(boolean holds, String cause) throws Malformed {
        if (!holds) {
            throw new Malformed(cause);
        }
    }
}
