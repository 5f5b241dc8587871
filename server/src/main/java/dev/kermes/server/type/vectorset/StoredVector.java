package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.vectorset.Quantization;
import dev.kermes.protocol.rdb.vectorset.VectorSetShape;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * A vector as a set keeps it: scaled to length 1, and quantized. The arithmetic is in floats, in the order that Redis's
 * format prescribes, and never depends on the machine, so that a replica stores the same bytes.
 *
 * @param norm the length that it had
 * @param range what 127 stands for under Q8
 */
record StoredVector(Slice bytes, float norm, float range) {
    static final int Q8_MOST = 127;

    /** Overwrites the components. */
    static StoredVector of(float[] components, Quantization quantization) {
        float norm = normalize(components);
        ByteBuffer out =
                ByteBuffer.allocate(quantization.bytes(components.length)).order(ByteOrder.LITTLE_ENDIAN);
        float range = 0;
        switch (quantization) {
            case NOQUANT -> {
                for (float component : components) {
                    out.putInt(Float.floatToIntBits(component)); // Machines differ in the bits of a NaN.
                }
            }
            case Q8 -> range = toBytes(components, out);
            case BIN -> {
                for (int i = 0; i < components.length; i++) {
                    out.array()[i / Byte.SIZE] |= (byte) (components[i] > 0 ? 1 << (i % Byte.SIZE) : 0);
                }
            }
        }
        return new StoredVector(Slice.of(out.array()), norm, range);
    }

    /** As near to the vector that was given as can be told. */
    float[] components(VectorSetShape shape) {
        ByteBuffer in = ByteBuffer.wrap(bytes.toBytes()).order(ByteOrder.LITTLE_ENDIAN);
        float[] components = new float[shape.dimensions()];
        for (int i = 0; i < components.length; i++) {
            components[i] = switch (shape.quantization()) {
                case NOQUANT -> in.getFloat() * norm;
                case Q8 -> in.get() * range / Q8_MOST * norm;
                case BIN -> (in.get(i / Byte.SIZE) >> (i % Byte.SIZE) & 1) == 0 ? -1 : 1;
            };
        }
        return components;
    }

    /** Returns the length, or 1 if there is none. */
    private static float normalize(float[] x) {
        float squares = 0;
        int i = 0;
        for (; i + 4 <= x.length; i += 4) {
            squares += x[i] * x[i] + x[i + 1] * x[i + 1] + x[i + 2] * x[i + 2] + x[i + 3] * x[i + 3];
        }
        for (; i < x.length; i++) {
            squares += x[i] * x[i];
        }
        float norm = squares == 0 ? 1 : (float) Math.sqrt(squares);
        for (i = 0; i < x.length; i++) {
            x[i] /= norm;
        }
        return norm;
    }

    /** Returns the range. */
    private static float toBytes(float[] components, ByteBuffer out) {
        float range = 0;
        for (float component : components) {
            range = Math.abs(component) > range ? Math.abs(component) : range; // Unlike max, this passes over NaN.
        }
        float scale = range == 0 ? 0 : Q8_MOST / range;
        for (float component : components) {
            int magnitude = Math.round(Math.abs(component * scale));
            out.put((byte) (component < 0 ? -magnitude : magnitude));
        }
        return range;
    }
}
