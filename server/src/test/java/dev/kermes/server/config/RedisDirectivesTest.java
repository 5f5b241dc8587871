package dev.kermes.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Compares the table with the installed Redis's. */
class RedisDirectivesTest {
    @Test
    void everyDirectiveIsKnownAndHasRedissDefaultUnlessOnPurpose(@TempDir Path folder) {
        List<String> all;
        try (ServerProcess redis = ServerProcess.redis(folder);
                Client client = redis.connect()) {
            all = client.call("CONFIG", "GET", "*").texts();
        }
        Map<String, Setting<?>> table = new Config().byName();
        List<String> different = new ArrayList<>();
        for (int i = 0; i < all.size(); i += 2) {
            assertThat(table).containsKey(all.get(i));
            Setting<?> setting = table.get(all.get(i));
            if (setting != null && !setting.parse(all.get(i + 1)).equals(setting.get())) {
                different.add(setting.name());
            }
        }
        assertThat(different)
                .containsExactlyInAnyOrder(
                        "port",
                        "bind",
                        "dir",
                        "save",
                        "appendonly",
                        "sanitize-dump-payload",
                        "lazyfree-lazy-eviction",
                        "lazyfree-lazy-expire",
                        "lazyfree-lazy-server-del",
                        "lazyfree-lazy-user-del",
                        "propagation-error-behavior");
    }
}
