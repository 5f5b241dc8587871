package dev.kermes.server.keyspace;

/** Ends a command with an error reply. Throw it before changing anything. */
public final class Refusal extends RuntimeException {
    private final String reply;
    private boolean changesLogged;

    /** The reply starts with its code, such as {@code ERR}. */
    public Refusal(String reply) {
        super(reply, null, false, false);
        this.reply = reply;
    }

    /** For a command that has done part of its work, and has logged the effects of that. */
    public static Refusal afterLoggedChanges(String reply) {
        Refusal refusal = new Refusal(reply);
        refusal.changesLogged = true;
        return refusal;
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

    public boolean areChangesLogged() {
        return changesLogged;
    }

    public String reply() {
        return reply;
    }
}
