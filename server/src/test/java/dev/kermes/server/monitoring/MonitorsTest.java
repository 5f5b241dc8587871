package dev.kermes.server.monitoring;

import static dev.kermes.server.TestServer.check;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MonitorsTest {
    @AutoClose
    private final TestServer server = new TestServer();

    private final Client monitor = server.connect();

    @Test
    void showsEachCommandWithItsTimeDatabaseAndSender() {
        check(monitor, "MONITOR -> +OK");
        server.check("SELECT 3\nMULTI\nset k v\nEXEC");
        assertThat(monitor.read().text()).matches("1900000000\\.000000 \\[0 127\\.0\\.0\\.1:\\d+] \"SELECT\" \"3\"");
        assertThat(List.of(next(), next(), next())).containsExactly("\"MULTI\"", "\"set\" \"k\" \"v\"", "\"EXEC\"");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "AUTH hunter2",
                "auth default hunter2",
                "HELLO 2 AUTH default hunter2",
                "HELLO 2 SETNAME auth AUTH default hunter2",
                "HELLO AUTH default hunter2",
                "CONFIG SET requirepass hunter2",
                "ATUH hunter2"
            })
    void hidesPasswords(String command) {
        check(monitor, "MONITOR");
        server.run(command);
        server.check("ECHO end");
        List<String> lines = new ArrayList<>();
        while (!lines.contains("\"ECHO\" \"end\"")) {
            lines.add(next());
        }
        assertThat(lines).noneMatch(line -> line.contains("hunter2"));
    }

    @Test
    void anArgumentCannotForgeALine() {
        check(monitor, "MONITOR");
        server.client().call("ECHO", "\"\r\n+1.0 [0 lua] \"DEL\u001b");
        assertThat(next()).isEqualTo("\"ECHO\" \"\\\"\\r\\n+1.0 [0 lua] \\\"DEL\\x1b\"");
    }

    @Test
    void aMonitorTouchesNoDataUntilItIsReset() {
        check(monitor, """
                MONITOR
                GET k -> -ERR Replica can't interact with the keyspace
                RESET -> +RESET
                GET k -> nil
                PING -> +PONG
                """);
    }

    private String next() {
        return monitor.read().text().split("] ", 2)[1];
    }
}
