package dev.kermes.checkaof;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ManifestRecoveryTest extends AofFixture {
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void thePrintedCommandMendsAMissingOrDamagedManifest(boolean damaged) throws IOException {
        writeParts("a.aof.3.base.aof", "a.aof.5.incr.aof");
        if (damaged) {
            write("a.aof.manifest", "junk\n");
        }
        Outcome check = run("", folder);
        assertThat(check.status()).isOne();
        List<String> lines = check.out().lines().toList();
        assertThat(lines.get(0)).startsWith("Remedy: a new manifest");
        assertThat(Outcome.of("", "sh", "-c", lines.get(1)).status()).isZero();
        assertThat(run("", folder).out()).containsSubsequence("3.base.aof", "5.incr.aof", "The AOF is valid.");
    }

    @Test
    void anIncrementThatTheBaseMayHoldIsNotGuessedAt() throws IOException {
        writeParts("a.aof.3.base.aof", "a.aof.4.incr.aof", "a.aof.5.incr.aof");
        assertThat(run("", folder).out())
                .contains("by hand", "file a.aof.4.incr.aof seq 4 type i")
                .doesNotContain("Remedy");
    }

    private void writeParts(String... names) throws IOException {
        for (String name : names) {
            write(name, Client.encode("INCR", "n"));
        }
    }
}
