package dev.kermes.dist;

import static dev.kermes.dist.LimitedServer.MB;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.FakeControlGroups;
import dev.kermes.testkit.Outcome;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** How much of a limit on the process's memory goes to the data. */
@EnabledOnOs(OS.LINUX)
class MemoryLimitIT {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource({"256, noeviction, 110", "256, allkeys-lru, 110", "512, noeviction, 320", "512, allkeys-lru, 320"})
    void mostOfASmallLimitHoldsValues(int limit, String policy, long megabytes) throws IOException {
        try (LimitedServer server = start(limit, policy)) {
            server.fill();
            assertThat(server.number("DBSIZE") * 1000).isGreaterThan(megabytes * MB);
            assertThat(server.client.run("SAVE")).isEqualTo("+OK");
        }
    }

    @Test
    void aLargeValueCostsAFullCacheFewKeys() throws IOException {
        try (LimitedServer server = start(512, "allkeys-lru")) {
            server.fill();
            long keys = server.number("DBSIZE");
            server.client.run("BGSAVE");
            assertThat(server.client.call("SET", "large", "x".repeat(12 * MB))).hasToString("+OK");
            assertThat(server.number("DBSIZE")).isGreaterThan(keys * 4 / 5);
        }
    }

    @Test
    void aBlockThatCannotMoveKeepsNoLaterOneWaiting() throws IOException {
        try (LimitedServer server = start(512, "allkeys-lru")) {
            server.fill();
            for (int megabytes : List.of(2, 10, 4, 20)) {
                assertThat(server.client.call("SET", "large", "x".repeat(megabytes * MB)))
                        .hasToString("+OK");
            }
            assertThat(server.number("DBSIZE")).isGreaterThan(200_000);
        }
    }

    @ParameterizedTest
    @EnumSource
    void theLauncherFindsTheLimitOfAControlGroup(FakeControlGroups host) throws IOException {
        host.writeTo(folder);
        String script = Path.of(Packaged.program("kermes-server"))
                .resolveSibling("../lib/memory.sh")
                .toString();
        String find = ". \"$0\" && find_memory_limit \"$1\" && printf %s \"$memory_limit\"";
        Outcome outcome = Outcome.of("", "sh", "-c", find, script, folder.toString());
        assertThat(outcome.out() + outcome.err()).isEqualTo(host.limit == Long.MAX_VALUE ? "" : "" + host.limit);
    }

    private LimitedServer start(int limit, String policy) {
        return new LimitedServer(limit, folder, "--appendonly", "no", "--maxmemory-policy", policy);
    }
}
