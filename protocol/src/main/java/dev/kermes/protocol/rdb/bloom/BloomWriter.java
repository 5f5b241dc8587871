package dev.kermes.protocol.rdb.bloom;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.util.List;

/**
 * Writes one Bloom filter as RedisBloom's module data, after a key of the encoding MODULE: the module's id; the counts
 * of items and layers, the options and the expansion; and for each layer its sizes, its bits as one string, and its
 * count of items. A tag stands before each.
 */
public final class BloomWriter {

    static final int VERSION = 4;

    private final ModuleOutput writer;
    private final List<Layer> layers;
    private int current;
    private long written;

    /** Writes the start. The value is complete once {@link #bits} has had all of them. */
    public BloomWriter(ModuleOutput writer, BloomShape shape) {
        this.writer = writer;
        layers = shape.layers();
        writer.beginModuleValue(BloomReader.FORMAT, VERSION);
        writer.unsignedItem(shape.items());
        writer.unsignedItem(layers.size());
        writer.unsignedItem(shape.options());
        writer.unsignedItem(shape.expansion());
    }

    /** The next bits, all of one layer. */
    public void bits(Slice piece) {
        Layer layer = layers.get(current);
        if (written == 0) {
            begin(layer);
        }
        writer.stringItem(layer.bytes(), written, piece);
        written += piece.length();
        if (written == layer.bytes()) {
            writer.unsignedItem(layer.items());
            written = 0;
            if (++current == layers.size()) {
                writer.endModuleValue();
            }
        }
    }

    private void begin(Layer layer) {
        writer.unsignedItem(layer.capacity());
        writer.decimalItem(layer.errorRate());
        writer.unsignedItem(layer.hashes());
        writer.decimalItem(layer.bitsPerItem());
        writer.unsignedItem(layer.bits());
        writer.unsignedItem(layer.exponent());
    }
}
