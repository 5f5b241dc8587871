package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import org.jspecify.annotations.Nullable;

/** Goes through the entries of a value in order, and makes a {@link Node} only for those that need one. */
final class Children {
    private final Node parent;
    private final @Nullable ChunkTree tree;
    private final int itemsPerEntry;
    private final Slice view = new Slice();
    private byte[] bytes;
    private int leaf;
    private int index;
    private int entryAt;
    private int at;
    private int next;
    private int end;

    Children(Node parent, int first) {
        this.parent = parent;
        tree = parent.isLong() ? parent.tree() : null;
        itemsPerEntry = parent.isObject() ? 2 : 1;
        bytes = parent.bytes;
        index = first - 1;
        if (tree == null) {
            next = parent.start();
            end = parent.end();
            for (int i = 0; i < first && next < end; i++) {
                next = Item.skip(bytes, next, itemsPerEntry);
            }
        }
    }

    /** Moves to the next entry, if there is one. */
    boolean next() {
        if (next == end) {
            if (tree == null || index + 1 >= tree.count()) {
                return false;
            }
            long place = tree.find(index + 1);
            leaf = (int) (place >>> Integer.SIZE);
            bytes = tree.read(leaf);
            next = Item.skip(bytes, 0, (int) place * itemsPerEntry);
            end = bytes.length;
        }
        index++;
        entryAt = next;
        at = itemsPerEntry == 2 ? Item.end(bytes, entryAt) : entryAt;
        next = Item.end(bytes, at);
        return true;
    }

    int index() {
        return index;
    }

    /** It lasts until the next call of this or of {@link #content}. */
    Slice name() {
        return Item.content(bytes, entryAt, view);
    }

    /** See {@link Item#content}. */
    Slice content() {
        return Item.content(bytes, at, view);
    }

    int kind() {
        return Item.kind(bytes, at);
    }

    /** Whether the value is an array, an object or a long string. */
    boolean hasChildren() {
        return kind() > Item.STRING;
    }

    Node value() {
        return new Node(parent, leaf, bytes, entryAt, index);
    }
}
