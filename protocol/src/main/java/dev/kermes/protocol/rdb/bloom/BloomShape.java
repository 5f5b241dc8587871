package dev.kermes.protocol.rdb.bloom;

import static dev.kermes.protocol.rdb.sketch.SketchShape.isBetween;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a Bloom filter but its bits, as RedisBloom describes it. A filter is a row of layers: when one is full, a
 * larger and stricter one follows. The parts are the layers' bits.
 *
 * @param expansion how many times the capacity of the last layer the next one has
 */
public record BloomShape(int options, long expansion, List<Layer> layers) implements SketchShape {
    public static final long MAX_EXPANSION = 0xffffffffL;

    /** Each layer halves the error rate, which adds a hash, and a double can be halved only 1,074 times. */
    static final int MAX_LAYERS = 1100;

    private static final int MAX_HASHES = MAX_LAYERS;
    private static final long MAX_COUNT = 1L << 52;

    // The options.
    private static final int EXACT_SIZE = 1;
    private static final int WIDE_HASHES = 4;
    private static final int NON_SCALING = 8;
    private static final int ALL_OPTIONS = 15;

    private static final int HEADER_BYTES = 20;
    private static final int LAYER_BYTES = 53;

    /**
     * One plain Bloom filter.
     *
     * @param exponent if not 0, only the first 2^exponent bits are used
     */
    public record Layer(
            long capacity, double errorRate, int hashes, double bitsPerItem, long bytes, int exponent, long items) {
        // RedisBloom's roundings of ln 2 and its square, which decide the sizes.
        private static final double LN2 = 0.693147180559945;
        private static final double LN2_SQUARED = 0.480453013918201;

        /** An empty layer of the best size, in whole words. It may not be {@link #isSound sound}. */
        public static Layer of(long capacity, double errorRate) {
            double bitsPerItem = -StrictMath.log(errorRate) / LN2_SQUARED;
            long bits = Math.max((long) ((double) capacity * bitsPerItem), 1);
            long bytes = ((bits - 1) / Long.SIZE + 1) * Long.BYTES;
            return new Layer(capacity, errorRate, hashesFor(bitsPerItem), bitsPerItem, bytes, 0, 0);
        }

        /** The same with a power of two of bits, which early RedisBloom chose, and the capacity that those give. */
        Layer rounded() {
            double wanted = (double) capacity * bitsPerItem;
            int power = Math.min(Math.max(Math.getExponent(wanted) + 1, 0), Long.SIZE - 2);
            long spare = (long) (Math.floor(Math.scalb(1.0, power) - wanted) / bitsPerItem);
            long roundedBytes = Math.max((1L << power) / Byte.SIZE, Long.BYTES);
            return new Layer(capacity + spare, errorRate, hashes, bitsPerItem, roundedBytes, power, 0);
        }

        public boolean isSound() {
            return isBetween(capacity, 1, MAX_COUNT)
                    && isBetween(items, 0, MAX_COUNT)
                    && isBetween(bytes, 1, MAX_BYTES)
                    && isBetween(hashes, 1, MAX_HASHES)
                    && hashes == hashesFor(bitsPerItem)
                    && errorRate > 0
                    && errorRate < 1
                    && isBetween(exponent, 0, Long.SIZE - 1 - Long.numberOfLeadingZeros(bits()));
        }

        public long bits() {
            return bytes * Byte.SIZE;
        }

        private static int hashesFor(double bitsPerItem) {
            return (int) Math.ceil(LN2 * bitsPerItem);
        }
    }

    /** An empty filter. It may not be {@link #isSound sound}. */
    public static BloomShape of(long capacity, double errorRate, long expansion, boolean scales) {
        int options = EXACT_SIZE | WIDE_HASHES | (scales ? 0 : NON_SCALING);
        return new BloomShape(options, expansion, List.of(Layer.of(capacity, scales ? errorRate / 2 : errorRate)));
    }

