package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Mass loading with --pipe. */
class ShellPipeIT extends ShellFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", "-s socket"})
    void loadsFarMoreThanItsMemory(String options) {
        Outcome outcome = sh(
                "yes \"SET k $(printf %0500d 0) GET\" | head -200000 | KERMES_JAVA_OPTS=-Xmx24m cli --pipe " + options);
        assertThat(outcome.err()).isEmpty();
        assertThat(outcome.out()).endsWith("errors: 0, replies: 200000\n");
    }

    @Test
    void namesTheLineOfEachError() {
        Outcome outcome = sh("cli --pipe", "SET a x\n\n# A note\nINCR a\n" + "PING\n".repeat(30_000) + "LPUSH a 1\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).matches("line 4: ERR value is not .*\nline 30005: WRONGTYPE .*\n");
        assertThat(outcome.out()).endsWith("errors: 2, replies: 30003\n");
    }

    @Test
    void namesTheNumberOfEachErrorInResp() {
        String input =
                Client.encode("SET", "a", "x\r\ny") + "\r\n" + Client.encode("INCR", "a") + "MULTI\nINCR a\nEXEC\n";
        assertThat(sh("cli --pipe", input).err()).matches("command 2: ERR .*\ncommand 5: ERR .*\n");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$50\r\ncut",
                "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$2000000000\r\n",
                "*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$1\r\ntoo long\r\nSET c 1\r\n",
                "SET b \"cut",
                "MULTI\nSET b 1\n",
                "SUBSCRIBE a b\nSET c 1\n"
            })
    void storesOnlyWhatComesBeforeBadInput(String rest) {
        Outcome outcome = sh("cli --pipe", "SET a 1\n" + rest);
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).matches("(line|command) 2: .*\n");
        assertThat(keys()).containsExactly("0:a");
    }

    @Test
    void followsSelectAndNeedsNoCommandOfItsOwn() {
        redis.run("ACL SETUSER loader on >pw ~* +set +select +multi +exec");
        String input =
                "AUTH loader pw\nCLIENT REPLY OFF\nSELECT 1\nSET a 1\nMULTI\nSELECT 2\nSET b 1\nEXEC\nSELECT 1\nSET c 1\n";
        assertThat(sh("cli --pipe", input).status()).isZero();
        assertThat(keys()).containsExactlyInAnyOrder("1:a", "2:b", "1:c");
    }

    @Test
    void saysHowFarItGotWhenTheServerStopsAnswering() {
        assertThat(sh("cli --pipe", "PING\nQUIT\nPING\n").err()).contains("line 3 and later ones may not have run");
        Outcome outcome = sh("cli --pipe --pipe-timeout 0.2", "BLPOP never 0\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).startsWith("No reply within --pipe-timeout (line 1 ");
    }

    @Test
    void showsProgressOnATerminal() {
        try (ShellScreen screen =
                new ShellScreen(this, "printf 'PING\\nPING\\n' | { cat; head -1 /dev/tty; } | cli --pipe")) {
            screen.await("2 replies, 0 errors").type("PING\n").await("errors: 0, replies: 3\nstatus 0");
        }
    }
}
