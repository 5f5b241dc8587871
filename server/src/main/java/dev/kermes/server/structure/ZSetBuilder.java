package dev.kermes.server.structure;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Table;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Encoding;
import java.util.function.DoubleBinaryOperator;
import java.util.function.DoubleUnaryOperator;

/**
 * Builds a large sorted set in bulk: members first gather in its table, and are then sorted all together. Until {@link
 * #finish}, the cell is good only for freeing.
 */
public final class ZSetBuilder implements ZSetSink {
    /** So many members are sorted at a time, which takes 32 bytes of heap for each. */
    public static final int MOST_SORTED = 1 << 16;

    private final Cell cell;
    private final Memory memory;
    private final MemberTable members;

    private ZSetBuilder(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
        members = MemberTable.in(cell);
    }

    /** Takes an empty cell. */
    public static ZSetBuilder in(Cell cell, Encoding encoding, long leastSize) {
        TreeTable.convert(cell, encoding, (members, tree) -> members.table.reserve(leastSize));
        return new ZSetBuilder(cell);
    }

    /** Starts with all members of a large sorted set. */
    public static ZSetBuilder copying(Cell source, Cell cell) {
        cell.resize(source.length());
        MemberTable.in(source).table.copyTo(cell.address());
        ScoreTree.create(cell.memory(), cell.address() + Table.HEADER_BYTES);
        cell.setEncoding(source.encoding());
        return new ZSetBuilder(cell);
    }

    @Override
    public void scored(Slice member, double score) {
        add(member, memory.hash(member), score);
    }

    @Override
    public void merge(Slice member, double score, DoubleBinaryOperator aggregate) {
        long hash = memory.hash(member);
        long item = members.table.find(member, hash);
        if (item == 0) {
            add(member, hash, score);
        } else {
            long address = members.valueAddress(item);
            memory.putDouble(address, aggregate.applyAsDouble(memory.getDouble(address), score));
        }
    }

    public void rescore(DoubleUnaryOperator rescore) {
        members.table.scanAll(item -> {
            long address = members.valueAddress(item);
            memory.putDouble(address, rescore.applyAsDouble(memory.getDouble(address)));
        });
    }

    /** Leaves a {@link TreeZSet} in the cell. */
    public void finish() {
        ScoreTree tree = TreeTable.tree(cell);
        MemberSorter sorter = new MemberSorter(members, (int) Math.min(members.table.size(), MOST_SORTED));
        members.table.scanAll(item -> {
            if (sorter.count() == MOST_SORTED) {
                empty(sorter, tree);
            }
            sorter.add(item);
        });
        empty(sorter, tree);
    }

    private void add(Slice member, long hash, double score) {
        long item = members.add(member, hash, Double.BYTES);
        memory.putDouble(members.valueAddress(item), score);
    }

    private static void empty(MemberSorter sorter, ScoreTree tree) {
        sorter.sort();
        tree.insertAll(sorter);
        sorter.clear();
    }
}
