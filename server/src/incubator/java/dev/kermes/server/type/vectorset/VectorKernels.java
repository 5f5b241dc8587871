package dev.kermes.server.type.vectorset;

import static jdk.incubator.vector.VectorOperators.ADD;
import static jdk.incubator.vector.VectorOperators.ASHR;
import static jdk.incubator.vector.VectorOperators.LSHL;

import dev.kermes.protocol.rdb.vectorset.Quantization;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import jdk.incubator.vector.ByteVector;
import jdk.incubator.vector.FloatVector;
import jdk.incubator.vector.IntVector;
import jdk.incubator.vector.ShortVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Kernels that use the Vector API, which {@link Kernels} loads by name. Each JDK has its own way to load a vector from
 * off-heap memory, so they copy to an array first. Their arrays end in zeros, so no loop has a tail.
 */
final class VectorKernels implements Kernel.Factory {
    private static final VectorSpecies<Byte> BYTES = ByteVector.SPECIES_PREFERRED;
    private static final VectorSpecies<Short> SHORTS = BYTES.withLanes(short.class);
    private static final VectorSpecies<Integer> INTS = BYTES.withLanes(int.class);
    private static final VectorSpecies<Float> FLOATS = BYTES.withLanes(float.class);

    private final PlainKernels plain = new PlainKernels();

    @Override
    public Kernel create(Quantization quantization, int bytes) {
        return switch (quantization) {
            case NOQUANT -> new Floats(bytes);
            case Q8 -> new Bytes(bytes);
            case BIN -> plain.create(quantization, bytes); // Java 17 cannot count the bits of a vector.
        };
    }

    private static byte[] arrayFor(int bytes, int vectorsAtOnce) {
        int step = vectorsAtOnce * BYTES.length();
        return new byte[(bytes + step - 1) / step * step];
    }

    private static final class Floats implements Kernel {
        private final int bytes;
        private final byte[] other;
        private final float[] own;

        Floats(int bytes) {
            this.bytes = bytes;
            other = arrayFor(bytes, 2);
            own = new float[other.length / Float.BYTES];
        }

        @Override
        public void prepare(byte[] vector) {
            ByteBuffer.wrap(vector)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .get(own, 0, bytes / Float.BYTES);
        }

        /** Two sums do not wait for each other. */
        @Override
        public float compare(MappedByteBuffer buffer, int at) {
            buffer.get(at, other, 0, bytes);
            FloatVector sums = FloatVector.zero(FLOATS);
            FloatVector more = sums;
            for (int i = 0; i < own.length; i += 2 * FLOATS.length()) {
                int next = i + FLOATS.length();
                FloatVector first =
                        ByteVector.fromArray(BYTES, other, i * Float.BYTES).reinterpretAsFloats();
                FloatVector second =
                        ByteVector.fromArray(BYTES, other, next * Float.BYTES).reinterpretAsFloats();
                sums = sums.add(first.mul(FloatVector.fromArray(FLOATS, own, i)));
                more = more.add(second.mul(FloatVector.fromArray(FLOATS, own, next)));
            }
            return sums.add(more).reduceLanes(ADD);
        }
    }

    /** Shifts widen the lanes in place, which every processor does quickly. Two products of bytes fit in a short. */
    private static final class Bytes implements Kernel {
        private final int bytes;
        private final byte[] other;
        private final short[] ownEven;
        private final short[] ownOdd;

        Bytes(int bytes) {
            this.bytes = bytes;
            other = arrayFor(bytes, 1);
            ownEven = new short[other.length / 2];
            ownOdd = new short[other.length / 2];
        }

        @Override
        public void prepare(byte[] vector) {
            for (int i = 0; i < bytes / 2; i++) {
                ownEven[i] = vector[2 * i];
                ownOdd[i] = vector[2 * i + 1];
            }
        }

        @Override
        public float compare(MappedByteBuffer buffer, int at) {
            buffer.get(at, other, 0, bytes);
            IntVector sums = IntVector.zero(INTS);
            for (int i = 0; i < ownEven.length; i += SHORTS.length()) {
                ShortVector both = ByteVector.fromArray(BYTES, other, 2 * i).reinterpretAsShorts();
                ShortVector even = both.lanewise(LSHL, Byte.SIZE).lanewise(ASHR, Byte.SIZE);
                ShortVector odd = both.lanewise(ASHR, Byte.SIZE);
                IntVector pairs = even.mul(ShortVector.fromArray(SHORTS, ownEven, i))
                        .add(odd.mul(ShortVector.fromArray(SHORTS, ownOdd, i)))
                        .reinterpretAsInts();
                IntVector low = pairs.lanewise(LSHL, Short.SIZE).lanewise(ASHR, Short.SIZE);
                sums = sums.add(low.add(pairs.lanewise(ASHR, Short.SIZE)));
            }
            return sums.reduceLanes(ADD);
        }
    }
}
