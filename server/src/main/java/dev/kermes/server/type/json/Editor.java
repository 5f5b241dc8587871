package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Changes the values of one document. Each call returns what must take the place of the value that it has changed, and
 * ends the life of that value's node.
 */
final class Editor {
    private final BlockTable blocks;

    Editor(BlockTable blocks) {
        this.blocks = blocks;
    }

    BlockTable blocks() {
        return blocks;
    }

    /** Makes a value from the heap fit for the document. */
    Node store(Node value) {
        return value.end() - value.start() <= Item.LONGEST ? value : NodeBuilder.copy(value, blocks);
    }

    /** For a value that is about to be replaced. */
    void free(Node value) {
        value.forEachBlock(blocks::free);
    }

    /** Puts a value in the place of a child, whose blocks have been freed or taken over, and returns the new parent. */
    Node set(Node child, Node value) {
        if (child.item().equals(value.item())) {
            return Objects.requireNonNull(child.parent);
        }
        Bytes entry = new Bytes(child.at - child.entryAt + value.end() - value.at);
        entry.add(child.bytes, child.entryAt, child.at);
        entry.add(value.item());
        return splice(child, child.entryAt, child.end(), entry.from(0));
    }

    /** The object must lack the name. */
    Node add(Node object, Slice name, Node value) {
        Bytes entry = new Bytes(64);
        Item.add(entry, Item.STRING, name);
        entry.add(value.item());
        return append(object, entry.from(0));
    }

    /** Puts items before an element, or at the end. */
    Node insert(Node array, int index, Slice items) {
        Node next = array.element(index);
        return next == null ? append(array, items) : splice(next, next.at, next.at, items);
    }

    /**
     * Returns the new parent. As in the module, an object's last member moves into the gap, unless there is no memory for
     * that.
     */
    Node remove(Node child) {
        Node parent = Objects.requireNonNull(child.parent);
        free(child);
        if (!parent.isObject() || blocks.mode() == BlockTable.Mode.SHRINKING) {
            return replaceEntry(child, null);
        }
        Children fromLast = parent.children(parent.length() - 1);
        fromLast.next();
        Node last = fromLast.value();
        Node shorter = replaceEntry(last, null);
        Node gap = shorter.member(child.name());
        return gap == null ? shorter : replaceEntry(gap, last);
    }

    /** Removes so many elements from an index on, a leaf at a time. */
    Node remove(Node array, int index, int count) {
        for (int left = count; left > 0; ) {
            Node first = Objects.requireNonNull(array.element(index));
            int end = first.at;
            for (; left > 0 && end < first.bytes.length; left--) {
                if (Item.kind(first.bytes, end) > Item.STRING) {
                    free(new Node(array, first.leaf, first.bytes, end, 0));
                }
                end = Item.end(first.bytes, end);
            }
            array = splice(first, first.at, end, new Slice());
        }
        return array;
    }

    Node appendText(Node string, Slice text) {
        if (!string.isLong() && text.length() <= Item.LONGEST - string.length()) {
            int end = string.end();
            return Node.of(Item.STRING, Slice.of(Item.splice(string.bytes, string.start(), end, end, end, text)));
        }
        ChunkTree tree = string.isLong() ? string.tree() : new ChunkTree(blocks, Item.STRING);
        if (!string.isLong()) {
            tree.appendText(string.text());
        }
        tree.appendText(text);
        return new Node(blocks, tree.item());
    }

    /** Applies a patch from the heap, as RFC 7396 has it. */
    Node merge(@Nullable Node target, Node patch) {
        if (target != null && !(target.isObject() && patch.isObject())) {
            free(target);
        }
        if (!patch.isObject()) {
            return store(patch);
        }
        Node object = target != null && target.isObject() ? target : Node.of(Item.OBJECT, new Slice());
        for (Children changes = patch.children(0); changes.next(); ) {
            Node change = changes.value();
            Node old = object.member(change.name());
            if (change.type() != Node.Type.NULL) {
                Node merged = merge(old, change);
                object = old == null ? add(object, change.name(), merged) : set(old, merged);
            } else if (old != null) {
                object = remove(old);
            }
        }
        return object;
    }

    /** Puts nothing, or a member that is in no object, in the place of a child. It frees no value. */
    private Node replaceEntry(Node child, @Nullable Node member) {
        Node parent = Objects.requireNonNull(child.parent);
        MemberIndex index = parent.isLong() ? parent.tree().index() : null;
        if (index != null) {
            index.remove(child.name(), child.leaf);
        }
        Slice entry = new Slice();
        if (member != null) {
            entry.set(member.bytes, member.entryAt, member.end() - member.entryAt);
            if (index != null) {
                index.add(member.name(), child.leaf);
            }
        }
        return splice(child, child.entryAt, child.end(), entry);
    }

    private Node append(Node container, Slice entries) {
        if (!container.isLong()) {
            return spliceShort(container, container.end(), container.end(), entries);
        }
        ChunkTree tree = container.tree();
        tree.append(entries);
        return new Node(blocks, tree.item());
    }

    /** Replaces entries among the bytes in which a child lies. */
    private Node splice(Node child, int from, int to, Slice entries) {
        Node parent = Objects.requireNonNull(child.parent);
        if (!parent.isLong()) {
            return spliceShort(parent, from, to, entries);
        }
        ChunkTree tree = parent.tree();
        tree.splice(child.leaf, child.bytes, from, to, entries);
        return new Node(blocks, tree.item());
    }

    private Node spliceShort(Node container, int from, int to, Slice entries) {
        Slice content = Slice.of(Item.splice(container.bytes, container.start(), from, to, container.end(), entries));
        if (content.length() <= Item.LONGEST) {
            return new Node(blocks, Item.of(container.kind(), content));
        }
        ChunkTree tree = new ChunkTree(blocks, container.kind());
        tree.append(content);
        return new Node(blocks, tree.item());
    }
}
