package dev.kermes.server.value;

import java.util.List;
import java.util.Objects;

/** One of the ways in which a type lays out a value in its cell. Each is a constant of its {@link ValueType}. */
public final class Encoding {
    /** The header of an entry has room for so many codes. */
    public static final int CODES = 64;

    /** What the keyspace must know of a layout. */
    public enum Trait {
        /** The value owns blocks outside its cell. */
        LARGE,
        /** The cell starts with the header of a table of names, so the value is also large. */
        TABLE,
        /** Commands name what is in that table right after the key, and not in their last word. */
        FIELDS,
        /** A field has, or once had, a deadline. The value is {@link ExpiringFields}. */
        FIELD_DEADLINES,
        /** The database finds the key by terms of the value, too. */
        INDEXED
    }

    private final int code;
    private final String label;
    private final boolean large;
    private final boolean table;
    private final boolean fields;
    private final boolean fieldDeadlines;
    private final boolean indexed;

    public Encoding(int code, String label, Trait... traits) {
        List<Trait> all = List.of(traits);
        this.code = Objects.checkIndex(code, CODES);
        this.label = label;
        table = all.contains(Trait.TABLE);
        large = table || all.contains(Trait.LARGE);
        fields = all.contains(Trait.FIELDS);
        fieldDeadlines = all.contains(Trait.FIELD_DEADLINES);
        indexed = all.contains(Trait.INDEXED);
    }

    /** A number for the header of an entry, which no other encoding has. It never reaches a file. */
    public int code() {
        return code;
    }

    /** What OBJECT ENCODING says. */
    public String label() {
        return label;
    }

    public boolean isLarge() {
        return large;
    }

    public boolean hasTable() {
        return table;
    }

    public boolean hasFields() {
        return fields;
    }

    public boolean hasFieldDeadlines() {
        return fieldDeadlines;
    }

    public boolean isIndexed() {
        return indexed;
    }
}
