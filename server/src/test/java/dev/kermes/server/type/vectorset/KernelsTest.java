package dev.kermes.server.type.vectorset;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.rdb.vectorset.Quantization;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.MappedByteBuffer;
import java.util.Arrays;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The kernels of the Vector API need the launcher, so JedisVectorSetIT tests those. */
class KernelsTest {
    private final Random random = new Random(1);

    @ParameterizedTest
    @ValueSource(ints = {16, 48, 128, 65536})
    void bytesAreMultipliedExactly(int length) {
        MappedByteBuffer buffer =
                (MappedByteBuffer) ByteBuffer.allocateDirect(length + 8).order(ByteOrder.LITTLE_ENDIAN);
        Kernel kernel = new PlainKernels().create(Quantization.Q8, length);
        for (int round = 0; round < 25; round++) {
            byte[] own = bytes(length, round % 5);
            byte[] other = bytes(length, round / 5);
            buffer.put(8, other);
            kernel.prepare(own);
            int expected =
                    IntStream.range(0, length).map(i -> own[i] * other[i]).sum();
            assertThat(kernel.compare(buffer, 8)).isEqualTo((float) expected);
        }
    }

    /** The first kinds are the extremes. */
    private byte[] bytes(int length, int kind) {
        byte[] bytes = new byte[length];
        random.nextBytes(bytes);
        if (kind < 2) {
            Arrays.fill(bytes, kind == 0 ? Byte.MIN_VALUE : Byte.MAX_VALUE);
        }
        return bytes;
    }
}
