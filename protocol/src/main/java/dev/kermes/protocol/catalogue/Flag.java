package dev.kermes.protocol.catalogue;

import java.util.Locale;

/** What a command may do and when it may run, under the names that COMMAND reports, in its order. */
public enum Flag {
    WRITE,
    READONLY,
    /** May need more memory, so it is refused when there is none. */
    DENYOOM,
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
    /** May reach the log, although it is no write. COMMAND does not show this. */
    MAY_REPLICATE;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
