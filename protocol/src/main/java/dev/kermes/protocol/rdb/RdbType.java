package dev.kermes.protocol.rdb;

import java.util.Locale;

/** What a value is, however it is encoded. */
public enum RdbType {
    STRING,
    LIST,
    SET,
    ZSET,
    HASH,
    STREAM,
    MODULE;

    /** As TYPE spells it. */
    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
