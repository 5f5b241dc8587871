package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.Bytes;
import dev.kermes.protocol.json.JsonSink;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Packs the value that it is shown. With a document's blocks, it moves long parts there as they come, and keeps only a
 * few kilobytes for each level. Of members with one name, the last value stays, in the place of the first.
 */
final class NodeBuilder implements JsonSink {
    private static final int BATCH_BYTES = 4096;

    /** A value that has begun. Its bytes start with one that is kept for the header. */
    private static final class Level {
        final @Nullable Level outer;
        final int kind;
        final int at;

        @Nullable
        ChunkTree tree;

        Level(@Nullable Level outer, int kind, int at) {
            this.outer = outer;
            this.kind = kind;
            this.at = at;
        }
    }

    private final @Nullable BlockTable blocks;
    private final Bytes out = new Bytes(128);
    private @Nullable Level open;

    /** Without blocks, the value lies wholly on the heap. */
    NodeBuilder(@Nullable BlockTable blocks) {
        this.blocks = blocks;
    }

    static Node copy(Node node, @Nullable BlockTable blocks) {
        NodeBuilder builder = new NodeBuilder(blocks);
        Walker.walk(node, builder);
        return builder.result();
    }

    Node result() {
        return new Node(blocks, out.toArray());
    }

    @Override
    public void begin(boolean object) {
        push(object ? Item.OBJECT : Item.ARRAY);
    }

    @Override
    public void end(boolean object) {
        Level level = Objects.requireNonNull(open);
        boolean spilled = level.tree != null;
        if (object && !spilled && mayRepeatNames(level.at + 1)) {
            dropRepeatedNames(level.at + 1);
        }
        if (blocks == null || (!spilled && pendingBytes(level) <= Item.LONGEST)) {
            Item.close(out, level.at, level.kind);
        } else {
            ChunkTree tree = flush(level, blocks);
            out.setLength(level.at);
            out.add(
                    object && spilled && !tree.buildIndex()
                            ? withoutRepeatedNames(tree, blocks)
                            : Slice.of(tree.item()));
        }
        open = level.outer;
        afterValue();
    }

    @Override
    public void name(Slice name) {
        Item.add(out, Item.STRING, name);
    }

    @Override
    public void string(Slice piece, boolean last) {
        Level level = open != null && open.kind == Item.STRING ? open : null;
        if (level == null && last && piece.length() <= Item.LONGEST) {
            Item.add(out, Item.STRING, piece);
            afterValue();
            return;
        }
        level = level != null ? level : push(Item.STRING);
        if (blocks != null && (level.tree != null || piece.length() > Item.LONGEST - pendingBytes(level))) {
            flush(level, blocks).appendText(piece);
        } else {
            out.add(piece);
        }
        if (last) {
            end(false);
        }
    }

    @Override
    public void literal(Slice text) {
        Item.addLiteral(out, text);
        afterValue();
    }

    private Level push(int kind) {
        open = new Level(open, kind, out.length());
        out.add(0);
        return open;
    }

    private int pendingBytes(Level level) {
        return out.length() - level.at - 1;
    }

    private void afterValue() {
        if (blocks != null && open != null && pendingBytes(open) > BATCH_BYTES) {
            flush(open, blocks);
        }
    }

    private ChunkTree flush(Level level, BlockTable blocks) {
        ChunkTree tree = level.tree != null ? level.tree : new ChunkTree(blocks, level.kind);
        level.tree = tree;
        if (level.kind == Item.STRING) {
            tree.appendText(out.from(level.at + 1));
        } else if (pendingBytes(level) > 0) {
            tree.append(out.from(level.at + 1));
        }
        out.setLength(level.at + 1L);
        return tree;
    }

    /** A quick check for the usual object, which has few members, and names that differ in length or at their ends. */
    private boolean mayRepeatNames(int start) {
        byte[] bytes = out.array();
        long seen = 0;
        for (int at = start; at < out.length(); at = Item.skip(bytes, at, 2)) {
            int end = Item.end(bytes, at);
            long bit = 1L << (bytes[at] * 7 + bytes[Math.min(at + 1, end - 1)] * 3 + bytes[end - 1]);
            if ((seen & bit) != 0
                    && (at - start > Item.LONGEST
                            || Item.findName(bytes, start, at, Item.content(bytes, at, new Slice())) >= 0)) {
                return true;
            }
            seen |= bit;
        }
        return false;
    }

    private void dropRepeatedNames(int start) {
        Map<Slice, Node> members = new LinkedHashMap<>();
        Node object = new Node(blocks, Item.of(Item.OBJECT, out.from(start)));
        for (Children children = object.children(0); children.next(); ) {
            Node member = children.value();
            Node replaced = members.put(member.name(), member);
            if (replaced != null && blocks != null) {
                replaced.forEachBlock(blocks::free);
            }
        }
        out.setLength(start);
        members.values().forEach(member -> out.add(member.bytes, member.entryAt, member.end()));
    }

    /** The same for an object that may not fit the heap. */
    private static Slice withoutRepeatedNames(ChunkTree tree, BlockTable blocks) {
        Editor editor = new Editor(blocks);
        Node object = Node.of(Item.OBJECT, new Slice());
        for (Children members = new Node(blocks, tree.reference()).children(0); members.next(); ) {
            Node old = object.member(members.name());
            if (old != null) {
                editor.free(old);
            }
            object = old == null
                    ? editor.add(object, members.name(), members.value())
                    : editor.set(old, members.value());
        }
        tree.forEachBlock(blocks::free);
        return object.item();
    }
}