    /** Reads the first chunk of BF.SCANDUMP. Returns null unless it describes a sound filter. */
    public static @Nullable BloomShape parse(Slice header) {
        int count = (header.length() - HEADER_BYTES) / LAYER_BYTES;
        if (count < 1 || count > MAX_LAYERS || header.length() != HEADER_BYTES + count * LAYER_BYTES) {
            return null;
        }
        BloomShape shape = ofHeader(header);
        // The fields that were passed over follow from the others.
        return shape.isSound() && shape.header().equals(header) ? shape : null;
    }

    /** As {@link #parse}, for what {@link #header} gave. */
    public static BloomShape ofHeader(Slice header) {
        ByteBuffer in = SketchShape.fields(header);
        in.position(Long.BYTES + Integer.BYTES);
        int options = in.getInt();
        long expansion = Integer.toUnsignedLong(in.getInt());
        List<Layer> layers = new ArrayList<>();
        while (in.hasRemaining()) {
            long bytes = in.getLong();
            in.getLong();
            long items = in.getLong();
            double errorRate = in.getDouble();
            double bitsPerItem = in.getDouble();
            int hashes = in.getInt();
            layers.add(new Layer(in.getLong(), errorRate, hashes, bitsPerItem, bytes, in.get(), items));
        }
        return new BloomShape(options, expansion, layers);
    }

    /** The first chunk of BF.SCANDUMP. */
    @Override
    public Slice header() {
        ByteBuffer out = SketchShape.fields(HEADER_BYTES + layers.size() * LAYER_BYTES);
        out.putLong(items()).putInt(layers.size()).putInt(options).putInt((int) expansion);
        for (Layer layer : layers) {
            out.putLong(layer.bytes).putLong(layer.bits()).putLong(layer.items);
            out.putDouble(layer.errorRate).putDouble(layer.bitsPerItem);
            out.putInt(layer.hashes).putLong(layer.capacity).put((byte) layer.exponent);
        }
        return SketchShape.bytesOf(out);
    }

    @Override
    public int parts() {
        return layers.size();
    }

    @Override
    public long bytes(int part) {
        return layers.get(part).bytes;
    }

    /** The counts of items and layers, the options and the expansion; then each layer's sizes, bits and items. */
    @Override
    public void writeBefore(int part, ModuleOutput out) {
        if (part == 0) {
            out.beginModuleValue(BloomReader.FORMAT, BloomReader.VERSION);
            out.unsignedItem(items());
            out.unsignedItem(layers.size());
            out.unsignedItem(options);
            out.unsignedItem(expansion);
        } else {
            out.unsignedItem(layers.get(part - 1).items);
        }
        if (part < layers.size()) {
            Layer layer = layers.get(part);
            out.unsignedItem(layer.capacity);
            out.decimalItem(layer.errorRate);
            out.unsignedItem(layer.hashes);
            out.decimalItem(layer.bitsPerItem);
            out.unsignedItem(layer.bits());
            out.unsignedItem(layer.exponent);
        }
    }

    public boolean isSound() {
        return (options & ~ALL_OPTIONS) == 0
                && isBetween(expansion, 0, MAX_EXPANSION)
                && !layers.isEmpty()
                && layers.stream().allMatch(Layer::isSound);
    }

    public boolean scales() {
        return (options & NON_SCALING) == 0;
    }

    /** Whether items are hashed to 64 bits. Early RedisBloom took 32. */
    public static boolean hasWideHashes(int options) {
        return (options & WIDE_HASHES) != 0;
    }

    /** The layer to add, or null if none is possible. Halving the error rate each time bounds the sum of all. */
    public @Nullable Layer nextLayer() {
        Layer last = layers.get(layers.size() - 1);
        Layer exact = Layer.of((long) ((double) last.capacity * (double) expansion), last.errorRate / 2);
        Layer next = (options & EXACT_SIZE) != 0 ? exact : exact.rounded();
        return layers.size() < MAX_LAYERS && exact.isSound() && next.isSound() ? next : null;
    }

    public long items() {
        return layers.stream().mapToLong(Layer::items).sum();
    }

    public long capacity() {
        return layers.stream().mapToLong(Layer::capacity).sum();
    }

    public long bytes() {
        return layers.stream().mapToLong(Layer::bytes).sum();
    }
}
