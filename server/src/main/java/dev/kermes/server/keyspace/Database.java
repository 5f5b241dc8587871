package dev.kermes.server.keyspace;

import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Table;

/** The entries of one database. It does not know its number: SWAPDB changes that, and a flush takes it away. */
final class Database {
    final Deadlines deadlines;
    Table table;

    private final Memory memory;
    private long header;

    Database(Memory memory) {
        this.memory = memory;
        deadlines = new Deadlines(memory);
        header = memory.allocate(Table.HEADER_BYTES);
        try {
            table = Table.create(memory, Header.LAYOUT, header);
        } catch (RuntimeException e) {
            memory.free(header);
            throw e;
        }
    }

    /** Lets memory relocate the blocks that belong to no entry. */
    void compactOwnBlocks() {
        header = memory.relocate(header);
        table = new Table(memory, Header.LAYOUT, header);
        deadlines.compactSpareChunks();
    }

    /** Frees everything, using {@code view} for each entry in turn. */
    void release(Entry view) {
        table.release(address -> view.point(this, address).free());
        deadlines.release();
        memory.free(header);
    }
}
