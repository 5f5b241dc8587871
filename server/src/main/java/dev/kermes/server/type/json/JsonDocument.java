package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Value;

/** A document. Its cell has the {@link Item} of the root, and before that the address of its {@link BlockTable}, if any. */
public final class JsonDocument implements Value {
    /** So many bytes count as an element, for those who pace their work by elements. */
    private static final int ELEMENT_BYTES = 64;

    /** The text of a smaller one is sure to fit the heap. */
    private static final int HUGE_BYTES = 2 << 20;

    private final Cell cell;
    private final Memory memory;

    JsonDocument(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
    }

    BlockTable blocks() {
        return new BlockTable(memory, cell.encoding().isLarge() ? memory.getLong(cell.address()) : 0);
    }

    Node root() {
        return root(blocks());
    }

    Node root(BlockTable blocks) {
        int offset = rootOffset(blocks);
        return new Node(
                blocks,
                memory.read(cell.address() + offset, cell.length() - offset).array());
    }

    /** About how many bytes it takes. */
    long bytes() {
        return cell.length() + blocks().bytes();
    }

    /** Makes sure that {@link #store} will not fail. Until that is called, the cell may have garbage at its end. */
    void makeRoom(BlockTable blocks, Node root) {
        cell.resize(Math.max(cell.length(), rootOffset(blocks) + root.item().length()));
    }

    /** The blocks have no change open. */
    void store(BlockTable blocks, Node root) {
        cell.assertWritable();
        int offset = rootOffset(blocks);
        cell.resize(offset + root.item().length());
        if (offset > 0) {
            memory.putLong(cell.address(), blocks.table());
        }
        memory.write(cell.address() + offset, root.item());
        cell.setEncoding(offset == 0 ? JsonType.PACKED : blocks.bytes() < HUGE_BYTES ? JsonType.TREES : JsonType.HUGE);
    }

    /** Has a new document own the blocks that are being filled for it, so that they are freed with it. */
    void hold(BlockTable blocks) {
        blocks.commit();
        if (blocks.table() != 0 || cell.encoding().isLarge()) {
            store(blocks, Node.literal(Slice.of("null")));
        }
    }

    /** Makes sure that {@link #hold} will not fail. */
    void makeRoomToHold() {
        cell.resize(Long.BYTES + 1);
    }

    @Override
    public long size() {
        return cell.length() == 0 ? 0 : 1 + blocks().bytes() / ELEMENT_BYTES;
    }

    /** The export keeps the position, which is too long for a cursor. */
    @Override
    public long export(long cursor, int count, Elements to) {
        return ((TextExport) to).step(root(), (long) count * ELEMENT_BYTES) ? 0 : cursor + 1;
    }

    @Override
    public void copyTo(Value target) {
        BlockTable blocks = blocks();
        Node root = root(blocks);
        ((JsonDocument) target).makeRoom(blocks, root);
        ((JsonDocument) target).store(blocks.copy(), root);
    }

    @Override
    public long compact(long cursor) {
        BlockTable blocks = blocks();
        if (blocks.table() == 0) {
            return 0;
        }
        long next = blocks.compact(cursor);
        memory.putLong(cell.address(), blocks.table());
        return next;
    }

    @Override
    public long footprint(int samples) {
        return blocks().footprint();
    }

    @Override
    public long release(long cursor) {
        return cell.encoding().isLarge() ? blocks().release(cursor) : 0;
    }

    private static int rootOffset(BlockTable blocks) {
        return blocks.table() == 0 ? 0 : Long.BYTES;
    }
}
