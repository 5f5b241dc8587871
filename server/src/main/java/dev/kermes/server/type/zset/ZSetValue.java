package dev.kermes.server.type.zset;

import dev.kermes.protocol.Slice;
import java.util.function.DoublePredicate;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.structure.ZSet;
import dev.kermes.server.structure.TreeZSet;

/** A sorted set: packed while its members are few and short, and a table with a tree from then on. */
public final class ZSetValue implements ZSet {
    private final Cell cell;
    private ZSet ranking;

    public ZSetValue(Cell cell) {
        this.cell = cell;
        ranking = cell.encoding() == Encoding.TREE_SORTED_SET ? new TreeZSet(cell) : new PackedZSet(cell);
    }

    /** Goes straight to the encoding that so many members will need. */
    public void expect(long count) {
        if (ranking instanceof PackedZSet && count > cell.limits().zsetMaxListpackEntries) {
            ranking = TreeZSet.convert(cell, ranking);
        }
    }

    @Override
    public double put(Slice member, double score) {
        if (ranking instanceof PackedZSet packed && !packed.accepts(member)) {
            ranking = TreeZSet.convert(cell, packed);
        }
        return ranking.put(member, score);
    }

    @Override
    public void scored(Slice member, double score) {
        put(member, score);
    }

    @Override
    public long size() {
        return ranking.size();
    }

    @Override
    public double score(Slice member) {
        return ranking.score(member);
    }

    @Override
    public long rank(Slice member) {
        return ranking.rank(member);
    }

    @Override
    public long countBelow(double score, boolean orEqual) {
        return ranking.countBelow(score, orEqual);
    }

    @Override
    public long countBelow(Slice name, boolean orEqual) {
        return ranking.countBelow(name, orEqual);
    }

    @Override
    public void range(long first, long count, boolean reverse, Elements to) {
        if (count > 0) {
            ranking.range(first, count, reverse, to);
        }
    }

    @Override
    public void select(long first, int count, DoublePredicate wanted, Elements to) {
        ranking.select(first, count, wanted, to);
    }

    @Override
    public boolean remove(Slice member) {
        return ranking.remove(member);
    }

    @Override
    public void removeRange(long first, long count) {
        if (count > 0) {
            ranking.removeRange(first, count);
        }
    }

    @Override
    public void random(Elements to) {
        ranking.random(to);
    }

    @Override
    public long export(long cursor, int count, Elements to) {
        return ranking.export(cursor, count, to);
    }

    @Override
    public long compact(long cursor) {
        return ranking.compact(cursor);
    }

    @Override
    public long footprint(int samples) {
        return ranking.footprint(samples);
    }

    @Override
    public long release(long cursor) {
        return ranking.release(cursor);
    }
}
