package dev.kermes.server.keyspace;

/** Ends a command with an error reply. Throw it before changing anything. */
public final class Refusal extends RuntimeException {
    private final String reply;

    /** The reply starts with its code, such as {@code ERR}. */
    public Refusal(String reply) {
        super(reply, null, false, false);
        this.reply = reply;
    }

    public static Refusal wrongType() {
        return new Refusal("WRONGTYPE Operation against a key holding the wrong kind of value");
    }

    public static Refusal syntax() {
        return new Refusal("ERR syntax error");
    }

    public static Refusal noSuchKey() {
        return new Refusal("ERR no such key");
    }

    public static Refusal notAnInteger() {
        return new Refusal("ERR value is not an integer or out of range");
    }

    public static Refusal notAFloat() {
        return new Refusal("ERR value is not a valid float");
    }

    public String reply() {
        return reply;
    }
}
