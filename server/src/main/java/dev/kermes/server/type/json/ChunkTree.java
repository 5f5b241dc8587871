package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.server.memory.Memory;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntConsumer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** A view of a long array, object or string: its entries in order, in a counted B+tree of small blocks. */
/*
 * An entry of a leaf is an element, a member, or a piece of a string, packed as in a short value. An entry of a branch is
 * a child's id and the number of entries in the leaves below it. Each block starts with its parent, its height and its
 * length. Since blocks know their parents, a change starts at a leaf, whether a position or a name led there. It gives
 * the leaf its new content as a whole, and a block that is then too long is cut up, and one too short joins a neighbour.
 *
 * The view keeps what the referring item says. After a change, `item` gives the one that takes its place.
 */
final class ChunkTree {
    private static final int LARGEST_USUAL_LEAF = 8192;

    private static final int PARENT = 0;
    private static final int LENGTH = 4;
    private static final int HEADER_BYTES = 8;
    private static final int BRANCH_ENTRY_BYTES = 8;
    private static final int REFERENCE_BYTES = 12;

    /** Only a block with one entry is longer. */
    private static final int LONGEST = 512;

    private static final int FILL = 384;
    private static final int SHORTEST = 128;

    /** Looking through so few leaves is quick, and an index would add much to them. */
    private static final int FEW_LEAVES = 8;

    private static final int LONGEST_PIECE = 8000;

    /** A string's last piece takes more bytes while it is shorter. */
    private static final int SHORT_PIECE = 1024;

    private final BlockTable blocks;
    private final Memory memory;
    private final int kind;
    private int root;
    private int count;

    /** The id of an object's {@link MemberIndex} if it has one, or the length of a string. */
    private int extra;

    /** An empty one, of a short kind. */
    ChunkTree(BlockTable blocks, int kind) {
        this.blocks = blocks;
        this.memory = blocks.memory;
        this.kind = kind;
    }

    /** The one to which an item refers. */
    ChunkTree(BlockTable blocks, byte[] bytes, int at) {
        this(blocks, Item.kind(bytes, at) - Item.LONG);
        root = intAt(bytes, at + 1);
        count = intAt(bytes, at + 1 + Integer.BYTES);
        extra = intAt(bytes, at + 1 + 2 * Integer.BYTES);
    }

    int count() {
        return count;
    }

    int stringLength() {
        return extra;
    }

    @Nullable
    MemberIndex index() {
        return kind == Item.OBJECT && extra != 0 ? new MemberIndex(blocks, extra) : null;
    }

    /** The leaf that has an entry in the upper half, and the entry's place there in the lower. */
    long find(int index) {
        int id = root;
        for (long block = blocks.address(id); height(block) > 0; block = blocks.address(id)) {
            long entry = memory.getLong(block, HEADER_BYTES);
            for (int at = HEADER_BYTES; index >= (int) (entry >>> Integer.SIZE); entry = memory.getLong(block, at)) {
                index -= (int) (entry >>> Integer.SIZE);
                at += BRANCH_ENTRY_BYTES;
            }
            id = (int) entry;
        }
        return (long) id << Integer.SIZE | index;
    }

    /** A copy of a block's entries. */
    byte[] read(int id) {
        long block = blocks.address(id);
        byte[] content = new byte[memory.getInt(block + LENGTH)];
        memory.read(block + HEADER_BYTES, content, 0, content.length);
        blocks.longNameBytes += content.length > LARGEST_USUAL_LEAF ? content.length : 0;
        return content;
    }

    /** Shows the leaves in order, for as long as the visitor returns true. */
    boolean allLeaves(IntPredicate visitor) {
        return allBlocks(root, id -> height(blocks.address(id)) > 0 || visitor.test(id));
    }

    /** Shows its own blocks, each after those below it, so the visitor may free them. */
    void forEachBlock(IntConsumer visitor) {
        allBlocks(root, id -> {
            visitor.accept(id);
            return true;
        });
        if (index() != null) {
            visitor.accept(extra);
        }
    }

    /** An object that has an index takes one member at a time. */
    void append(Slice entries) {
        if (root == 0) {
            root = newBlock(0, 0, new Slice());
        }
        int leaf = count == 0 ? root : (int) (find(count - 1) >>> Integer.SIZE);
        MemberIndex index = index();
        if (index != null) {
            index.add(Item.content(entries.array(), entries.offset(), new Slice()), leaf);
        }
        byte[] content = read(leaf);
        splice(leaf, content, content.length, content.length, entries);
    }

