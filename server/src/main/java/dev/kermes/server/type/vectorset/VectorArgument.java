package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.vectorset.VectorSetShape;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A vector in a command: {@code FP32 blob}, or {@code VALUES count component ...}.
 *
 * @param end the index of the next word
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
record VectorArgument(float[] components, int end) {
    static final String INVALID = "ERR invalid vector specification";

    static VectorArgument parse(Args args, int at) {
        if (at + 1 >= args.count()) {
            throw new CommandException(INVALID);
        }
        if (args.is(at, "FP32")) {
            return new VectorArgument(floats(args.get(at + 1)), at + 2);
        }
        int most = args.is(at, "VALUES") ? Math.min(VectorSetShape.MAX_DIMENSIONS, args.count() - at - 2) : 0;
        float[] components = new float[(int) args.integer(at + 1, 1, most, INVALID)];
        for (int i = 0; i < components.length; i++) {
            components[i] = (float) Doubles.parse(args.get(at + 2 + i));
            if (Float.isNaN(components[i])) {
                throw new CommandException(INVALID);
            }
        }
        return new VectorArgument(components, at + 2 + components.length);
    }

    /** Projects it if it is told to. It can be called only once. */
    StoredVector toStored(VectorSetShape shape, boolean projects) {
        if (projects && components.length != shape.inputDimensions()) {
            throw new CommandException("ERR Input dimension mismatch for projection - got " + components.length
                    + " but projection expects " + shape.inputDimensions());
        }
        if (!projects && components.length != shape.dimensions()) {
            throw mismatch(shape);
        }
        return StoredVector.of(projects ? Projection.apply(shape, components) : components, shape.quantization());
    }

    CommandException mismatch(VectorSetShape shape) {
        return new CommandException(
                "ERR Vector dimension mismatch - got " + components.length + " but set has " + shape.dimensions());
    }

    private static float[] floats(Slice blob) {
        int count = blob.length() / Float.BYTES;
        if (blob.length() % Float.BYTES != 0 || count == 0 || count > VectorSetShape.MAX_DIMENSIONS) {
            throw new CommandException(INVALID);
        }
        float[] components = new float[count];
        ByteBuffer.wrap(blob.array(), blob.offset(), blob.length())
                .order(ByteOrder.LITTLE_ENDIAN)
                .asFloatBuffer()
                .get(components);
        return components;
    }
}
