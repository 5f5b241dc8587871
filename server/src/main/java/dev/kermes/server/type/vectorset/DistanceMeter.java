package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.rdb.vectorset.Quantization;
import dev.kermes.protocol.rdb.vectorset.VectorSetShape;
import dev.kermes.server.memory.Memory;
import java.nio.MappedByteBuffer;

/** Measures the cosine distances from one vector to nodes. They run from 0 to 2. */
final class DistanceMeter {
    static final float FARTHEST = 2;

    private final Memory memory;
    private final Quantization quantization;
    private final int dimensions;
    private final Kernel kernel;
    private final byte[] vector;
    private float scale;

    DistanceMeter(Memory memory, VectorSetShape shape) {
        this.memory = memory;
        quantization = shape.quantization();
        dimensions = shape.dimensions();
        vector = new byte[Graph.paddedBytes(shape)];
        kernel = Kernels.BEST.create(quantization, vector.length);
    }

    void set(StoredVector query) {
        System.arraycopy(
                query.bytes().array(),
                query.bytes().offset(),
                vector,
                0,
                query.bytes().length());
        prepare(query.range());
    }

    /** Takes the vector of the node at an address. */
    void set(long node) {
        memory.read(node + Graph.VECTOR, vector, 0, vector.length);
        prepare(Float.intBitsToFloat(memory.getInt(node, Graph.RANGE)));
    }

    /** To the node at an address. A vector that has a NaN is as far as can be. */
    float distance(long node) {
        MappedByteBuffer buffer = memory.buffer(node);
        float compared = kernel.compare(buffer, (int) node + Graph.VECTOR);
        float distance;
        if (quantization == Quantization.Q8) {
            distance = 1 - compared * (scale * (buffer.getFloat((int) node + Graph.RANGE) / StoredVector.Q8_MOST));
        } else {
            distance = quantization == Quantization.BIN ? compared * 2 / dimensions : 1 - compared;
        }
        return distance <= 0 ? 0 : distance < FARTHEST ? distance : FARTHEST;
    }

    private void prepare(float range) {
        kernel.prepare(vector);
        scale = range / StoredVector.Q8_MOST;
    }
}
