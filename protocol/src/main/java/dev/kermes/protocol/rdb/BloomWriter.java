package dev.kermes.protocol.rdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.BloomShape.Layer;
import java.util.List;

/**
 * Writes one Bloom filter as RedisBloom's module data, after a key of the encoding MODULE: the module's id; the counts
 * of items and layers, the options and the expansion; and for each layer its sizes, its bits as one string, and its
 * count of items. A tag stands before each.
 */
public final class BloomWriter {
    /** Of the type, less its version. */
    static final long ID = ModuleData.id(BloomShape.TYPE);

    static final int VERSION = 4;

    private final RdbWriter writer;
    private final List<Layer> layers;
    private int current;
    private long written;

    /** Writes the start. The value is complete once {@link #bits} has had all of them. */
    public BloomWriter(RdbWriter writer, BloomShape shape) {
        this.writer = writer;
        layers = shape.layers();
        writer.count(ID + VERSION);
        unsigned(shape.items());
        unsigned(layers.size());
        unsigned(shape.options());
        unsigned(shape.expansion());
    }

    /** The next bits, all of one layer. A layer is compressed only if it comes in one piece: the length comes first. */
    public void bits(Slice piece) {
        Layer layer = layers.get(current);
        if (written == 0) {
            begin(layer);
        }
        if (piece.length() == layer.bytes()) {
            writer.string(piece);
        } else {
            if (written == 0) {
                writer.count(layer.bytes());
            }
            writer.raw(piece);
        }
        written += piece.length();
        if (written == layer.bytes()) {
            unsigned(layer.items());
            written = 0;
            if (++current == layers.size()) {
                writer.count(ModuleData.END);
            }
        }
    }

    private void begin(Layer layer) {
        unsigned(layer.capacity());
        decimal(layer.errorRate());
        unsigned(layer.hashes());
        decimal(layer.bitsPerItem());
        unsigned(layer.bits());
        unsigned(layer.exponent());
        writer.count(ModuleData.STRING);
    }

    private void unsigned(long number) {
        writer.count(ModuleData.UNSIGNED);
        writer.count(number);
    }

    private void decimal(double number) {
        writer.count(ModuleData.DOUBLE);
        writer.score(number);
    }
}
