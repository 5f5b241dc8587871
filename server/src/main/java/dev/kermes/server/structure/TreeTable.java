package dev.kermes.server.structure;

import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Steps;
import dev.kermes.server.memory.Table;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Encoding;
import java.util.function.BiConsumer;
import java.util.function.LongConsumer;
import java.util.function.LongUnaryOperator;

/** A cell that holds the headers of {@link MemberTable} and then of a {@link ScoreTree} over some or all of their items. */
public final class TreeTable {
    public static final int CELL_BYTES = Table.HEADER_BYTES + ScoreTree.HEADER_BYTES;

    /** Compaction walks the tree by rank, and then the table with this bit added to the table's cursor. */
    private static final long TABLE_PHASE = 1L << 62;

    private static final int COMPACTION_STEP = 512;

    private TreeTable() {}

    public static ScoreTree tree(Cell cell) {
        return new ScoreTree(cell.memory(), cell.address() + Table.HEADER_BYTES);
    }

    /** Adds an empty tree to a cell that holds a table. If it fails, nothing changed. */
    public static void addTree(Cell cell, Encoding encoding) {
        cell.resize(CELL_BYTES);
        ScoreTree.create(cell.memory(), cell.address() + Table.HEADER_BYTES);
        cell.setEncoding(encoding);
    }

    /** As {@link MemberTable#convert}, with a tree to fill too. */
    public static void convert(Cell cell, Encoding encoding, BiConsumer<MemberTable, ScoreTree> filler) {
        Memory memory = cell.memory();
        long header = memory.allocate(ScoreTree.HEADER_BYTES);
        ScoreTree tree = ScoreTree.create(memory, header);
        try {
            MemberTable.convert(cell, encoding, CELL_BYTES, members -> filler.accept(members, tree));
            memory.copy(header, cell.address() + Table.HEADER_BYTES, ScoreTree.HEADER_BYTES);
        } catch (RuntimeException e) {
            Steps.finish(cursor -> tree.releaseSome() ? 1 : 0);
            throw e;
        } finally {
            memory.free(header);
        }
    }

    /**
     * A step of {@code Value#compact}. The tree's items move during its phase, where both pointers to one are at hand
     * without reading its old block. In the table's phase, {@code mover} is offered every item and must move only others.
     */
    public static long compact(MemberTable members, ScoreTree tree, long cursor, LongUnaryOperator mover) {
        return compact(members, tree, cursor, mover, item -> {});
    }

    /** The same for an owner that points to the tree's items too. {@code follower} is shown each that has moved. */
    public static long compact(
            MemberTable members, ScoreTree tree, long cursor, LongUnaryOperator mover, LongConsumer follower) {
        if (cursor < 0 || cursor >= TABLE_PHASE) {
            long next = members.table.compact(cursor & ~TABLE_PHASE, mover);
            return next == 0 ? 0 : next | TABLE_PHASE;
        }
        long size = tree.countBefore(Double.POSITIVE_INFINITY, null, true);
        long rank = cursor;
        while (rank < Math.min(size, cursor + COMPACTION_STEP)) {
            rank += tree.compactLeaf(rank, item -> {
                long moved = members.relocate(item);
                if (moved != item) {
                    follower.accept(moved);
                }
                return moved;
            });
        }
        return rank < size ? rank : TABLE_PHASE;
    }

    /** A step of {@code Value#release}. */
    public static long release(MemberTable members, ScoreTree tree, long cursor) {
        return tree.releaseSome() ? TABLE_PHASE : members.release(cursor & ~TABLE_PHASE);
    }
}
