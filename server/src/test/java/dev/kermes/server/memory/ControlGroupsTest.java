package dev.kermes.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.FakeControlGroups;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ControlGroupsTest {
    @TempDir
    Path root;

    @ParameterizedTest
    @EnumSource
    void findsTheLowestLimitAboveTheProcess(FakeControlGroups host) throws IOException {
        host.writeTo(root);
        assertThat(ControlGroups.memoryLimit(root)).isEqualTo(host.limit);
    }

    @Test
    void aSystemWithoutThemHasNoLimit() {
        assertThat(ControlGroups.memoryLimit(root)).isEqualTo(ControlGroups.NO_LIMIT);
    }
}
