package dev.kermes.protocol.files;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReadAheadTest {
    @Test
    void runsAndJumpsSeeTheBytesOfTheFile(@TempDir Path folder) throws IOException {
        Random random = new Random(3);
        byte[] bytes = new byte[17_000_003];
        random.nextBytes(bytes);
        try (FileWindow file = FileWindow.open(Files.write(folder.resolve("file"), bytes))) {
            file.readAhead();
            for (int round = 0; round < 60; round++) {
                int start = round == 0 ? 0 : random.nextInt(bytes.length);
                int end = round % 6 == 0 ? bytes.length : Math.min(bytes.length, start + random.nextInt(3 << 20));
                ByteArrayOutputStream seen = new ByteArrayOutputStream();
                file.copy(start, end, seen::write);
                assertThat(Arrays.mismatch(seen.toByteArray(), Arrays.copyOfRange(bytes, start, end)))
                        .as("from %d to %d", start, end)
                        .isEqualTo(-1);
            }
        }
    }
}
