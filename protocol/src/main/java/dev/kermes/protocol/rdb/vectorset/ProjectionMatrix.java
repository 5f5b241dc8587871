package dev.kermes.protocol.rdb.vectorset;

import dev.kermes.protocol.Slice;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * The matrix of REDUCE, which has a row for each stored dimension. It is a corner of a Hadamard matrix, so every server
 * arrives at the same one and Kermes need not keep it. Files have it all the same, as floats.
 */
public final class ProjectionMatrix {
    private static final int PIECE_BYTES = 1 << 16;

    private final VectorSetShape shape;

    /** Without a projection the matrix is empty. */
    public ProjectionMatrix(VectorSetShape shape) {
        this.shape = shape;
    }

    /** The chunk that stands for the next piece. It has nothing to say, and only paces the writing. */
    public static Slice chunk() {
        return Slice.of(new byte[1]);
    }

    /** Each entry is this or its negative. */
    public float scale() {
        return (float) (1 / Math.sqrt(shape.inputDimensions()));
    }

    public long bytes() {
        return (long) Float.BYTES * shape.dimensions() * shape.inputDimensions();
    }

    public int pieces() {
        return (int) ((bytes() + PIECE_BYTES - 1) / PIECE_BYTES);
    }

    long offsetOf(int piece) {
        return (long) piece * PIECE_BYTES;
    }

    Slice piece(int piece) {
        return read(offsetOf(piece), (int) Math.min(PIECE_BYTES, bytes() - offsetOf(piece)));
    }

    /** Any of the bytes that a file has. */
    Slice read(long offset, int length) {
        int skipped = (int) (offset % Float.BYTES);
        ByteBuffer out = ByteBuffer.allocate(length + 2 * Float.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        float scale = scale();
        for (long entry = offset / Float.BYTES; out.position() < skipped + length; entry++) {
            long shared = (entry / shape.inputDimensions()) & (entry % shape.inputDimensions());
            out.putFloat(Long.bitCount(shared) % 2 == 0 ? scale : -scale);
        }
        return new Slice().set(out.array(), skipped, length);
    }
}
