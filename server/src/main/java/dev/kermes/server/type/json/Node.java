package dev.kermes.server.type.json;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.json.JsonNumbers;
import java.util.Locale;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One value, as an {@link Item} in a copy of the bytes around it, and where it was found. It is good until its document
 * changes.
 */
final class Node {
    enum Type {
        NULL,
        BOOLEAN,
        INTEGER,
        NUMBER,
        STRING,
        ARRAY,
        OBJECT;

        final String label = name().toLowerCase(Locale.ROOT);
    }

    final byte[] bytes;
    final int at;

    /** Where its name starts, or for an element, where it starts itself. */
    final int entryAt;

    /** The block from which the bytes are, if the parent is long. */
    final int leaf;

    final @Nullable Node parent;

    /** Null for a value that lies wholly on the heap. */
    private final @Nullable BlockTable blocks;

    private final int index;
    private @Nullable Location location;

    /** A value that is in no other. */
    Node(@Nullable BlockTable blocks, byte[] item) {
        this.blocks = blocks;
        bytes = item;
        at = 0;
        entryAt = 0;
        leaf = 0;
        parent = null;
        index = 0;
        location = Location.ROOT;
    }

    /** The index matters only for an element. */
    Node(Node parent, int leaf, byte[] bytes, int entryAt, int index) {
        this.parent = parent;
        this.leaf = leaf;
        this.bytes = bytes;
        this.entryAt = entryAt;
        this.index = index;
        blocks = parent.blocks;
        at = parent.isObject() ? Item.end(bytes, entryAt) : entryAt;
    }

    /** See {@link JsonSink#literal}. */
    static Node literal(Slice text) {
        Bytes item = new Bytes(text.length() + 1);
        Item.addLiteral(item, text);
        return new Node(null, item.toArray());
    }

    /** A string, array or object with this content. */
    static Node of(int kind, Slice content) {
        return new Node(null, Item.of(kind, content));
    }

    /** Its kind, as if it were short. */
    int kind() {
        return Item.kind(bytes, at) - (isLong() ? Item.LONG : 0);
    }

    Type type() {
        return switch (kind()) {
            case Item.STRING -> Type.STRING;
            case Item.ARRAY -> Type.ARRAY;
            case Item.OBJECT -> Type.OBJECT;
            default -> {
                Slice text = text();
                if (JsonNumbers.isNumber(text)) {
                    yield JsonNumbers.isInteger(text) ? Type.INTEGER : Type.NUMBER;
                }
                yield text.at(0) == 'n' ? Type.NULL : Type.BOOLEAN;
            }
        };
    }

    boolean isLong() {
        return Item.kind(bytes, at) > Item.OBJECT;
    }

    boolean isObject() {
        return kind() == Item.OBJECT;
    }

    boolean isArray() {
        return kind() == Item.ARRAY;
    }

    boolean isContainer() {
        return kind() >= Item.ARRAY;
    }

    boolean isString() {
        return kind() == Item.STRING;
    }

    boolean isNumber() {
        return kind() <= Item.NUMBER && JsonNumbers.isNumber(text());
    }

    /** Whether it is an integer that a long holds. */
    boolean isSigned() {
        return isNumber() && Integers.isInteger(text());
    }

    boolean isTrue() {
        return text().at(0) == 't';
    }

    long toLong() {
        return Integers.parse(text());
    }

    double toDouble() {
        return JsonNumbers.toDouble(text());
    }

    /** The bytes of a string, or the text of a literal. */
    Slice text() {
        if (!isLong()) {
            return Item.content(bytes, at, new Slice());
        }
        Bytes text = new Bytes(length());
        for (Children pieces = children(0); pieces.next(); ) {
            text.add(pieces.content());
        }
        return text.from(0);
    }

    /** The bytes of a string, or the children of an array or an object. */
    int length() {
        if (isLong()) {
            return isString() ? tree().stringLength() : tree().count();
        }
        return isString() ? end() - start() : Item.count(bytes, start(), end()) / (isObject() ? 2 : 1);
    }

    int start() {
        return Item.start(bytes, at);
    }

    int end() {
        return Item.end(bytes, at);
    }

    Slice item() {
        return new Slice().set(bytes, at, end() - at);
    }

    Slice name() {
        return Item.content(bytes, entryAt, new Slice());
    }

    ChunkTree tree() {
        return new ChunkTree(Objects.requireNonNull(blocks), bytes, at);
    }

    /** The elements, the members, or the pieces of a long string, from one on that is there. */
    Children children(int first) {
        return new Children(this, first);
    }

    /** Null also if this is no array. */
    @Nullable
    Node element(long index) {
        if (!isArray() || index > Integer.MAX_VALUE) {
            return null;
        }
        Children elements = children((int) index);
        return elements.next() ? elements.value() : null;
    }

    /** Null also if this is no object. */
    @Nullable
    Node member(Slice name) {
        if (!isObject()) {
            return null;
        } else if (!isLong()) {
            return memberIn(0, bytes, start(), end(), name);
        }
        ChunkTree tree = tree();
        IntFunction<@Nullable Node> inLeaf = id -> {
            byte[] content = tree.read(id);
            return memberIn(id, content, 0, content.length, name);
        };
        MemberIndex names = tree.index();
        if (names != null) {
            return names.find(name, inLeaf);
        }
        @Nullable Node[] found = new Node[1];
        tree.allLeaves(id -> {
            found[0] = inLeaf.apply(id);
            return found[0] == null;
        });
        return found[0];
    }

    /** See {@link BlockTable#longNameBytes}. */
    long takeLongNameBytes() {
        if (blocks == null) {
            return 0;
        }
        long read = blocks.longNameBytes;
        blocks.longNameBytes = 0;
        return read;
    }

    Location location() {
        if (location == null) {
            Location outer = Objects.requireNonNull(parent).location();
            location = entryAt == at ? outer.element(index) : outer.member(name().copy());
        }
        return location;
    }

    /** Shows all the blocks that it and the values in it take, each once it is no longer needed. */
    void forEachBlock(IntConsumer visitor) {
        if (blocks == null || blocks.table() == 0) {
            return;
        }
        if (isContainer()) {
            for (Children children = children(0); children.next(); ) {
                if (children.hasChildren()) {
                    children.value().forEachBlock(visitor);
                }
            }
        }
        if (isLong()) {
            tree().forEachBlock(visitor);
        }
    }

    /** The bytes of its item and its blocks. */
    long footprint() {
        long[] total = {end() - at};
        BlockTable table = blocks;
        if (table != null) {
            forEachBlock(id -> total[0] += Long.BYTES + table.memory.capacity(table.address(id)));
        }
        return total[0];
    }

    private @Nullable Node memberIn(int id, byte[] content, int start, int end, Slice name) {
        int found = Item.findName(content, start, end, name);
        return found < 0 ? null : new Node(this, id, content, found, 0);
    }
}
