package dev.kermes.server.generic;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemoryUsageTest {
    @AutoClose
    private final TestServer server = new TestServer();

    @ParameterizedTest
    @ValueSource(strings = {"APPEND k m#", "RPUSH k m#", "SADD k m#", "HSET k m# v", "ZADD k # m#"})
    void matchesWhatTheKeyAddedToUsedMemory(String command) {
        Client client = server.client();
        server.check("MEMORY USAGE k -> nil");
        long empty = Long.parseLong(client.info("used_memory"));
        for (int i = 1; i <= 20_000; i++) {
            client.run(command.replace("#", "" + i));
            if (i == 10 || i == 20_000) {
                long added = Long.parseLong(client.info("used_memory")) - empty;
                assertThat(usage("SAMPLES", 0)).isCloseTo(added, within(8L));
                assertThat(usage("SAMPLES", 5)).isCloseTo(added, withinPercentage(30));
            }
        }
        server.check("MEMORY USAGE k SAMPLES -1 -> -ERR syntax error");
    }

    private long usage(String option, int samples) {
        return Long.parseLong(
                server.client().call("MEMORY", "USAGE", "k", option, samples).text());
    }
}
