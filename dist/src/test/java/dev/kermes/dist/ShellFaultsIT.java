package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.kermes.testkit.Outcome;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The faults of redis-cli that the shell must not have. */
class ShellFaultsIT extends ShellFixture {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "-n 99 SET k v",
                "-n 99",
                "-n 99 --pipeline",
                "-n 99 --pipe",
                "--user ops --pass wrong SET k v",
                "--user ops --pass wrong",
                "--user ops --pass wrong --pipe",
                "--user ops SET k v",
                "-a unwanted SET k v"
            })
    void writesNothingAfterItsOptionsFailed(String arguments) {
        redis.run("ACL SETUSER ops on >right ~* +@all");
        Outcome outcome = sh("cli " + arguments, "SET k v\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("failed");
        assertThat(keys()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT 99\nSET k v\n",
                "AUTH ops wrong\nSET k v\n",
                "HELLO 3 AUTH ops wrong\nSET k v\n",
                "MULTI\nSELECT 99\nSET k v\nEXEC\n",
                "AUTH ops right\nMULTI\nSET k v\nEXEC\n"
            })
    void writesNothingAfterALineFailedThatItDependsOn(String script) {
        redis.run("ACL SETUSER ops on >right ~* +@all -multi");
        for (String mode : List.of("", "--pipeline", "--pipe")) {
            assertThat(sh("cli " + mode, script).status()).as(mode).isOne();
            assertThat(keys()).as(mode).isEmpty();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--pipeline", "-c"})
    void runsNothingOfATransactionWithALineThatIsNotSent(String mode) {
        List<String> bad =
                List.of("SET log \"o\"ops\"", "0 INCR n", "-1 INCR n", "SUBSCRIBE a", "CLIENT REPLY SKIP", "SYNC");
        StringBuilder script = new StringBuilder("\357\273\277CLIENT SETNAME kept\r\n");
        bad.forEach(line -> script.append("MULTI\r\nDECRBY acct 10\r\n\r\n" + line + "\r\nSET b 1\r\nEXEC\r\n"));
        Outcome outcome = sh("cli " + mode, script + "MULTI\r\nSET later 1\r\nEXEC\r\nCLIENT GETNAME");
        assertThat(outcome.status()).isOne();
        for (int i = 0; i < bad.size(); i++) {
            assertThat(outcome.err()).containsPattern("line " + (5 + 6 * i) + "\\b");
        }
        assertThat(outcome.out()).doesNotContain("Invalid").endsWith("kept\n");
        assertThat(keys()).containsExactly("0:later");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--pipeline", "--pipe"})
    void namesALineThatCannotBeRead(String mode) {
        Outcome last = sh("cli " + mode, "SET a 1\nSET b 'open");
        assertThat(last.status()).isOne();
        assertThat(last.err()).contains("line 2");
        Outcome tooLong = sh("{ printf 'MULTI\\nSET c 1\\nSET d '; head -c 40000000 /dev/zero | tr '\\0' x;"
                + " printf '\\nEXEC\\n'; } | KERMES_JAVA_OPTS=-Xmx24m cli " + mode);
        assertThat(tooLong.status()).isOne();
        assertThat(tooLong.err()).contains("Out of memory at line 3");
        assertThat(keys()).containsExactly("0:a");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "SELECT \"1\nSET k v\n",
                "AUTH ops \"pa\"ss\"\nSET k v\n",
                "0 MULTI\nSET k v\nEXEC\n",
                "WATCH 'k\nMULTI\nSET k v\nEXEC\n",
                "CONNECT \"127.0.0.1 1\nSET k v\n",
                "ACL SETUSER default -discard\nMULTI\nSET k v\n\"\nEXEC\nEXEC\n"
            })
    void writesNothingThatDependsOnALineThatCannotBeRead(String script) {
        assertThat(sh("cli", script).status()).isOne();
        assertThat(keys()).isEmpty();
    }

    @Test
    void goesOnOnceTheScriptPutsThingsRight() {
        redis.run("CONFIG SET requirepass right");
        sh("cli -n 4", "AUTH wrong\nAUTH right\nSET a 1\nSELECT 99\nSET b 1\nSELECT 5\nSET c 1\n");
        assertThat(keys()).containsExactly("5:c", "4:a");
    }

    @Test
    void keepsItsUserAndDatabaseAcrossAReconnect() throws Exception {
        redis.run("ACL SETUSER ops on >right ~* +@all");
        int status = cutBetween("AUTH ops right\nMULTI\nSELECT 3\nEXEC\nECHO ready\n", "PING\nSET k v\nACL WHOAMI\n");
        assertThat(status).isOne();
        assertThat(output()).contains("line 6 may or may not have run").endsWith("ops\n");
        assertThat(keys()).containsExactly("3:k");
    }

    @ParameterizedTest
    @CsvSource({
        "ECHO ready|MULTI|SET a 1|, SET b 1|SET c 1|EXEC|",
        "ECHO ready|, MULTI|SET b 1|SET c 1|EXEC|",
        "WATCH a|ECHO ready|, PING|MULTI|SET b 1|EXEC|"
    })
    void runsNothingOfATransactionThatLostItsConnection(String before, String after) throws Exception {
        assertThat(cutBetween("SELECT 3\n" + before.replace('|', '\n'), after.replace('|', '\n') + "SET later 1\n"))
                .isOne();
        assertThat(keys()).containsExactly("3:later");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--pipeline", "--pipe"})
    void failsWhenPipedCommandsReachNoServer(String mode) {
        server.kill();
        Outcome outcome = sh("cli " + mode, "SET k v\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err())
                .isEqualTo("Could not connect to 127.0.0.1:" + server.port() + ": Connection refused\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"PING", "", "--pipeline", "--pipe", "--scan", "--rdb -", "--latency -i 0.05"})
    void failsWhenOutputIsFull(String arguments) {
        assumeTrue(Files.exists(Path.of("/dev/full")));
        redis.run("SET k v");
        Outcome outcome = sh("cli " + arguments + " > /dev/full", "PING\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("No space left on device");
    }

    @Test
    void aScriptThatIsCutOffInsideATransactionFails() {
        Outcome outcome = sh("cli", "MULTI\nSET k v\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains("MULTI with no EXEC");
    }

    @ParameterizedTest
    @ValueSource(strings = {"INCR a", "SET b \"open", "MULTI\nINCR a\nEXEC"})
    void stopsAtAPipedErrorWhenAskedTo(String bad) {
        Outcome outcome = sh("cli -e", "SET a x\n" + bad + "\nSET c 1\n");
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).isNotEmpty();
        assertThat(keys()).containsExactly("0:a");
        assertThat(sh("cli -e --pipeline", bad + "\n").status()).isOne();
    }

    @Test
    void printsOnlyValidJson() {
        String script = """
                INCRBY n x
                ZINCRBY z inf m
                ECHO "\\xff\\"\\x00"
                EVAL "return {map={['a\\"']={err='NO way'}}}" 0
                EVAL "return {map={[{'k'}]=1}}" 0
                INFO cluster
                ECHO "open
                """;
        assertThat(sh("cli --json", script).out()).isEqualTo("""
                {"error":"ERR value is not an integer or out of range"}
                "inf"
                "\\\\xff\\"\\u0000"
                {"a\\"":{"error":"NO way"}}
                {"[k]":1}
                "# Cluster\\r\\ncluster_enabled:0\\r\\n"
                """);
    }

    @Test
    void takesAUriWithAPasswordAndNoUser() {
        redis.run("CONFIG SET requirepass p@ss+w/d");
        assertThat(sh("cli -u redis://:p%40ss+w%2Fd@127.0.0.1:" + server.port() + "/2 SET k v")
                        .out())
                .isEqualTo("OK\n");
        assertThat(keys()).containsExactly("2:k");
    }

    private int cutBetween(String before, String after) throws Exception {
        Process shell = start("cli -2");
        feed(shell, before);
        awaitOutput(before.endsWith("ready\n") ? "ready" : "QUEUED");
        cutOtherClients();
        feed(shell, after);
        return finish(shell);
    }
}
