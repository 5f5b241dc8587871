package dev.kermes.server.type.zset;

import dev.kermes.protocol.Slice;
import dev.kermes.server.structure.PackedStrings;
import dev.kermes.server.structure.ZSetBuilder;
import dev.kermes.server.structure.ZSetSink;
import dev.kermes.server.value.Cell;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.DoubleBinaryOperator;
import org.jspecify.annotations.Nullable;

/** Gathers the members of a new sorted set: on the heap while they could still be packed, and then in its table. */
final class BulkMembers implements ZSetSink {
    /** However the limits are set, no more of the heap is taken. */
    private static final int MOST_HEAP_BYTES = 4 << 20;

    /** About what a member takes there beside its name. */
    private static final int MEMBER_BYTES = 128;

    private static final class Member implements Comparable<Member> {
        final Slice name;
        double score;

        Member(Slice name, double score) {
            this.name = name;
            this.score = score;
        }

        @Override
        public int compareTo(Member other) {
            return score < other.score ? -1 : score > other.score ? 1 : name.compareTo(other.name);
        }
    }

    private final Cell cell;
    private final long leastSize;
    private final List<Member> few = new ArrayList<>();

    /** The first of those, as far as a merge has needed them. */
    private final Map<Slice, Member> byName = new HashMap<>();

    private long heapBytes;
    private @Nullable ZSetBuilder table;

    /** Takes an empty cell, which is good only for freeing until {@link #finish}. */
    BulkMembers(Cell cell, long leastSize) {
        this.cell = cell;
        this.leastSize = leastSize;
    }

    @Override
    public void scored(Slice member, double score) {
        if (table == null && fitsPacked(member)) {
            few.add(new Member(member.copy(), score));
            heapBytes += MEMBER_BYTES + member.length();
        } else {
            table().scored(member, score);
        }
    }

    @Override
    public void merge(Slice member, double score, DoubleBinaryOperator aggregate) {
        if (table != null) {
            table.merge(member, score, aggregate);
            return;
        }
        for (int i = byName.size(); i < few.size(); i++) {
            byName.put(few.get(i).name, few.get(i));
        }
        Member known = byName.get(member);
        if (known == null) {
            scored(member, score);
        } else {
            known.score = aggregate.applyAsDouble(known.score, score);
        }
    }

    void finish() {
        if (table != null) {
            table.finish();
        } else if (!few.isEmpty()) {
            few.sort(null);
            Slice[] strings = new Slice[2 * few.size()];
            for (int i = 0; i < few.size(); i++) {
                strings[2 * i] = few.get(i).name;
                strings[2 * i + 1] = PackedZSet.encode(few.get(i).score);
            }
            PackedStrings.fill(cell, strings);
        }
    }

    private boolean fitsPacked(Slice member) {
        return Math.max(few.size() + 1, leastSize) <= cell.limits().zsetMaxListpackEntries
                && member.length() <= cell.limits().zsetMaxListpackValue
                && heapBytes + member.length() <= MOST_HEAP_BYTES;
    }

    private ZSetBuilder table() {
        if (table == null) {
            table = ZSetBuilder.in(cell, ZSetType.SKIPLIST, Math.max(leastSize, few.size()));
            for (Member member : few) {
                table.scored(member.name, member.score);
            }
        }
        return table;
    }
}
