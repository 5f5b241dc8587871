package dev.kermes.server.cluster.bus;

/** A link's bytes are not a message. The cause never quotes them. */
final class MalformedMessageException extends Exception {
    MalformedMessageException(String cause) {
        super(cause, null, false, false);
    }

    static void unless(boolean holds, String cause) throws MalformedMessageException {
        if (!holds) {
            throw new MalformedMessageException(cause);
        }
    }
}
