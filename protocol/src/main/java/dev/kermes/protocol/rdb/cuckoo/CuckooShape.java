package dev.kermes.protocol.rdb.cuckoo;

import static dev.kermes.protocol.rdb.sketch.SketchShape.isBetween;
import static dev.kermes.protocol.rdb.sketch.StoredSketch.checkSizes;
import static dev.kermes.protocol.rdb.sketch.StoredSketch.readInt;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleInput.StoredString;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import dev.kermes.protocol.rdb.sketch.SketchAssembler;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.rdb.sketch.StoredSketch;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * All of a cuckoo filter but its fingerprints, as RedisBloom describes it. The parts are its layers: arrays of buckets,
 * with a byte for each fingerprint.
 *
 * @param buckets those of the first layer
 * @param expansion how many times the buckets of the last layer the next one has; 0 if there is no next
 * @param items an unsigned count
 * @param deletions an unsigned count, since the filter was last compacted
 */
public record CuckooShape(
        long buckets, int bucketSize, int maxIterations, int expansion, int parts, long items, long deletions)
        implements SketchShape {
    public static final ModuleFormat FORMAT = new ModuleFormat(
            "MBbloomCF",
            "a cuckoo filter",
            "CF.LOADCHUNK",
            "CF.INFO",
            CuckooShape::read,
            out -> new SketchAssembler(out, CuckooShape::parse));

    public static final int HEADER_BYTES = 38;
    public static final int MAX_BUCKET_SIZE = 255;
    public static final int MAX_ITERATIONS = 65535;
    public static final int MAX_EXPANSION = 32768;

    /** Compaction takes time in proportion to the square of their number. */
    private static final int MAX_LAYERS = 1024;

    /** RedisBloom's lookups reach no further. */
    private static final long MAX_LAYER_BYTES = 1L << 32;

    private static final int VERSION = 4;

    /** An empty filter. The counts of buckets are powers of two, which lets a fingerprint find its other bucket. */
    public static CuckooShape of(long capacity, int bucketSize, int maxIterations, int expansion) {
        long buckets = powerOfTwo(Math.max(capacity / bucketSize, 2));
        return new CuckooShape(buckets, bucketSize, maxIterations, (int) powerOfTwo(expansion), 1, 0, 0);
    }

    /** Reads the first chunk of CF.SCANDUMP. Returns null unless it describes a sound filter. */
    public static @Nullable CuckooShape parse(Slice header) {
        CuckooShape shape = header.length() == HEADER_BYTES ? ofHeader(header) : null;
        return shape != null && shape.isSound() && shape.header().equals(header) ? shape : null;
    }

    /** As {@link #parse}, for what {@link #header} gave. */
    public static CuckooShape ofHeader(Slice header) {
        ByteBuffer in = SketchShape.fields(header);
        long items = in.getLong();
        long buckets = in.getLong();
        long deletions = in.getLong();
        int layers = (int) in.getLong();
        return new CuckooShape(buckets, in.getChar(), in.getChar(), in.getChar(), layers, items, deletions);
    }

    @Override
    public Slice header() {
        ByteBuffer out = SketchShape.fields(HEADER_BYTES);
        out.putLong(items).putLong(buckets).putLong(deletions).putLong(parts);
        out.putChar((char) bucketSize).putChar((char) maxIterations).putChar((char) expansion);
        return SketchShape.bytesOf(out);
    }

    /** It may be that of a layer to come, and stops at the largest long. */
    @Override
    public long bytes(int part) {
        return (long) Math.scalb((double) buckets * bucketSize, part * Integer.numberOfTrailingZeros(expansion));
    }

    public long bytes() {
        return IntStream.range(0, parts).mapToLong(this::bytes).sum();
    }

    /** Whether the filter could have so many layers. */
    public boolean allows(int layers) {
        return isBetween(layers, 1, expansion == 0 ? 1 : MAX_LAYERS) && bytes(layers - 1) <= MAX_LAYER_BYTES;
    }

    @Override
    public void writeBefore(int part, ModuleOutput out) {
        if (part == 0) {
            out.beginModuleValue(FORMAT, VERSION);
            for (long field : new long[] {parts, buckets, items, deletions, bucketSize, maxIterations, expansion}) {
                out.unsignedItem(field);
            }
        }
        if (part < parts) {
            out.unsignedItem(bytes(part) / bucketSize);
        }
    }

    private boolean isSound() {
        return buckets > 0
                && Long.bitCount(buckets) == 1
                && isBetween(bucketSize, 1, MAX_BUCKET_SIZE)
                && isBetween(maxIterations, 1, MAX_ITERATIONS)
                && isBetween(expansion, 0, MAX_EXPANSION)
                && Integer.bitCount(expansion) <= 1
                && allows(parts);
    }

    private static long powerOfTwo(long least) {
        return least <= 1 ? least : Long.highestOneBit(least - 1) << 1;
    }

    /** Older versions have no options, and no size before each layer. */
    private static @Nullable StoredSketch read(ModuleInput in, int version) throws IOException {
        if (version > VERSION) {
            return null;
        }
        int layers = readInt(in);
        long buckets = in.unsigned();
        long items = in.unsigned();
        checkSizes(in, layers > 0 && buckets > 0);
        long deletions = version == VERSION ? in.unsigned() : 0;
        CuckooShape shape = version == VERSION
                ? new CuckooShape(buckets, readInt(in), readInt(in), readInt(in), layers, items, deletions)
                : new CuckooShape(buckets, 2, 20, 1, layers, items, deletions);
        if (!shape.isSound()) {
            return null; // RedisBloom's limits have changed between releases, and are not all those of Kermes.
        }
        List<StoredString> parts = new ArrayList<>();
        for (int part = 0; part < layers; part++) {
            checkSizes(in, version < VERSION || in.unsigned() == shape.bytes(part) / shape.bucketSize);
            parts.add(in.string());
            checkSizes(in, parts.get(part).length() == shape.bytes(part));
        }
        in.end();
        return new StoredSketch(shape, parts, Math.max(items, 0));
    }
}
