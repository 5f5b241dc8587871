package dev.kermes.server.type.vectorset;

import dev.kermes.protocol.Words;
import dev.kermes.protocol.rdb.vectorset.Quantization;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;

/** Kernels that run on any JVM. The JIT of Java 17 vectorizes no sum of products, so they do without. */
final class PlainKernels implements Kernel.Factory {
    @Override
    public Kernel create(Quantization quantization, int bytes) {
        return switch (quantization) {
            case NOQUANT -> new Floats(bytes);
            case Q8 -> new Bytes(bytes);
            case BIN -> new Bits();
        };
    }

    private static final class Floats implements Kernel {
        private final float[] own;

        Floats(int bytes) {
            own = new float[bytes / Float.BYTES];
        }

        @Override
        public void prepare(byte[] vector) {
            ByteBuffer.wrap(vector)
                    .order(ByteOrder.LITTLE_ENDIAN)
                    .asFloatBuffer()
                    .get(own);
        }

        /** Four sums do not wait for each other. */
        @Override
        public float compare(MappedByteBuffer buffer, int at) {
            float a = 0;
            float b = 0;
            float c = 0;
            float d = 0;
            for (int i = 0; i < own.length; i += 4) {
                int from = at + i * Float.BYTES;
                a += buffer.getFloat(from) * own[i];
                b += buffer.getFloat(from + 4) * own[i + 1];
                c += buffer.getFloat(from + 8) * own[i + 2];
                d += buffer.getFloat(from + 12) * own[i + 3];
            }
            return a + b + c + d;
        }
    }

    /*
     * One multiplication of longs makes two products and adds them: with x = 2^32, (a + b x)(d + c x) is ad + (ac + bd) x,
     * since x^2 overflows. The sum of all the terms ad stays within a signed int, so it cannot spoil the upper half. Stored
     * bytes have 128 added to spare the extension of their signs, and the excess is taken off at the end.
     */
    private static final class Bytes implements Kernel {
        private static final long PAIR = 0x000000ff_000000ffL;
        private static final long SIGNS = 0x80808080_80808080L;

        private final long[] pairs;
        private int excess;

        Bytes(int bytes) {
            pairs = new long[bytes / 2];
        }

        @Override
        public void prepare(byte[] vector) {
            int sum = 0;
            for (int i = 0; i < pairs.length; i++) {
                int low = i + (i & -4);
                pairs[i] = ((long) vector[low] << Integer.SIZE) + vector[low + 4];
                sum += vector[low] + vector[low + 4];
            }
            excess = 128 * sum;
        }

        @Override
        public float compare(MappedByteBuffer buffer, int at) {
            long sum = 0;
            long other = 0;
            for (int i = 0; i < pairs.length; i += 4) {
                long word = buffer.getLong(at + 2 * i) ^ SIGNS;
                sum += (word & PAIR) * pairs[i] + (word >>> 8 & PAIR) * pairs[i + 1];
                other += (word >>> 16 & PAIR) * pairs[i + 2] + (word >>> 24 & PAIR) * pairs[i + 3];
            }
            // A negative lower half has borrowed from the upper.
            return (int) ((sum + other + (1L << 31)) >> Integer.SIZE) - excess;
        }
    }

    private static final class Bits implements Kernel {
        private byte[] own = {};

        @Override
        public void prepare(byte[] vector) {
            own = vector;
        }

        @Override
        public float compare(MappedByteBuffer buffer, int at) {
            int different = 0;
            for (int i = 0; i < own.length; i += Long.BYTES) {
                different += Long.bitCount(buffer.getLong(at + i) ^ Words.get(own, i));
            }
            return different;
        }
    }
}
