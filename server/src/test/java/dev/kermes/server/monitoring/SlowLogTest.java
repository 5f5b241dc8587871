package dev.kermes.server.monitoring;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.TestServer;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Client.Value;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlowLogTest {
    @AutoClose
    private final TestServer server = new TestServer("--slowlog-log-slower-than", "0");

    @Test
    void anEntryTellsWhenHowLongWhatAndWho() {
        server.check("CLIENT SETNAME me\nDEBUG SLEEP 0.002");
        List<Value> entry = entries().get(0).items();
        assertThat(entry.get(0).text()).isEqualTo("1");
        assertThat(entry.get(1).text()).isEqualTo("" + TestServer.START_MS / 1000);
        assertThat(Long.parseLong(entry.get(2).text())).isGreaterThanOrEqualTo(2000);
        assertThat(entry.get(3).texts()).containsExactly("DEBUG", "SLEEP", "0.002");
        assertThat(server.run("CLIENT INFO")).contains(" addr=" + entry.get(4).text() + " ");
        assertThat(entry.get(5).text()).isEqualTo("me");
    }

    @Test
    void keepsOnlyTheNewestThatAreSlow() {
        server.check("CONFIG SET slowlog-max-len 2\nECHO 1\nECHO 2\nECHO 3");
        assertThat(commands()).containsExactly("ECHO 3", "ECHO 2");
        server.check("""
                CONFIG SET slowlog-log-slower-than -1
                SLOWLOG GET 0 -> []
                SLOWLOG GET -2 -> -ERR count should be greater than or equal to -1
                SLOWLOG RESET
                CONFIG SET slowlog-log-slower-than 9223372036854775807
                SLOWLOG LEN -> :0
                """);
    }

    @Test
    void shortensLargeCommands() {
        server.check("SADD s " + "x".repeat(130) + " m".repeat(30));
        assertThat(commands())
                .containsExactly("SADD s " + "x".repeat(128) + "... (2 more bytes)" + " m".repeat(28)
                        + " ... (2 more arguments)");
    }

    @Test
    void logsATransactionsCommandsAndABlockedOneWhenItEnds() {
        Client waiter = server.connect().send("BLPOP", "list", "0").flush();
        server.awaitInfo("blocked_clients", 1);
        assertThat(commands()).doesNotContain("BLPOP list 0");
        server.check("SLOWLOG RESET\nMULTI\nRPUSH list a\nEXEC");
        waiter.read();
        assertThat(commands()).containsExactly("BLPOP list 0", "RPUSH list a", "MULTI", "SLOWLOG RESET");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            auth user secret                      | auth # #
            HELLO 2 SETNAME auth AUTH user secret | HELLO 2 SETNAME auth # # #
            CONFIG SET masterauth secret timeout 0 | CONFIG SET masterauth # timeout 0
            CONFIG SET timeout RequirePass secret | CONFIG SET timeout RequirePass #
            ACL DRYRUN default AUTH secret        | ACL DRYRUN default AUTH #
            COMMAND GETKEYS ACL SETUSER u >secret | COMMAND GETKEYS ACL SETUSER # #
            SET auth plain                        | SET auth plain
            """)
    void hidesPasswords(String command, String shown) {
        server.run(command);
        assertThat(commands()).containsExactly(shown.replace("#", "(redacted)"));
    }

    private List<Value> entries() {
        return server.client().call("SLOWLOG", "GET", "-1").items();
    }

    private List<String> commands() {
        return entries().stream()
                .map(entry -> String.join(" ", entry.items().get(3).texts()))
                .toList();
    }
}
