package dev.kermes.server.type.list;

import dev.kermes.server.value.Cell;

/** The one chunk of a small list. The cell holds its count (2 bytes), its gap's length (2), and then its bytes. */
final class PackedChunk extends ListChunk {
    private static final int HEADER_BYTES = 4;

    private final Cell cell;

    PackedChunk(Cell cell) {
        super(cell.memory(), cell.limits());
        this.cell = cell;
    }

    /** Views what the cell holds now. */
    void refresh() {
        long header = cell.address();
        int cellLength = cell.length();
        load(
                header + HEADER_BYTES,
                Math.max(cellLength - HEADER_BYTES, 0),
                cellLength == 0 ? 0 : memory.getInt(header));
    }

    /** Fills the cell with a copy of a chunk, which must lie elsewhere. If it fails, nothing changed. */
    void fill(ListChunk from) {
        cell.resize(HEADER_BYTES + from.bytes());
        memory.putInt(cell.address(), from.count());
        memory.copy(from.first(), cell.address() + HEADER_BYTES, from.bytes());
        refresh();
    }

    @Override
    long resize(long address, int length, int newLength) {
        cell.resize(HEADER_BYTES + newLength);
        return cell.address() + HEADER_BYTES;
    }

    @Override
    int spare(int bytes) {
        return bytes / 8;
    }

    @Override
    void store(long address, int length, int gapAndCount) {
        memory.putInt(address - HEADER_BYTES, gapAndCount);
    }
}
