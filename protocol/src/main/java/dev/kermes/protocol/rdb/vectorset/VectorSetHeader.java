package dev.kermes.protocol.rdb.vectorset;

import dev.kermes.protocol.Slice;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The first chunk of a vector set. Next come those that stand for the pieces of its {@link ProjectionMatrix}, and then
 * one for each {@link VectorElement}.
 */
public record VectorSetHeader(VectorSetShape shape, int size, boolean hasAttributes) {
    // The cursor of a chunk tells its kind.
    public static final long HEADER_CURSOR = 1;
    public static final long MATRIX_CURSOR = 2;
    public static final long ELEMENT_CURSOR = 3;

    public static final int MAX_SIZE = 1 << 30;

    private static final int BYTES = 4 * Integer.BYTES + 2;

    /** Returns null unless the chunk is a sound header. */
    public static @Nullable VectorSetHeader parse(Slice chunk) {
        if (chunk.length() != BYTES) {
            return null;
        }
        ByteBuffer in = ByteBuffer.wrap(chunk.array(), chunk.offset(), BYTES);
        return of(in.getInt(), in.getInt(), in.get(), in.getInt(), in.getInt(), in.get() != 0);
    }

    /** Returns null unless the numbers are possible. */
    static @Nullable VectorSetHeader of(
            long dimensions, long inputDimensions, int quantization, int m, long size, boolean hasAttributes) {
        Quantization known = Quantization.ofCode(quantization);
        if (known == null || (dimensions | inputDimensions | size) >>> 31 != 0) {
            return null;
        }
        VectorSetShape shape = new VectorSetShape((int) dimensions, (int) inputDimensions, known, m);
        boolean sound = shape.isSound() && size > 0 && size <= MAX_SIZE;
        return sound ? new VectorSetHeader(shape, (int) size, hasAttributes) : null;
    }

    public Slice chunk() {
        return Slice.of(ByteBuffer.allocate(BYTES)
                .putInt(shape.dimensions())
                .putInt(shape.inputDimensions())
                .put((byte) shape.quantization().code())
                .putInt(shape.m())
                .putInt(size)
                .put((byte) (hasAttributes ? 1 : 0))
                .array());
    }
}
