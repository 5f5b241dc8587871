package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.structure.MemberTable;
import dev.kermes.server.structure.ScoreTree;
import dev.kermes.server.structure.TreeTable;
import dev.kermes.server.value.Cell;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/**
 * The names of a vector set's elements, in a table for finding them and a tree for VRANGE, at the start of the cell. Each
 * is an item whose value is the number of its node and then its attributes.
 */
final class ElementNames {
    /** The tree orders items of equal scores by name. */
    private static final double SCORE = 0;

    private static final int BATCH = 256;

    private final Memory memory;
    private final MemberTable members;
    private final ScoreTree tree;

    ElementNames(Cell cell) {
        memory = cell.memory();
        members = MemberTable.in(cell);
        tree = TreeTable.tree(cell);
    }

    long size() {
        return members.table.size();
    }

    /** Returns the item, or 0. */
    long find(Slice name) {
        return members.find(name);
    }

    Slice name(long item) {
        return members.name(item);
    }

    int number(long item) {
        return memory.getInt(members.valueAddress(item));
    }

    void setNumber(long item, int number) {
        memory.putInt(members.valueAddress(item), number);
    }

    int attributeBytes(long item) {
        return members.valueLength(item) - Integer.BYTES;
    }

    Slice attributes(long item) {
        return memory.read(members.valueAddress(item) + Integer.BYTES, attributeBytes(item));
    }

    /** Adds a name that is absent, and returns its item. If it fails, nothing changed. */
    long add(Slice name, int number, Slice attributes) {
        long hash = memory.hash(name);
        members.table.makeRoom(hash);
        long item = newItem(name, number, attributes);
        members.table.add(hash, item);
        try {
            tree.insert(SCORE, name, item);
        } catch (OutOfSpace e) {
            members.remove(hash, item);
            throw e;
        }
        return item;
    }

    /** Returns the item that takes the place of this one. If it fails, nothing changed. */
    long setAttributes(Slice name, long item, Slice attributes) {
        long replacement = newItem(name, number(item), attributes);
        tree.replace(SCORE, name, item, replacement);
        members.table.replace(memory.hash(name), item, replacement);
        memory.free(item);
        return replacement;
    }

    void remove(Slice name, long item) {
        tree.remove(SCORE, name, item);
        members.remove(memory.hash(name), item);
    }

    /** How many names sort before this, or no later. */
    long countBelow(Slice name, boolean orEqual) {
        return tree.countBefore(SCORE, name, orEqual);
    }

    /** Shows the names of existing ranks. */
    void range(long first, long count, Consumer<Slice> visitor) {
        long[] items = new long[(int) Math.min(count, BATCH)];
        for (long done = 0; done < count; done += BATCH) {
            int batch = (int) Math.min(count - done, BATCH);
            tree.read(first + done, batch, items);
            for (int i = 0; i < batch; i++) {
                visitor.accept(name(items[i]));
            }
        }
    }

    /** The visitor is shown each item that has moved. */
    long compact(long cursor, LongConsumer visitor) {
        return TreeTable.compact(members, tree, cursor, LongUnaryOperator.identity(), visitor);
    }

    long footprint(int samples) {
        return members.table.footprint(samples) + tree.footprint(samples);
    }

    long release(long cursor) {
        return TreeTable.release(members, tree, cursor);
    }

    private long newItem(Slice name, int number, Slice attributes) {
        long item = members.newItem(name, Integer.BYTES + attributes.length(), false);
        setNumber(item, number);
        if (attributes.length() > 0) {
            memory.write(members.valueAddress(item) + Integer.BYTES, attributes);
        }
        return item;
    }
}
