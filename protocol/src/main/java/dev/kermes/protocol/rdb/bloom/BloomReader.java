package dev.kermes.protocol.rdb.bloom;

import static dev.kermes.protocol.rdb.sketch.SketchShape.isBetween;
import static dev.kermes.protocol.rdb.sketch.StoredSketch.checkSizes;
import static dev.kermes.protocol.rdb.sketch.StoredSketch.readInt;

import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import dev.kermes.protocol.rdb.sketch.SketchAssembler;
import dev.kermes.protocol.rdb.sketch.StoredSketch;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads what {@link BloomShape#writeBefore} describes. The shape is spread between the bits, so a first pass gathers and
 * checks it, and nothing is allocated on a forged header's word. The chunks are those of BF.SCANDUMP.
 */
public final class BloomReader {
    public static final ModuleFormat FORMAT = new ModuleFormat(
            "MBbloom--",
            "a Bloom filter",
            "BF.LOADCHUNK",
            "BF.INFO",
            BloomReader::read,
            out -> new SketchAssembler(out, BloomShape::parse));

    static final int VERSION = 4;

    private static final int FIRST_VERSION_WITH_SIZES = 1;
    private static final int FIRST_VERSION_WITH_OPTIONS = 2;

    /** What versions before {@link #VERSION} leave unsaid. */
    private static final int OLD_EXPANSION = 2;

    private BloomReader() {}

    private static @Nullable StoredSketch read(ModuleInput in, int version) throws IOException {
        if (!isBetween(version, FIRST_VERSION_WITH_SIZES, VERSION)) {
            return null;
        }
        long items = in.unsigned();
        int layerCount = readInt(in);
        int options = version >= FIRST_VERSION_WITH_OPTIONS ? readInt(in) : 0;
        long expansion = version == VERSION ? in.unsigned() : OLD_EXPANSION;
        checkSizes(in, layerCount <= BloomShape.MAX_LAYERS);
        List<Layer> layers = new ArrayList<>();
        List<StoredString> layerBits = new ArrayList<>();
        while (layers.size() < layerCount) {
            layers.add(layer(in, layerBits));
        }
        in.end();
        BloomShape shape = new BloomShape(options, expansion, layers);
        checkSizes(in, shape.isSound() && shape.items() == items);
        return new StoredSketch(shape, layerBits, items);
    }

    private static Layer layer(ModuleInput in, List<StoredString> layerBits) throws IOException {
        long capacity = in.unsigned();
        double errorRate = in.decimal();
        int hashes = readInt(in);
        double bitsPerItem = in.decimal();
        long bitCount = in.unsigned();
        int exponent = readInt(in);
        StoredString bits = in.string();
        layerBits.add(bits);
        Layer layer = new Layer(capacity, errorRate, hashes, bitsPerItem, bits.length(), exponent, in.unsigned());
        checkSizes(in, layer.bits() == bitCount);
        return layer;
    }
}