    void appendText(Slice text) {
        if (text.length() > Integer.MAX_VALUE - extra) {
            throw BlockTable.tooLarge();
        }
        int done = 0;
        if (count > 0 && text.length() > 0) {
            long place = find(count - 1);
            int leaf = (int) (place >>> Integer.SIZE);
            byte[] content = read(leaf);
            int at = Item.skip(content, 0, (int) place);
            if (content.length - at < SHORT_PIECE) {
                done = Math.min(text.length(), LONGEST_PIECE - SHORT_PIECE);
                int end = content.length;
                byte[] piece = Item.splice(content, Item.start(content, at), end, end, end, text.part(0, done));
                splice(leaf, content, at, end, Slice.of(Item.of(Item.STRING, Slice.of(piece))));
            }
        }
        while (done < text.length()) {
            int length = Math.min(text.length() - done, LONGEST_PIECE);
            append(Slice.of(Item.of(Item.STRING, text.part(done, done + length))));
            done += length;
        }
        extra += text.length();
    }

    /**
     * Replaces some whole entries of a leaf, whose {@code content} the caller has read. The caller also keeps the index
     * informed of names that come or go.
     */
    void splice(int leaf, byte[] content, int from, int to, Slice entries) {
        int growth = weigh(0, entries) - weigh(0, new Slice().set(content, from, to - from));
        if (growth > Integer.MAX_VALUE - count) {
            throw BlockTable.tooLarge();
        }
        count += growth;
        store(leaf, Item.splice(content, 0, from, to, content.length, entries), growth);
    }

    /** Gives an object a new index. Returns false if two members have one name. */
    boolean buildIndex() {
        int old = extra;
        MemberIndex index = MemberIndex.create(blocks, count);
        extra = index.id();
        if (old != 0) {
            blocks.free(old);
        }
        return allLeaves(leaf -> index.addAll(this, leaf));
    }

    /** Ends a change, and returns the item for the value. One that has become short moves into it. */
    byte[] item() {
        boolean mayAllocate = blocks.mode() != BlockTable.Mode.SHRINKING;
        if (count == 0 || (mayAllocate && kind != Item.STRING && isShort())) {
            byte[] item = Item.of(kind, Slice.of(read(root)));
            forEachBlock(blocks::free);
            return item;
        }
        MemberIndex index = index();
        if (mayAllocate && kind == Item.OBJECT && (index == null ? hasManyLeaves() : !index.suits(count))) {
            buildIndex();
        }
        return reference();
    }

    byte[] reference() {
        ByteBuffer fields = ByteBuffer.allocate(REFERENCE_BYTES).order(ByteOrder.LITTLE_ENDIAN);
        return Item.of(
                kind + Item.LONG,
                Slice.of(fields.putInt(root).putInt(count).putInt(extra).array()));
    }

    private boolean hasManyLeaves() {
        long block = blocks.address(root);
        return height(block) > 1
                || (height(block) == 1 && memory.getInt(block + LENGTH) > FEW_LEAVES * BRANCH_ENTRY_BYTES);
    }

    private boolean isShort() {
        long block = blocks.address(root);
        return height(block) == 0 && memory.getInt(block + LENGTH) <= FILL;
    }

    private boolean allBlocks(int id, IntPredicate visitor) {
        if (height(blocks.address(id)) > 0) {
            byte[] children = read(id);
            for (int at = 0; at < children.length; at += BRANCH_ENTRY_BYTES) {
                if (!allBlocks(intAt(children, at), visitor)) {
                    return false;
                }
            }
        }
        return visitor.test(id);
    }

    /** Gives a block new content, which has {@code growth} more entries in its leaves. */
    private void store(int id, byte[] content, int growth) {
        long block = blocks.address(id);
        int height = height(block);
        int parent = parent(block);
        if (content.length > LONGEST && entryEnd(height, content, 0) < content.length) {
            split(id, parent, height, content, growth);
        } else if (parent == 0 && height > 0 && content.length == BRANCH_ENTRY_BYTES) {
            root = intAt(content, 0);
            setParent(root, 0);
            blocks.free(id);
        } else if (parent != 0 && content.length == 0) {
            blocks.free(id);
            replaceChildren(parent, id, 1, new Slice(), growth);
        } else if (parent == 0 || content.length >= SHORTEST || !join(id, parent, height, content, growth)) {
            write(id, parent, content.length == 0 ? 0 : height, Slice.of(content));
            for (int child = id; parent != 0 && growth != 0; child = parent, parent = parent(blocks.address(child))) {
                int weight = HEADER_BYTES + offsetOf(parent, child) + Integer.BYTES;
                blocks.putInt(parent, weight, memory.getInt(blocks.address(parent) + weight) + growth);
            }
        }
    }

    private void split(int id, int parent, int height, byte[] content, int growth) {
        if (parent == 0) {
            parent = newBlock(
                    0,
                    height + 1,
                    Slice.of(addChild(new Bytes(BRANCH_ENTRY_BYTES), id, 0).toArray()));
            root = parent;
        }
        int wanted = content.length / ((content.length + FILL - 1) / FILL);
        Bytes children = new Bytes(2 * BRANCH_ENTRY_BYTES);
        for (int start = 0, end; start < content.length; start = end) {
            end = entryEnd(height, content, start);
            while (end < content.length && end - start < wanted && entryEnd(height, content, end) - start <= LONGEST) {
                end = entryEnd(height, content, end);
            }
            Slice part = new Slice().set(content, start, end - start);
            int child = start == 0 ? id : newBlock(parent, height, part);
            if (child == id) {
                write(id, parent, height, part);
            } else {
                adopt(child, height, part, id);
            }
            addChild(children, child, weigh(height, part));
        }
        replaceChildren(parent, id, 1, children.from(0), growth);
    }

