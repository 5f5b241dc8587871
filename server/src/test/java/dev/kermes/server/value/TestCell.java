package dev.kermes.server.value;

import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Steps;

/** A cell in a block of its own. It moves at every resize, so that a view which keeps a stale address fails. */
public final class TestCell extends Cell {
    private long block;
    private int length;
    private Encoding encoding;
    private final ValueType<?> type;

    public TestCell(Memory memory, EncodingLimits limits, ValueType<?> type) {
        super(memory, limits);
        block = memory.allocate(1);
        this.type = type;
        encoding = type.firstEncoding();
    }

    @Override
    public long address() {
        return block;
    }

    @Override
    public int length() {
        return length;
    }

    @Override
    public void resize(int newLength) {
        long moved = newLength > length ? memory().allocate(newLength) : memory().tryAllocate(Math.max(newLength, 1));
        if (moved != 0) {
            memory().copy(block, moved, Math.min(length, newLength));
            memory().free(block);
            block = moved;
        }
        length = newLength;
    }

    @Override
    public Encoding encoding() {
        return encoding;
    }

    @Override
    public void setEncoding(Encoding encoding) {
        this.encoding = encoding;
    }

    /** Frees the value and the cell, after which memory should hold nothing of them. */
    public void free() {
        Steps.finish(type.view(this)::release);
        memory().free(block);
    }
}
