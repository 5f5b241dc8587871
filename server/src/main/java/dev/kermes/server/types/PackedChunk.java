package dev.kermes.server.types;

/** The one chunk of a small list. The cell holds its count (2 bytes), its gap's length (2), and then its bytes. */
final class PackedChunk extends Chunk {
    private static final int HEADER_BYTES = 4;

    private final Cell cell;

    PackedChunk(Cell cell) {
        super(cell.memory(), cell.limits());
        this.cell = cell;
        int cellLength = cell.length();
        if (cellLength > 0) {
            long header = cell.address();
            load(header + HEADER_BYTES, cellLength - HEADER_BYTES, memory.getInt(header));
        }
    }

    /** Fills a cell with a copy of a chunk, which must lie elsewhere. If it fails, nothing changed. */
    static void fill(Cell cell, Chunk from) {
        cell.resize(HEADER_BYTES + from.bytes());
        cell.memory().putInt(cell.address(), from.count());
        cell.memory().copy(from.first(), cell.address() + HEADER_BYTES, from.bytes());
    }

    @Override
    long resize(long address, int length, int newLength) {
        cell.resize(HEADER_BYTES + newLength);
        return cell.address() + HEADER_BYTES;
    }

    @Override
    void store(long address, int length, int gapAndCount) {
        memory.putInt(address - HEADER_BYTES, gapAndCount);
    }
}