    /** Takes in the entries of a neighbour, if one has few enough. */
    private boolean join(int id, int parent, int height, byte[] content, int growth) {
        if (blocks.mode() == BlockTable.Mode.SHRINKING) {
            return false;
        }
        byte[] siblings = read(parent);
        int own = offsetOf(parent, id);
        for (int at = own - BRANCH_ENTRY_BYTES; at <= own + BRANCH_ENTRY_BYTES; at += 2 * BRANCH_ENTRY_BYTES) {
            int other = at >= 0 && at < siblings.length ? intAt(siblings, at) : 0;
            if (other != 0 && memory.getInt(blocks.address(other) + LENGTH) <= LONGEST - content.length) {
                Slice taken = Slice.of(read(other));
                int place = at < own ? 0 : content.length;
                Slice joined = Slice.of(Item.splice(content, 0, place, place, content.length, taken));
                write(id, parent, height, joined);
                adopt(id, height, taken, other);
                blocks.free(other);
                Bytes child = addChild(new Bytes(BRANCH_ENTRY_BYTES), id, weigh(height, joined));
                replaceChildren(parent, at < own ? other : id, 2, child.from(0), growth);
                return true;
            }
        }
        return false;
    }

    private void replaceChildren(int parent, int first, int replaced, Slice entries, int growth) {
        byte[] old = read(parent);
        int at = offsetOf(parent, first);
        store(parent, Item.splice(old, 0, at, at + replaced * BRANCH_ENTRY_BYTES, old.length, entries), growth);
    }

    /** Tells those who knew these entries in another block. */
    private void adopt(int id, int height, Slice entries, int from) {
        MemberIndex index = index();
        byte[] bytes = entries.array();
        int end = height > 0 || index != null ? entries.offset() + entries.length() : 0;
        for (int at = entries.offset(); at < end; at = entryEnd(height, bytes, at)) {
            if (height > 0) {
                setParent(intAt(bytes, at), id);
            } else if (index != null) {
                index.move(Item.content(bytes, at, new Slice()), from, id);
            }
        }
    }

    private int newBlock(int parent, int height, Slice content) {
        int id = blocks.allocate((long) HEADER_BYTES + content.length());
        fill(blocks.address(id), parent, height, content);
        return id;
    }

    private void write(int id, int parent, int height, Slice content) {
        fill(blocks.rewrite(id, HEADER_BYTES + content.length()), parent, height, content);
    }

    private void fill(long block, int parent, int height, Slice content) {
        memory.putInt(block + PARENT, height << BlockTable.ID_BITS | parent);
        memory.putInt(block + LENGTH, content.length());
        memory.write(block + HEADER_BYTES, content);
    }

    private void setParent(int id, int parent) {
        blocks.putInt(id, PARENT, height(blocks.address(id)) << BlockTable.ID_BITS | parent);
    }

    private int parent(long block) {
        return memory.getInt(block + PARENT) & BlockTable.ID_MASK;
    }

    private int height(long block) {
        return memory.getInt(block + PARENT) >>> BlockTable.ID_BITS;
    }

    /** Where a child stands among the entries of its parent. */
    private int offsetOf(int parent, int child) {
        long block = blocks.address(parent);
        int at = 0;
        while (memory.getInt(block, HEADER_BYTES + at) != child) {
            at += BRANCH_ENTRY_BYTES;
        }
        return at;
    }

    private int entryEnd(int height, byte[] content, int at) {
        return height > 0 ? at + BRANCH_ENTRY_BYTES : Item.skip(content, at, kind == Item.OBJECT ? 2 : 1);
    }

    /** How many entries of leaves some entries stand for. */
    private int weigh(int height, Slice entries) {
        int weight = 0;
        int end = entries.offset() + entries.length();
        for (int at = entries.offset(); at < end; at = entryEnd(height, entries.array(), at)) {
            weight += height > 0 ? intAt(entries.array(), at + Integer.BYTES) : 1;
        }
        return weight;
    }

    private static Bytes addChild(Bytes entries, int id, int weight) {
        entries.setLength((long) entries.length() + BRANCH_ENTRY_BYTES);
        Words.put(entries.array(), entries.length() - BRANCH_ENTRY_BYTES, (long) weight << Integer.SIZE | id);
        return entries;
    }

    private static int intAt(byte[] bytes, int at) {
        return (int) Words.getPart(bytes, at, Integer.BYTES);
    }
}
