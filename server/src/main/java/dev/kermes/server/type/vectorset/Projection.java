package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.rdb.vectorset.ProjectionMatrix;
import dev.kermes.protocol.rdb.vectorset.VectorSetShape;

/** Multiplies a vector by the {@link ProjectionMatrix} of REDUCE, with the fast Walsh-Hadamard transform. */
final class Projection {
    private Projection() {}

    static float[] apply(VectorSetShape shape, float[] input) {
        // The rows that are wanted repeat after so many columns.
        int period = Integer.highestOneBit(2 * shape.dimensions() - 1);
        double[] sums = new double[period];
        for (int i = 0; i < input.length; i++) {
            sums[i & (period - 1)] += input[i];
        }
        for (int half = 1; half < period; half *= 2) {
            for (int i = 0; i < period; i++) {
                if ((i & half) == 0) {
                    double other = sums[i + half];
                    sums[i + half] = sums[i] - other;
                    sums[i] += other;
                }
            }
        }
        float scale = new ProjectionMatrix(shape).scale();
        float[] output = new float[shape.dimensions()];
        for (int i = 0; i < output.length; i++) {
            output[i] = (float) (sums[i] * scale);
        }
        return output;
    }
}
