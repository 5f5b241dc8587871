package dev.kermes.server.value;

/** How a value is laid out in its cell. */
public enum Encoding {
    /** A string that was stored whole. {@link StringValue#encodingName} tells more. */
    STRING("embstr"),
    /** A string that has been edited in place, and may have room to grow. */
    EDITED_STRING("raw"),
    PACKED_LIST("listpack"),
    CHAINED_LIST("quicklist"),
    INTEGER_SET("intset"),
    PACKED_SET("listpack"),
    TABLE_SET("hashtable"),
    PACKED_SORTED_SET("listpack"),
    /** Redis's word for an ordered index beside a table, which clients test for. */
    TREE_SORTED_SET("skiplist"),
    STREAM("stream"),
    BLOOM_FILTER("raw"),
    PACKED_HASH("listpack"),
    EXPIRING_PACKED_HASH("listpackex"),
    EXPIRING_TABLE_HASH("hashtable"),
    TABLE_HASH("hashtable");

    private static final Encoding[] BY_CODE = values();

    private final String label;

    Encoding(String label) {
        this.label = label;
    }

    public static Encoding of(int code) {
        return BY_CODE[code];
    }

    /** A number for the header of an entry. It never reaches a file. */
    @SuppressWarnings("EnumOrdinal")
    public int code() {
        return ordinal();
    }

    /** What OBJECT ENCODING says. */
    public String label() {
        return label;
    }

    /** Whether the cell starts with the header of a table of names. */
    public boolean hasTable() {
        return this == TABLE_SET || this == TREE_SORTED_SET || this == TABLE_HASH || this == EXPIRING_TABLE_HASH;
    }

    /** Whether it is a hash in which a field has, or once had, a deadline. */
    public boolean hasFieldDeadlines() {
        return this == EXPIRING_PACKED_HASH || this == EXPIRING_TABLE_HASH;
    }

    /** Whether the value owns blocks outside its cell. */
    public boolean isLarge() {
        return this == CHAINED_LIST || this == STREAM || this == BLOOM_FILTER || hasTable();
    }
}
