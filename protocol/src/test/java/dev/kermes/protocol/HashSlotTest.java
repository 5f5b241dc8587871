package dev.kermes.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashSlotTest {
    @Test
    void givesTheCheckValueOfXmodem() {
        assertThat(HashSlot.of(Slice.of("123456789"))).isEqualTo(0x31C3);
    }

    @ParameterizedTest
    @CsvSource({"{a}b,a", "x{ab}{c},ab", "{}{a},{}{a}", "{{a}},{a", "}a{,}a{", "}{a},a", "a{b,a{b", "'',''"})
    void hashesOnlyTheTag(String key, String hashed) {
        assertThat(HashSlot.of(Slice.of(key)))
                .isEqualTo(bitByBit(Slice.of(hashed).toBytes()));
    }

    @Test
    void agreesWithTheDefinitionAtEveryLengthAndOffset() {
        Random random = new Random(1);
        for (int length = 0; length < 200; length++) {
            byte[] bytes = new byte[length + 6];
            random.nextBytes(bytes);
            Slice key = Slice.of(Slice.of(bytes).toString().replace('{', 'x')).part(3, length + 3);
            assertThat(HashSlot.of(key)).isEqualTo(bitByBit(key.toBytes()));
        }
    }

    private static int bitByBit(byte[] bytes) {
        int crc = 0;
        for (byte b : bytes) {
            for (int bit = 7; bit >= 0; bit--) {
                crc = crc << 1 ^ ((crc >>> 15 ^ b >>> bit) & 1) * 0x1021;
            }
        }
        return crc & 16383;
    }
}
