package dev.kermes.protocol.catalogue;

import java.util.Locale;

/** What a command may do and when it may run, under the names that COMMAND reports, in its order. */
public enum Flag {
    WRITE,
    READONLY,
    /** May need more memory, so it is refused when there is none. */
    DENYOOM,
    /** Redis has it in a module, which chooses whether it is in {@code @fast}, {@code @slow} or neither. */
    MODULE,
    ADMIN,
    PUBSUB,
    NOSCRIPT,
    BLOCKING,
    /** Runs while data is being loaded. */
    LOADING,
    STALE,
    SKIP_MONITOR,
    SKIP_SLOWLOG,
    ASKING,
    FAST,
    NO_AUTH,
    /** Its count of keys may be 0. */
    NO_MANDATORY_KEYS,
    NO_MULTI,
    ALLOW_BUSY,

    // COMMAND shows none of the rest.

    /** May reach the log, although it is no write. */
    MAY_REPLICATE,
    /** Calls a script or a function that may write. */
    CALLS_SCRIPT,
    /** Needs {@code enable-debug-command}. */
    PROTECTED,
    /** A RESP2 client may send it while it is subscribed. */
    ALLOW_SUBSCRIBED,
    /** Subscribes or unsubscribes, so its replies are messages. */
    SUBSCRIPTION,
    /** Runs at once inside a transaction, and is not queued. */
    NO_QUEUE,
    /** Runs the commands that were queued. */
    RUNS_QUEUE,
    /** Has a place in a primary's stream, although it is no write. */
    FROM_PRIMARY,
    /** A script may call it under {@code DEBUG SET-DISABLE-DENY-SCRIPTS}. */
    HARMLESS,
    /** Takes as little time as a fast command if its request and reply are short, although Redis does not call it one. */
    QUICK,
    /** Its subcommands do not use up a CLIENT CACHING that came before. */
    KEEPS_CACHING,
    /** A sentinel lacks it, although it has the other subcommands. */
    NO_SENTINEL,
    /** Saves the data, unless it is told NOSAVE. */
    SAVES;

    /** Whether COMMAND shows it. */
    public boolean isShown() {
        return compareTo(MAY_REPLICATE) < 0;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
