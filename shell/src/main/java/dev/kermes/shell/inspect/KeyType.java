package dev.kermes.shell.inspect;

import dev.kermes.shell.io.Units;
import java.util.List;
import java.util.stream.Stream;

/**
 * A type as TYPE names it, and how a key of it is measured.
 *
 * @param lengthCommand empty for a type that has none
 */
public record KeyType(String name, String lengthCommand, String unit) {
    /** The types that every server has. */
    static final List<KeyType> CLASSIC = List.of(
            new KeyType("string", "STRLEN", "bytes"),
            new KeyType("list", "LLEN", "items"),
            new KeyType("hash", "HLEN", "fields"),
            new KeyType("set", "SCARD", "members"),
            new KeyType("zset", "ZCARD", "members"),
            new KeyType("stream", "XLEN", "entries"));

    private static final List<KeyType> NEWER = List.of(
            new KeyType("array", "ARCOUNT", "elements"), //
            new KeyType("vectorset", "VCARD", "elements"));

    public static final List<String> NAMES = List.of("string", "list", "hash", "set", "zset", "stream", "array");

    public static KeyType named(String name) {
        return Stream.concat(CLASSIC.stream(), NEWER.stream())
                .filter(type -> type.name.equals(name))
                .findFirst()
                .orElseGet(() -> new KeyType(name, "", "?"));
    }

    public boolean hasLength() {
        return !lengthCommand.isEmpty();
    }

    /** A length with its unit. */
    public String spell(long length) {
        return unit.equals("bytes") ? Units.bytes(length) : Units.count(length, unit);
    }
}
