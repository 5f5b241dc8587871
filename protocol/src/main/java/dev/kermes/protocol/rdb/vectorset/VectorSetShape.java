package dev.kermes.protocol.rdb.vectorset;

/**
 * What the first VADD settles for a vector set.
 *
 * @param dimensions of a stored vector
 * @param inputDimensions of a vector before REDUCE projects it, or 0
 * @param m HNSW's number of links for a node on an upper layer
 */
public record VectorSetShape(int dimensions, int inputDimensions, Quantization quantization, int m) {
    public static final int MAX_DIMENSIONS = 1 << 16;
    public static final int MIN_M = 4;
    public static final int DEFAULT_M = 16;
    public static final int MAX_M = 4096;
    public static final int MAX_LEVEL = 16;

    public int vectorBytes() {
        return quantization.bytes(dimensions);
    }

    /** How many links a node has room for. Redis gives a few nodes more. */
    public int linkCapacity(int layer) {
        return layer == 0 ? 2 * m : m;
    }

    public boolean isProjected() {
        return inputDimensions != 0;
    }

    boolean isSound() {
        return dimensions > 0
                && dimensions <= MAX_DIMENSIONS
                && (!isProjected() || (inputDimensions >= dimensions && inputDimensions <= MAX_DIMENSIONS))
                && m >= MIN_M
                && m <= MAX_M;
    }
}
