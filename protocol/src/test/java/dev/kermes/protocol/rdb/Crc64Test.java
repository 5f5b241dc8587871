package dev.kermes.protocol.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import java.util.Random;
import org.junit.jupiter.api.Test;

class Crc64Test {
    @Test
    void givesThePublishedCheckValue() {
        Crc64 crc = new Crc64();
        crc.update(Slice.of("123456789"));
        assertThat(crc.value()).isEqualTo(0xe9c6d914c4b8d9caL);
    }

    @Test
    void piecesOfAnyLengthSumAsSingleBytesDo() {
        byte[] bytes = new byte[40_000];
        new Random(1).nextBytes(bytes);
        Crc64 single = new Crc64();
        for (int end = 1; end <= bytes.length; end++) {
            single.update(bytes, end - 1, 1);
            if (end > 100 && end % 13 != 0) {
                continue;
            }
            Crc64 pieces = new Crc64();
            pieces.update(bytes, 0, end / 3);
            pieces.update(bytes, end / 3, end - end / 3);
            assertThat(pieces.value()).as("%d bytes", end).isEqualTo(single.value());
        }
    }
}
