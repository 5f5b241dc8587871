package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;

/** The key that is being read. The reader refills it for the next one. */
public final class RdbKey {
    private static final int MAX_SHOWN = 200;

    final StringHolder name = new StringHolder();
    RdbEncoding encoding = RdbEncoding.STRING;
    int database;
    long expiresAtMs = Rdb.NONE;
    long idleSeconds = Rdb.NONE;
    long frequency = Rdb.NONE;
    long start;
    long nameStart;
    long valueStart;

    RdbKey() {}

    /** A name for a message: quoted, and cut short if it is long. */
    public static String show(Slice name) {
        return name.length() <= MAX_SHOWN ? Quoting.quote(name) : Quoting.quote(name.part(0, MAX_SHOWN)) + "...";
    }

    public int database() {
        return database;
    }

    public Slice name() {
        return name.view;
    }

    public RdbType type() {
        return encoding.type();
    }

    public RdbEncoding encoding() {
        return encoding;
    }

    /** Unix time, which may have passed, or {@link Rdb#NONE}. */
    public long expiresAtMs() {
        return expiresAtMs;
    }

    /** For LRU eviction, or {@link Rdb#NONE}. */
    public long idleSeconds() {
        return idleSeconds;
    }

    /** The LFU counter, or {@link Rdb#NONE}. */
    public long frequency() {
        return frequency;
    }

    /** The offset of the record, which begins with the expiry if there is one. */
    public long start() {
        return start;
    }

    /** The offset after the encoding's byte. */
    public long nameStart() {
        return nameStart;
    }

    /** The offset after the name. */
    public long valueStart() {
        return valueStart;
    }
}
