package dev.kermes.server.type.sketch;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Value;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A probabilistic value. Its cell holds the type's own fields, and then a record for each part that starts with the handle
 * of its {@link PagedBytes}. It exports and takes the chunks that {@link SketchShape} describes.
 */
public abstract class Sketch implements Value {
    /** A place in the parts. */
    private record Position(PagedBytes part, long offset) {
        long rest() {
            return part.length() - offset;
        }
    }

    /** So many bytes count as an element, for those who pace their work by elements. */
    private static final int ELEMENT_BYTES = 64;

    private static final int RELEASE_STEP = 64;

    /** Moving a page copies it. */
    private static final int COMPACTION_STEP = 8;

    protected final Cell cell;
    protected final Memory memory;
    private final int fieldBytes;
    private final int recordBytes;

    protected Sketch(Cell cell, int fieldBytes, int recordBytes) {
        this.cell = cell;
        this.fieldBytes = fieldBytes;
        this.recordBytes = recordBytes;
        memory = cell.memory();
    }

    public abstract SketchShape shape();

    /** Gives a new value the shape whose header this is, with zeros in all parts. */
    protected abstract void create(Slice header);

    @Override
    public void moduleChunk(long cursor, Slice chunk) {
        if (cell.length() == 0) {
            create(chunk);
        } else {
            write(SketchShape.offsetOf(cursor, chunk), chunk);
        }
    }

    /** The bytes from an offset to the end of its part, or 0 if it lies in none. */
    public final long restOfPart(long offset) {
        Position position = find(offset);
        return position == null ? 0 : position.rest();
    }

    /** Up to so many bytes from an offset that lies in a part, and none beyond that part. */
    public final Slice read(long offset, int most) {
        Position position = Objects.requireNonNull(find(offset));
        return position.part.read(position.offset, (int) Math.min(position.rest(), most));
    }

    /** Overwrites bytes of one part. */
    public final void write(long offset, Slice bytes) {
        cell.assertWritable();
        Position position = Objects.requireNonNull(find(offset));
        position.part.write(position.offset, bytes);
    }

    @Override
    public final long size() {
        long size = 0;
        for (int i = parts() - 1; i >= 0; i--) {
            size += 1 + part(i).length() / ELEMENT_BYTES;
        }
        return size;
    }

    /** A page at a time. The cursor is an offset. */
    @Override
    public long export(long cursor, int count, Elements to) {
        if (cursor == 0) {
            to.moduleChunk(SketchShape.HEADER_CURSOR, shape().header());
        }
        Slice page = read(cursor, PagedBytes.PAGE_BYTES);
        to.moduleChunk(SketchShape.cursorOf(cursor, page), page);
        return find(cursor + page.length()) == null ? 0 : cursor + page.length();
    }

    @Override
    public long compact(long cursor) {
        return walkSlots(cursor, COMPACTION_STEP, this::relocate);
    }

    @Override
    public long footprint(int samples) {
        return IntStream.range(0, parts()).mapToLong(i -> part(i).footprint()).sum();
    }

    @Override
    public long release(long cursor) {
        return walkSlots(cursor, RELEASE_STEP, this::free);
    }

    protected final void relocate(long slot) {
        memory.putLong(slot, memory.relocate(memory.getLong(slot)));
    }

    protected final void free(long slot) {
        memory.free(memory.getLong(slot));
    }

    /** Gives a new value its fields, all zero. */
    protected final void createFields() {
        cell.resize(fieldBytes);
        memory.zero(cell.address(), fieldBytes);
    }

    protected final long getLong(int field) {
        return memory.getLong(cell.address() + field);
    }

    protected final void putLong(int field, long value) {
        memory.putLong(cell.address() + field, value);
    }

    protected final int getInt(int field) {
        return memory.getInt(cell.address() + field);
    }

    protected final void putInt(int field, int value) {
        memory.putInt(cell.address() + field, value);
    }

    protected final double getDouble(int field) {
        return memory.getDouble(cell.address() + field);
    }

    protected final void putDouble(int field, double value) {
        memory.putDouble(cell.address() + field, value);
    }

    protected final int parts() {
        return Math.max(cell.length() - fieldBytes, 0) / recordBytes;
    }

    protected final long recordAddress(int part) {
        return cell.address() + fieldBytes + (long) part * recordBytes;
    }

    protected final PagedBytes part(int index) {
        return PagedBytes.at(memory, recordAddress(index));
    }

    /** Adds a part of zeros. If that fails, nothing has changed. */
    protected final void addPart(long bytes) {
        cell.assertWritable();
        int length = cell.length();
        cell.resize(length + recordBytes);
        try {
            PagedBytes.create(memory, cell.address() + length, bytes);
        } catch (OutOfSpace e) {
            cell.resize(length);
            throw e;
        }
    }

    protected final void removeLastPart() {
        PagedBytes part = part(parts() - 1);
        for (long block = 0; block < part.blocks(); block++) {
            free(part.slot(block));
        }
        cell.resize(cell.length() - recordBytes);
    }

    /** Shows where the addresses of some blocks are kept. The cursor counts blocks. */
    private long walkSlots(long cursor, int count, LongConsumer visitor) {
        long first = 0;
        for (int i = 0; i < parts(); i++) {
            PagedBytes part = part(i);
            for (long block = Math.max(cursor - first, 0); block < part.blocks(); block++) {
                if (first + block == cursor + count) {
                    return first + block;
                }
                visitor.accept(part.slot(block));
            }
            first += part.blocks();
        }
        return 0;
    }

    private @Nullable Position find(long offset) {
        long rest = offset;
        for (int i = 0; i < parts() && rest >= 0; i++) {
            if (rest < part(i).length()) {
                return new Position(part(i), rest);
            }
            rest -= part(i).length();
        }
        return null;
    }
}
