package dev.kermes.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.server.config.BadSetting;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.ConfigReader;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RaftSettingsTest {
    private static final String MEMBERS = "--port 7002 --raft-members 127.0.0.1:7003 127.0.0.1:7002 127.0.0.1:7001";

    @Test
    void findsItselfAmongTheMembers() throws IOException {
        assertThat(settings(MEMBERS).self).hasToString("127.0.0.1:7002");
        assertThat(settings("--port 7001 --bind 127.0.0.2 --raft-members 127.0.0.1:7001 127.0.0.2:7001").self)
                .hasToString("127.0.0.2:7001");
        assertThat(settings(MEMBERS + " --raft-announce 127.0.0.1:7003").self).hasToString("127.0.0.1:7003");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "--port 7004 | must list this server once",
                "--port 0 | needs a fixed port",
                "--raft-members 127.0.0.1:7002 127.0.0.1:7002 | lists a member twice",
                "--raft-members 127.0.0.1:7002 127.0.0.1 | given as host:port",
                "--raft-members 127.0.0.1:7002 127.0.0.1:60000 | port from 1 to 55535",
                "--bind * | authenticate each other beyond loopback",
                "--raft-members 127.0.0.1:7002 192.0.2.1:7002 | authenticate each other beyond loopback",
                "--requirepass word | authenticate each other when clients have to",
                "--raft-secret short | at least 16 characters",
                "--cluster-enabled yes | neither cluster-enabled nor replicaof"
            })
    void refusesWithTheReason(String options, String reason) {
        assertThatThrownBy(() -> settings(MEMBERS + " " + options))
                .isInstanceOf(BadSetting.class)
                .hasMessageContaining(reason);
    }

    @Test
    void takesNoPasswordLaterWithoutASecret() throws IOException {
        Config config = ConfigReader.read(List.of(MEMBERS.split(" ", -1)));
        var unused = new RaftSettings(config);
        assertThatThrownBy(() -> config.requirepass.set("word")).hasMessageContaining("the same raft-secret");
    }

    private static RaftSettings settings(String options) throws IOException {
        return new RaftSettings(ConfigReader.read(List.of(options.split(" ", -1))));
    }
}
