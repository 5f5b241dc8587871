package dev.kermes.server.type.stream;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.StreamId;
import dev.kermes.server.memory.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.LongFunction;
import java.util.function.Predicate;

/**
 * The groups of a stream, or the consumers of a group, by name. Each has a number that never changes: a part of its
 * name's hash, then a byte that sets it apart from others with the same. Its scope is the group's number in the upper
 * half, and the consumer's or 0 in the lower. So one ordered tree finds both by name and by number, and has each group
 * just before its consumers.
 */
final class GroupIndex {
    private static final int HASH_BITS = 0x7fffff00;
    private static final int RIVALS = 0xff;

    private final Memory memory;
    private final IdTree names;
    private final long base;
    private final int shift;

    private GroupIndex(StreamValue stream, long base, int shift) {
        memory = stream.memory;
        names = stream.names();
        this.base = base;
        this.shift = shift;
    }

    static GroupIndex ofGroups(StreamValue stream) {
        return new GroupIndex(stream, 0, Integer.SIZE);
    }

    static GroupIndex ofConsumers(StreamGroup group) {
        return new GroupIndex(group.stream, group.scope, 0);
    }

    static long groupScope(long scope) {
        return scope >>> Integer.SIZE << Integer.SIZE;
    }

    /** Returns the item, or 0. */
    long find(Slice name) {
        long home = memory.hash(name) & HASH_BITS;
        long item = first(home + 1, home + RIVALS);
        while (item != 0 && !GroupRecord.isNamed(memory, names.block(item), name)) {
            item = first(number(item) + 1, home + RIVALS);
        }
        return item;
    }

    /** Adds a name that is absent, with fields of zeros, and returns its item. */
    long add(Slice name, int fieldBytes) {
        long home = memory.hash(name) & HASH_BITS;
        for (long number = home + 1; number <= home + RIVALS; number++) {
            if (first(number, number) == 0) {
                return names.add(base | number << shift, StreamId.MIN, GroupRecord.allocate(memory, name, fieldBytes));
            }
        }
        throw new IllegalStateException("More than a billion names");
    }

    /** Any item, or 0. */
    long any() {
        return first(1, Integer.MAX_VALUE);
    }

    /** In the order of their names. */
    <T extends GroupRecord> List<T> list(LongFunction<T> view, Predicate<T> wanted) {
        Map<Slice, T> byName = new TreeMap<>();
        for (long item = any(); item != 0; item = first(number(item) + 1, Integer.MAX_VALUE)) {
            T record = view.apply(item);
            if (wanted.test(record)) {
                byName.put(record.name(), record);
            }
        }
        return new ArrayList<>(byName.values());
    }

    private long first(long lowest, long highest) {
        long item = lowest > highest ? 0 : names.ceiling(base | lowest << shift, StreamId.MIN);
        return item != 0 && names.scope(item) <= (base | highest << shift) ? item : 0;
    }

    private long number(long item) {
        return (int) (names.scope(item) >>> shift);
    }
}
