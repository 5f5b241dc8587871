package dev.kermes.server.value;

import dev.kermes.protocol.rdb.BloomShape;
import java.util.Arrays;
import java.util.function.Function;
import dev.kermes.server.type.bloom.BloomFilter;
import dev.kermes.server.type.hash.HashValue;
import dev.kermes.server.type.list.ListValue;
import dev.kermes.server.type.set.SetValue;
import dev.kermes.server.type.stream.StreamValue;
import dev.kermes.server.type.zset.ZSetValue;

/** One of the types that a key can hold. A cell of length 0 in its first encoding is an empty value. */
public final class ValueType<T extends Value> {
    public static final ValueType<StringValue> STRING =
            new ValueType<>("string", "SET", Encoding.STRING, cell -> cell.text);
    public static final ValueType<ListValue> LIST =
            new ValueType<>("list", "RPUSH", Encoding.PACKED_LIST, ListValue::in);
    public static final ValueType<HashValue> HASH =
            new ValueType<>("hash", "HSET", Encoding.PACKED_HASH, HashValue::in);
    public static final ValueType<SetValue> SET = new ValueType<>("set", "SADD", Encoding.INTEGER_SET, SetValue::in);
    public static final ValueType<ZSetValue> SORTED_SET =
            new ValueType<>("zset", "ZADD", Encoding.PACKED_SORTED_SET, ZSetValue::new);
    public static final ValueType<StreamValue> STREAM =
            new ValueType<>("stream", "XADD", Encoding.STREAM, StreamValue::new);
    public static final ValueType<BloomFilter> BLOOM_FILTER =
            new ValueType<>(BloomShape.TYPE, "BF.LOADCHUNK", Encoding.BLOOM_FILTER, BloomFilter::new);

    private static final ValueType<?>[] BY_ENCODING =
            Arrays.stream(Encoding.values()).map(ValueType::find).toArray(ValueType<?>[]::new);

    private final String label;
    private final String addCommand;
    private final Encoding firstEncoding;
    private final Function<Cell, T> view;

    private ValueType(String label, String addCommand, Encoding firstEncoding, Function<Cell, T> view) {
        this.label = label;
        this.addCommand = addCommand;
        this.firstEncoding = firstEncoding;
        this.view = view;
    }

    public static ValueType<?> of(Encoding encoding) {
        return BY_ENCODING[encoding.code()];
    }

    private static ValueType<?> find(Encoding encoding) {
        return switch (encoding) {
            case STRING, EDITED_STRING -> STRING;
            case PACKED_LIST, CHAINED_LIST -> LIST;
            case PACKED_HASH, TABLE_HASH, EXPIRING_PACKED_HASH, EXPIRING_TABLE_HASH -> HASH;
            case INTEGER_SET, PACKED_SET, TABLE_SET -> SET;
            case PACKED_SORTED_SET, TREE_SORTED_SET -> SORTED_SET;
            case STREAM -> STREAM;
            case BLOOM_FILTER -> BLOOM_FILTER;
        };
    }

    /** What TYPE says. */
    public String label() {
        return label;
    }

    /** The command that takes a key and then {@link Elements}. */
    public String addCommand() {
        return addCommand;
    }

    public Encoding firstEncoding() {
        return firstEncoding;
    }

    public T view(Cell cell) {
        return view.apply(cell);
    }
}
