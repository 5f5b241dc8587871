package dev.kermes.protocol.rdb;

import dev.kermes.protocol.rdb.BloomShape.Layer;
import dev.kermes.protocol.rdb.RdbFault.Kind;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads RedisBloom's module data, which {@link BloomWriter} describes. The shape is spread between the bits, so a first
 * pass gathers and checks it, and nothing is allocated on a forged header's word.
 */
final class BloomReader {
    private static final int FIRST_VERSION_WITH_OPTIONS = 2;

    /** What versions before {@link BloomWriter#VERSION} leave unsaid. */
    private static final int OLD_EXPANSION = 2;

    private final RdbInput in;
    private final LongString bits;
    private final List<Long> bitsStarts = new ArrayList<>();
    private long offset;

    BloomReader(RdbInput in) {
        this.in = in;
        bits = new LongString(in);
    }

    /** Reads to the end of the value. If that is no filter of a known layout, it stays in place and returns null. */
    @Nullable
    BloomShape readShape() throws IOException {
        long start = in.position();
        long version = in.number() - BloomWriter.ID;
        if (version >= FIRST_VERSION_WITH_OPTIONS && version <= BloomWriter.VERSION) {
            long items = unsigned();
            long layerCount = unsigned();
            int options = small(unsigned());
            if ((options & BloomShape.WIDE_HASHES) != 0) {
                long expansion = version == BloomWriter.VERSION ? unsigned() : OLD_EXPANSION;
                check(layerCount <= BloomShape.MAX_LAYERS);
                List<Layer> layers = new ArrayList<>();
                while (layers.size() < layerCount) {
                    layers.add(layer());
                }
                expect(ModuleData.END);
                BloomShape shape = new BloomShape(options, expansion, layers);
                check(shape.isSound() && shape.items() == items);
                return shape;
            }
        }
        in.seek(start);
        return null;
    }

    /** Call it after {@link #readShape}. */
    void readBits(RdbVisitor visitor) throws IOException {
        long end = in.position();
        for (long start : bitsStarts) {
            in.seek(start);
            bits.read(piece -> {
                visitor.onBloomBits(offset, piece);
                offset += piece.length();
            });
        }
        in.seek(end);
    }

    private Layer layer() throws IOException {
        long capacity = unsigned();
        double errorRate = decimal();
        int hashes = small(unsigned());
        double bitsPerItem = decimal();
        long bitCount = unsigned();
        int exponent = small(unsigned());
        expect(ModuleData.STRING);
        bitsStarts.add(in.position());
        Layer layer = new Layer(capacity, errorRate, hashes, bitsPerItem, bits.skip(), exponent, unsigned());
        check(layer.bits() == bitCount);
        return layer;
    }

    private long unsigned() throws IOException {
        expect(ModuleData.UNSIGNED);
        return in.number();
    }

    private double decimal() throws IOException {
        expect(ModuleData.DOUBLE);
        return Double.longBitsToDouble(in.littleEndian(Double.BYTES));
    }

    private int small(long number) throws RdbFault {
        check(number == (int) number);
        return (int) number;
    }

    private void expect(int tag) throws IOException {
        if (in.unsignedByte() != tag) {
            throw in.fault(Kind.DAMAGED, in.position() - 1, "a Bloom filter has an item of the wrong kind");
        }
    }

    private void check(boolean holds) throws RdbFault {
        if (!holds) {
            throw in.damage("a Bloom filter has impossible sizes");
        }
    }
}
