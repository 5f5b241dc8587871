package dev.kermes.server.types;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.memory.Steps;
import dev.kermes.server.memory.Table;
import java.util.function.LongUnaryOperator;

/**
 * A large sorted set. {@link Members} owns the items, whose values are their scores, and a {@link ScoreTree} orders
 * them. The cell holds the headers of both.
 */
final class TreeRanking implements Ranking {
    private static final int CELL_BYTES = Table.HEADER_BYTES + ScoreTree.HEADER_BYTES;

    /** Compaction walks the tree by rank, and then the table with this bit added to the table's cursor. */
    private static final long TABLE_PHASE = 1L << 62;

    private static final int COMPACTION_STEP = 512;

    private final Memory memory;
    private final Members members;
    private final ScoreTree tree;

    TreeRanking(Cell cell) {
        this(cell.memory(), new Members(cell), new ScoreTree(cell.memory(), cell.address() + Table.HEADER_BYTES));
    }

    private TreeRanking(Memory memory, Members members, ScoreTree tree) {
        this.memory = memory;
        this.members = members;
        this.tree = tree;
    }

    /** Rebuilds the packed set in a cell. If it fails, nothing changed. */
    static TreeRanking convert(Cell cell, Ranking packed) {
        Memory memory = cell.memory();
        long header = memory.allocate(ScoreTree.HEADER_BYTES);
        ScoreTree tree = ScoreTree.create(memory, header);
        try {
            Members.convert(
                    cell,
                    Encoding.TREE_SORTED_SET,
                    CELL_BYTES,
                    members -> packed.exportAll(new TreeRanking(memory, members, tree)));
            memory.copy(header, cell.address() + Table.HEADER_BYTES, ScoreTree.HEADER_BYTES);
        } catch (RuntimeException e) {
            Steps.finish(cursor -> tree.releaseSome() ? 1 : 0);
            throw e;
        } finally {
            memory.free(header);
        }
        return new TreeRanking(cell);
    }

    @Override
    public long size() {
        return members.table.size();
    }

    @Override
    public double score(Slice member) {
        long item = members.find(member);
        return item == 0 ? Double.NaN : scoreOf(item);
    }

    @Override
    public double put(Slice member, double score) {
        long hash = memory.hash(member);
        long item = members.table.find(member, hash);
        if (item == 0) {
            add(member, hash, score);
            return Double.NaN;
        }
        double old = scoreOf(item);
        if (old != score) {
            // Inserting can fail, so it comes before removing.
            tree.insert(score, member, item);
            tree.remove(old, member, item);
            memory.putDouble(members.valueAddress(item), score);
        }
        return old;
    }

    @Override
    public void scored(Slice member, double score) {
        put(member, score);
    }

    @Override
    public long rank(Slice member) {
        long item = members.find(member);
        return item == 0 ? -1 : tree.rank(scoreOf(item), member, item);
    }

    @Override
    public long countBelow(double score, boolean orEqual) {
        return tree.countBefore(score, null, orEqual);
    }

    @Override
    public long countBelow(Slice name, boolean orEqual) {
        return tree.countBefore(Double.NaN, name, orEqual);
    }

    @Override
    public void range(long first, long count, boolean reverse, Elements to) {
        tree.walk(first, count, reverse, item -> pass(item, to));
    }

    @Override
    public boolean remove(Slice member) {
        long hash = memory.hash(member);
        long item = members.table.find(member, hash);
        if (item != 0) {
            tree.remove(scoreOf(item), member, item);
            members.remove(hash, item);
        }
        return item != 0;
    }

    @Override
    public void removeRange(long first, long count) {
        tree.removeRange(first, count, item -> members.remove(members.hash(item), item));
    }

    @Override
    public void random(Elements to) {
        pass(members.table.random(), to);
    }

    @Override
    public long export(long cursor, int count, Elements to) {
        return members.table.scan(cursor, count, item -> pass(item, to));
    }

    /** Items move during the tree's phase, where both pointers to one are at hand without reading its old block. */
    @Override
    public long compact(long cursor) {
        if (cursor < 0 || cursor >= TABLE_PHASE) {
            long next = members.table.compact(cursor & ~TABLE_PHASE, LongUnaryOperator.identity());
            return next == 0 ? 0 : next | TABLE_PHASE;
        }
        long rank = cursor;
        while (rank < Math.min(size(), cursor + COMPACTION_STEP)) {
            rank += tree.compactLeaf(rank, members::relocate);
        }
        return rank < size() ? rank : TABLE_PHASE;
    }

    @Override
    public long footprint(int samples) {
        return members.table.footprint(samples) + tree.footprint(samples);
    }

    @Override
    public long release(long cursor) {
        return tree.releaseSome() ? TABLE_PHASE : members.release(cursor & ~TABLE_PHASE);
    }

    private void add(Slice member, long hash, double score) {
        long item = members.add(member, hash, Double.BYTES);
        memory.putDouble(members.valueAddress(item), score);
        try {
            tree.insert(score, member, item);
        } catch (OutOfSpace e) {
            members.remove(hash, item);
            throw e;
        }
    }

    private double scoreOf(long item) {
        return memory.getDouble(members.valueAddress(item));
    }

    private void pass(long item, Elements to) {
        to.scored(members.name(item), scoreOf(item));
    }
}
