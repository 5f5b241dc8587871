package dev.kermes.server.cluster.bus;

/** An operation was not carried out, and has changed nothing. */
public final class Refused extends RuntimeException {
    private final String reply;

    Refused(String reason) {
        super(reason, null, false, false);
        reply = "ERR " + reason;
    }

    /** The error for the client, with its code. It may quote the client's own arguments. */
    public String reply() {
        return reply;
    }
}
