package dev.kermes.protocol.rdb.topk;

import static dev.kermes.protocol.rdb.sketch.SketchShape.isBetween;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The sizes of a Top-K list. Its parts are {@code depth} rows of {@code width} buckets, each a fingerprint and a count;
 * a heap of {@code k} records; and then each record's item, followed by a zero byte.
 */
public record TopKShape(long k, long width, long depth, double decay) implements SketchShape {
    public static final int BUCKETS = 0;
    public static final int HEAP = 1;
    public static final int FIRST_ITEM = 2;

    public static final int BUCKET_BYTES = 8;
    public static final long MAX_WIDTH = 0xffffffffL;

    // A record of the heap. Each field has 32 bits.
    public static final int FINGERPRINT = 0;
    public static final int ITEM_LENGTH = 4;
    /** Eight bytes in which RedisBloom leaves a pointer. Chunks have zeros. */
    static final int POINTER = 8;

    public static final int COUNT = 16;
    /** Padding to RedisBloom. In the first record, Kermes keeps the state of its random numbers here. */
    public static final int CLOCK = 20;

    public static final int RECORD_BYTES = 24;

    static final int VERSION = 0;
    private static final int HEADER_BYTES = 32;

    public static TopKShape ofHeader(Slice header) {
        ByteBuffer in = SketchShape.fields(header);
        return new TopKShape(in.getLong(), in.getLong(), in.getLong(), in.getDouble());
    }

    /** The cursor of the chunk with a record's item. */
    public static long cursorOfItem(int record) {
        return -1L - record;
    }

    public static int itemAt(long cursor) {
        return (int) (-1 - cursor);
    }

    static @Nullable TopKShape parse(Slice header) {
        TopKShape shape = header.length() == HEADER_BYTES ? ofHeader(header) : null;
        return shape != null && shape.isPossible() && shape.depth <= MAX_DEPTH ? shape : null;
    }

    @Override
    public Slice header() {
        ByteBuffer out = SketchShape.fields(HEADER_BYTES);
        return SketchShape.bytesOf(out.putLong(k).putLong(width).putLong(depth).putDouble(decay));
    }

    @Override
    public int parts() {
        return FIRST_ITEM + (int) k;
    }

    @Override
    public long bytes(int part) {
        return switch (part) {
            case BUCKETS -> width * depth * BUCKET_BYTES;
            case HEAP -> k * RECORD_BYTES;
            default -> ONE_CHUNK;
        };
    }

    /** Whether its parts and bytes can be counted. It may still be deeper than {@link #MAX_DEPTH}. */
    public boolean isPossible() {
        return isBetween(k, 1, 1 << 30)
                && isBetween(width, 1, MAX_WIDTH)
                && isBetween(depth, 1, MAX_BYTES / BUCKET_BYTES / width)
                && decay > 0
                && decay <= 1;
    }

    @Override
    public void writeBefore(int part, ModuleOutput out) {
        if (part == BUCKETS) {
            out.beginModuleValue(TopKReader.FORMAT, VERSION);
            out.unsignedItem(k);
            out.unsignedItem(width);
            out.unsignedItem(depth);
            out.decimalItem(decay);
        }
    }
}
