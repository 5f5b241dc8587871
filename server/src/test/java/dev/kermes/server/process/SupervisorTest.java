package dev.kermes.server.process;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.log.Log;
import java.io.IOException;
import java.nio.file.Path;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SupervisorTest {
    private final List<String> lines = new ArrayList<>();
    private final Log log = new Log(lines::add, InstantSource.system());

    @TempDir
    private Path folder;

    @ParameterizedTest
    @CsvSource({"systemd, false", "auto, true"})
    void tellsSystemdOfEachStage(String mode, boolean isAbstract) throws IOException {
        String name = isAbstract
                ? "@kermes-test-" + UUID.randomUUID()
                : folder.resolve("notify").toString();
        try (Receiver systemd = new Receiver(name.replaceFirst("^@", "\0"))) {
            Supervisor supervisor = new Supervisor(mode, Map.of("NOTIFY_SOCKET", name), log);
            assertThat(supervisor.isPresent()).isTrue();
            supervisor.starting();
            assertThat(systemd.messages()).containsExactly("STATUS=Kermes is loading...\n");
            supervisor.ready();
            supervisor.stopping();
            assertThat(systemd.messages())
                    .containsExactly("STATUS=Ready to accept connections\nREADY=1\n", "STOPPING=1\n");
        }
    }

    @Test
    void aManagerCountsOnlyIfItIsWantedAndThere() {
        assertThat(new Supervisor("no", Map.of("UPSTART_JOB", "job"), log).isPresent())
                .isFalse();
        assertThat(new Supervisor("auto", Map.of(), log).isPresent()).isFalse();
        assertThat(new Supervisor("auto", Map.of("UPSTART_JOB", "job"), log).isPresent())
                .isTrue();
    }

    @Test
    void aMissingManagerIsAWarning() {
        new Supervisor("systemd", Map.of(), log).starting();
        assertThat(lines).singleElement().asString().contains(" # ", "NOTIFY_SOCKET not found");
        new Supervisor("systemd", Map.of("NOTIFY_SOCKET", folder.resolve("gone").toString()), log).stopping();
        assertThat(lines).last().asString().contains("# systemd supervision error");
    }
}
