package dev.kermes.server.type.bloom;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.structure.Murmur;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Value;
import java.util.Objects;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * A Bloom filter that scales, with RedisBloom's hashes and sizes. The cell holds the options, the expansion, and a {@link
 * BloomLayer record for each layer}. Items go into the last layer, and are looked for in all.
 */
public final class BloomFilter implements Value {
    /** What {@link #add} did. */
    enum Outcome {
        ADDED,
        PRESENT,
        /** Nothing: the filter needs its {@link #nextLayer} first. */
        FULL
    }

    /** A place in the bits. */
    private record Position(BloomLayer layer, long offset) {
        long rest() {
            return layer.bytes() - offset;
        }
    }

    private static final int OPTIONS = 0;
    private static final int EXPANSION = 4;
    private static final int HEADER_BYTES = 8;

    /** So many bytes count as an element, for those who pace their work by elements. */
    private static final int ELEMENT_BYTES = 64;

    private static final int RELEASE_STEP = 64;

    /** Moving a page copies it. */
    private static final int COMPACTION_STEP = 8;

    private final Cell cell;
    private final Memory memory;

    BloomFilter(Cell cell) {
        this.cell = cell;
        memory = cell.memory();
    }

    BloomShape shape() {
        return new BloomShape(
                memory.getInt(cell.address() + OPTIONS),
                expansion(),
                IntStream.range(0, layers()).mapToObj(i -> layer(i).describe()).toList());
    }

    public boolean contains(Slice item) {
        long start = Murmur.hash(item, Murmur.MULTIPLIER);
        return contains(start, Murmur.hash(item, start));
    }

    public Outcome add(Slice item) {
        cell.assertWritable();
        long start = Murmur.hash(item, Murmur.MULTIPLIER);
        long stride = Murmur.hash(item, start);
        if (contains(start, stride)) {
            return Outcome.PRESENT;
        }
        BloomLayer last = layer(layers() - 1);
        if (last.isFull()) {
            return Outcome.FULL;
        }
        last.add(start, stride);
        return Outcome.ADDED;
    }

    /** Null if the filter does not scale. */
    public @Nullable Layer nextLayer() {
        boolean scales = BloomShape.scales(memory.getInt(cell.address() + OPTIONS));
        return scales ? layer(layers() - 1).describe().next(expansion()) : null;
    }

    public void addLayer(Layer layer) {
        cell.assertWritable();
        int length = cell.length();
        cell.resize(length + BloomLayer.RECORD_BYTES);
        try {
            layer(layers() - 1).create(layer);
        } catch (OutOfSpace e) {
            cell.resize(length);
            throw e;
        }
    }

    /** The bytes from an offset to the end of its layer, or 0 if it lies in none. */
    long restOfLayer(long offset) {
        Position position = find(offset);
        return position == null ? 0 : position.rest();
    }

    /** Up to so many bytes from an offset that lies in a layer, and none beyond that layer. */
    Slice bits(long offset, int most) {
        Position position = Objects.requireNonNull(find(offset));
        return position.layer.read(position.offset, (int) Math.min(position.rest(), most));
    }

    /** Gives a new filter its layers, with all bits clear. */
    public void create(BloomShape shape) {
        cell.resize(HEADER_BYTES);
        memory.putInt(cell.address() + OPTIONS, shape.options());
        memory.putInt(cell.address() + EXPANSION, (int) shape.expansion());
        shape.layers().forEach(this::addLayer);
    }

    @Override
    public void moduleChunk(long cursor, Slice chunk) {
        if (cell.length() == 0) {
            create(BloomShape.ofHeader(chunk));
        } else {
            write(BloomShape.offsetOf(cursor, chunk), chunk);
        }
    }

    /** Overwrites bits of one layer. */
    void write(long offset, Slice bits) {
        cell.assertWritable();
        Position position = Objects.requireNonNull(find(offset));
        Objects.checkFromIndexSize(0, bits.length(), position.rest());
        position.layer.write(position.offset, bits);
    }

    @Override
    public long size() {
        long size = 0;
        for (int i = 0; i < layers(); i++) {
            size += 1 + layer(i).bytes() / ELEMENT_BYTES;
        }
        return size;
    }

    /** A page at a time. The cursor is an offset into the bits. */
    @Override
    public long export(long cursor, int count, Elements to) {
        if (cursor == 0) {
            to.moduleChunk(BloomShape.HEADER_CURSOR, shape().header());
        }
        Slice bits = bits(cursor, BloomLayer.PAGE_BYTES);
        to.moduleChunk(BloomShape.cursorOf(cursor, bits), bits);
        return find(cursor + bits.length()) == null ? 0 : cursor + bits.length();
    }

    @Override
    public long compact(long cursor) {
        return walkSlots(cursor, COMPACTION_STEP, slot -> memory.putLong(slot, memory.relocate(memory.getLong(slot))));
    }

    @Override
    public long footprint(int samples) {
        return IntStream.range(0, layers()).mapToLong(i -> layer(i).footprint()).sum();
    }

    @Override
    public long release(long cursor) {
        return walkSlots(cursor, RELEASE_STEP, slot -> memory.free(memory.getLong(slot)));
    }

    /** Shows where the addresses of some blocks are kept, each directory after its pages. The cursor counts blocks. */
    private long walkSlots(long cursor, int count, LongConsumer visitor) {
        long first = 0;
        for (int i = 0; i < layers(); i++) {
            BloomLayer layer = layer(i);
            for (long page = Math.max(cursor - first, 0); page <= layer.pages(); page++) {
                if (first + page == cursor + count) {
                    return first + page;
                }
                visitor.accept(layer.slot(page));
            }
            first += layer.pages() + 1;
        }
        return 0;
    }

    /** The newest layer is the largest, and so the likeliest. */
    private boolean contains(long start, long stride) {
        for (int i = layers() - 1; i >= 0; i--) {
            if (layer(i).contains(start, stride)) {
                return true;
            }
        }
        return false;
    }

    private @Nullable Position find(long offset) {
        long rest = offset;
        for (int i = 0; i < layers() && rest >= 0; i++) {
            if (rest < layer(i).bytes()) {
                return new Position(layer(i), rest);
            }
            rest -= layer(i).bytes();
        }
        return null;
    }

    private long expansion() {
        return Integer.toUnsignedLong(memory.getInt(cell.address() + EXPANSION));
    }

    private int layers() {
        return cell.length() / BloomLayer.RECORD_BYTES;
    }

    private BloomLayer layer(int index) {
        return new BloomLayer(memory, cell.address() + HEADER_BYTES + (long) index * BloomLayer.RECORD_BYTES);
    }
}
