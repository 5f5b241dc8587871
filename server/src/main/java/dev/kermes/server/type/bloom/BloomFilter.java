package dev.kermes.server.type.bloom;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.server.structure.Murmur;
import dev.kermes.server.type.sketch.Sketch;
import dev.kermes.server.value.Cell;
import java.util.stream.IntStream;

/**
 * A Bloom filter that scales, with RedisBloom's hashes and sizes. Each part is a {@link BloomLayer}. Items go into the
 * last layer, and are looked for in all.
 */
public final class BloomFilter extends Sketch {
    /** What {@link #add} did. */
    enum Outcome {
        ADDED,
        PRESENT,
        /** Nothing: the filter needs another layer first. */
        FULL
    }

    private static final int OPTIONS = 0;
    private static final int EXPANSION = 4;
    private static final int FIELD_BYTES = 8;

    private static final int NARROW_SEED = 0x9747b28c;

    BloomFilter(Cell cell) {
        super(cell, FIELD_BYTES, BloomLayer.RECORD_BYTES);
    }

    @Override
    public BloomShape shape() {
        return new BloomShape(
                getInt(OPTIONS),
                Integer.toUnsignedLong(getInt(EXPANSION)),
                IntStream.range(0, parts()).mapToObj(i -> layer(i).describe()).toList());
    }

    @Override
    protected void create(Slice header) {
        BloomShape shape = BloomShape.ofHeader(header);
        createFields();
        putInt(OPTIONS, shape.options());
        putInt(EXPANSION, (int) shape.expansion());
        shape.layers().forEach(this::addLayer);
    }

    boolean contains(Slice item) {
        long start = start(item);
        return contains(start, stride(item, start));
    }

    Outcome add(Slice item) {
        cell.assertWritable();
        long start = start(item);
        long stride = stride(item, start);
        if (contains(start, stride)) {
            return Outcome.PRESENT;
        }
        BloomLayer last = layer(parts() - 1);
        if (last.isFull()) {
            return Outcome.FULL;
        }
        last.add(start, stride);
        return Outcome.ADDED;
    }

    void addLayer(Layer layer) {
        addPart(layer.bytes());
        layer(parts() - 1).fill(layer);
    }

    /** The newest layer is the largest, and so the likeliest. */
    private boolean contains(long start, long stride) {
        for (int i = parts() - 1; i >= 0; i--) {
            if (layer(i).contains(start, stride)) {
                return true;
            }
        }
        return false;
    }

    private long start(Slice item) {
        return isWide() ? Murmur.hash(item, Murmur.MULTIPLIER) : Murmur.hash32(item, NARROW_SEED);
    }

    private long stride(Slice item, long start) {
        return isWide() ? Murmur.hash(item, start) : Murmur.hash32(item, (int) start);
    }

    private boolean isWide() {
        return BloomShape.hasWideHashes(getInt(OPTIONS));
    }

    private BloomLayer layer(int index) {
        return new BloomLayer(part(index));
    }
}
