package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/** Tells in which leaf of a long object a name may be, in about five bytes for each. */
/*
 * It is a hash table with linear probing, whose slots have only eight bits of the name's hash and the id of the leaf. Two
 * names with the same slot are interchangeable: whichever slot a removal finds first, the other is on the way of both.
 * Without the names, nothing can be moved, so a removal leaves a mark, and the tree builds a new index when this one no
 * longer suits it.
 */
final class MemberIndex {
    private static final int CAPACITY = 0;

    /** The slots that are not empty, with those of removed names. */
    private static final int TAKEN = 4;

    private static final int HEADER_BYTES = 8;
    private static final int EMPTY = 0;
    private static final int REMOVED = ~BlockTable.ID_MASK;
    private static final int SPARE_SLOTS = 8;

    // Shares of the slots.
    private static final double LEAST_LOAD = 0.68;
    private static final double FIRST_LOAD = 0.76;
    private static final double MOST_LOAD = 0.9;

    private final BlockTable blocks;
    private final Memory memory;
    private final int id;
    private final long block;
    private final int capacity;

    MemberIndex(BlockTable blocks, int id) {
        this.blocks = blocks;
        this.id = id;
        memory = blocks.memory;
        block = blocks.address(id);
        capacity = memory.getInt(block + CAPACITY);
    }

    static MemberIndex create(BlockTable blocks, int names) {
        long capacity = (long) (names / FIRST_LOAD) + SPARE_SLOTS;
        if (capacity > Integer.MAX_VALUE / 2 / Integer.BYTES) {
            throw BlockTable.tooLarge();
        }
        int id = blocks.allocate(offset((int) capacity));
        blocks.memory.zero(blocks.address(id), offset((int) capacity));
        blocks.memory.putInt(blocks.address(id) + CAPACITY, (int) capacity);
        return new MemberIndex(blocks, id);
    }

    int id() {
        return id;
    }

    /** Whether it is small enough for so many names, and has room for one more. */
    boolean suits(int names) {
        return names + SPARE_SLOTS >= capacity * LEAST_LOAD && memory.getInt(block + TAKEN) + 1 < capacity * MOST_LOAD;
    }

    /** Asks each leaf that may have the name, and returns the first answer. */
    <T> @Nullable T find(Slice name, IntFunction<@Nullable T> inLeaf) {
        long hash = memory.hash(name);
        for (int i = home(hash), slot; (slot = slot(i)) != EMPTY; i = next(i)) {
            T found = isCandidate(slot, hash) ? inLeaf.apply(slot & BlockTable.ID_MASK) : null;
            if (found != null) {
                return found;
            }
        }
        return null;
    }

    void add(Slice name, int leaf) {
        long hash = memory.hash(name);
        int i = home(hash);
        while ((slot(i) & BlockTable.ID_MASK) != 0) {
            i = next(i);
        }
        if (slot(i) == EMPTY) {
            blocks.putInt(id, TAKEN, memory.getInt(block + TAKEN) + 1);
        }
        blocks.putInt(id, offset(i), tag(hash) | leaf);
    }

    /** Adds the names of a leaf to a new index. Returns false at one that has come before. */
    boolean addAll(ChunkTree tree, int leaf) {
        byte[] content = tree.read(leaf);
        Slice name = new Slice();
        int added = 0;
        for (int at = 0; at < content.length; at = Item.skip(content, at, 2)) {
            long hash = memory.hash(Item.content(content, at, name));
            int i = home(hash);
            for (int slot; (slot = slot(i)) != EMPTY; i = next(i)) {
                if (isCandidate(slot, hash)) {
                    int other = slot & BlockTable.ID_MASK;
                    byte[] earlier = other == leaf ? content : tree.read(other);
                    if (Item.findName(earlier, 0, other == leaf ? at : earlier.length, name) >= 0) {
                        return false;
                    }
                }
            }
            memory.putInt(block + offset(i), tag(hash) | leaf);
            added++;
        }
        memory.putInt(block + TAKEN, memory.getInt(block + TAKEN) + added);
        return true;
    }

    void move(Slice name, int fromLeaf, int toLeaf) {
        long hash = memory.hash(name);
        blocks.putInt(id, offset(placeOf(hash, fromLeaf)), tag(hash) | toLeaf);
    }

    void remove(Slice name, int leaf) {
        blocks.putInt(id, offset(placeOf(memory.hash(name), leaf)), REMOVED);
    }

    private int placeOf(long hash, int leaf) {
        int i = home(hash);
        while (slot(i) != (tag(hash) | leaf)) {
            if (slot(i) == EMPTY) {
                throw new IllegalStateException("A name is missing from its index");
            }
            i = next(i);
        }
        return i;
    }

    private int slot(int index) {
        return memory.getInt(block, offset(index));
    }

    private int home(long hash) {
        return (int) (((hash >>> Integer.SIZE) * capacity) >>> Integer.SIZE);
    }

    private int next(int index) {
        return index + 1 == capacity ? 0 : index + 1;
    }

    private static boolean isCandidate(int slot, long hash) {
        return (slot & ~BlockTable.ID_MASK) == tag(hash) && slot != REMOVED;
    }

    private static int tag(long hash) {
        return (int) hash & ~BlockTable.ID_MASK;
    }

    private static int offset(int index) {
        return HEADER_BYTES + index * Integer.BYTES;
    }
}
