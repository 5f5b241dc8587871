package dev.kermes.repair.snapshot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FingerprintsTest {
    @Test
    void growsIntoAFileThatItLeavesNoTraceOf(@TempDir Path folder) throws IOException {
        Fingerprints names = new Fingerprints(512, folder);
        for (int i = 0; i < 20_000; i++) {
            assertThat(names.repeats(i % 2, Slice.of(i / 2 % 5000))).isEqualTo(i >= 10_000);
        }
        assertThat(names.overflowed()).isFalse();
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void givesUpWithoutAFolder() throws IOException {
        Fingerprints names = new Fingerprints(512, null);
        for (int i = 0; i < 1000; i++) {
            assertThat(names.repeats(0, Slice.of(i))).isFalse();
        }
        assertThat(names.overflowed()).isTrue();
    }
}
