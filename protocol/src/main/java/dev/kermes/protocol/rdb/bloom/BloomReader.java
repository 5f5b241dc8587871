package dev.kermes.protocol.rdb.bloom;

import dev.kermes.protocol.rdb.bloom.BloomShape.Layer;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads RedisBloom's module data, which {@link BloomWriter} describes. The shape is spread between the bits, so a first
 * pass gathers and checks it, and nothing is allocated on a forged header's word. The chunks are those of BF.SCANDUMP.
 */
public final class BloomReader {
    public static final String LOAD_COMMAND = "BF.LOADCHUNK";

    public static final ModuleFormat FORMAT = new ModuleFormat(
            BloomShape.TYPE,
            "a Bloom filter",
            LOAD_COMMAND,
            "BF.INFO",
            (in, version) -> new BloomReader(in).read(version),
            BloomAssembler::new);

    private static final int FIRST_VERSION_WITH_OPTIONS = 2;

    /** What versions before {@link BloomWriter#VERSION} leave unsaid. */
    private static final int OLD_EXPANSION = 2;

    private record Filter(BloomShape shape, List<StoredString> layerBits) implements ModuleFormat.Contents {
        @Override
        public long elements() {
            return shape.items();
        }

        @Override
        public void passTo(ModuleFormat.Chunks chunks) throws IOException {
            chunks.take(BloomShape.HEADER_CURSOR, shape.header());
            long passed = 0;
            for (StoredString bits : layerBits) {
                long start = passed;
                bits.read((offset, piece) -> chunks.take(BloomShape.cursorOf(start + offset, piece), piece));
                passed += bits.length();
            }
        }
    }

    private final ModuleInput in;
    private final List<StoredString> layerBits = new ArrayList<>();

    private BloomReader(ModuleInput in) {
        this.in = in;
    }

    private @Nullable Filter read(int version) throws IOException {
        if (version < FIRST_VERSION_WITH_OPTIONS || version > BloomWriter.VERSION) {
            return null;
        }
        long items = in.unsigned();
        long layerCount = in.unsigned();
        int options = small(in.unsigned());
        if ((options & BloomShape.WIDE_HASHES) == 0) {
            return null;
        }
        long expansion = version == BloomWriter.VERSION ? in.unsigned() : OLD_EXPANSION;
        check(layerCount <= BloomShape.MAX_LAYERS);
        List<Layer> layers = new ArrayList<>();
        while (layers.size() < layerCount) {
            layers.add(layer());
        }
        in.end();
        BloomShape shape = new BloomShape(options, expansion, layers);
        check(shape.isSound() && shape.items() == items);
        return new Filter(shape, layerBits);
    }

    private Layer layer() throws IOException {
        long capacity = in.unsigned();
        double errorRate = in.decimal();
        int hashes = small(in.unsigned());
        double bitsPerItem = in.decimal();
        long bitCount = in.unsigned();
        int exponent = small(in.unsigned());
        StoredString bits = in.string();
        layerBits.add(bits);
        Layer layer = new Layer(capacity, errorRate, hashes, bitsPerItem, bits.length(), exponent, in.unsigned());
        check(layer.bits() == bitCount);
        return layer;
    }

    private int small(long number) throws IOException {
        check(number == (int) number);
        return (int) number;
    }

    private void check(boolean holds) throws IOException {
        in.check(holds, "has impossible sizes");
    }
}
