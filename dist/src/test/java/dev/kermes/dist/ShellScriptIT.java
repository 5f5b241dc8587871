package dev.kermes.dist;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import dev.kermes.testkit.Programs;
import dev.kermes.testkit.ServerProcess;
import java.nio.file.Files;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The shell as a stand-in for redis-cli in scripts. */
class ShellScriptIT extends ShellFixture {
    @ParameterizedTest
    @ValueSource(strings = {"", "-3", "--no-raw", "-3 --no-raw", "--csv", "--json", "--quoted-json", "-d , -D ';'"})
    void printsRepliesAsRedisCliDoes(String options) {
        String script = """
                SET s "a \\\\ \\t\\x01 \\xc3\\xa9"
                GET s
                GET absent
                2 INCRBY n 7
                RPUSH l a b c d e f g h i j
                LRANGE l 0 -1
                LRANGE absent 0 -1
                HSET h f 1 g 2
                HGETALL h
                ZADD z 1.5 m
                ZRANGE z 0 -1 WITHSCORES
                EVAL "return {1, {2, {false}, {}}, {ok='fine'}}" 0
                """;
        Outcome theirs = sh(Programs.require("redis-cli") + " -p " + server.port() + " " + options, script);
        redis.run("FLUSHALL");
        assertThat(sh("cli " + options, script)).isEqualTo(theirs);
        redis.run("FLUSHALL");
        assertThat(sh("cli --pipeline=3 " + options, script)).isEqualTo(theirs);
    }

    @Test
    void argumentsKeepTheirBytes() {
        sh("echo x > notes; cli RPUSH l @notes -h --raw '' '*' \"$(printf '\\377\\303\\251')\"");
        assertThat(redis.call("LRANGE", "l", 0, -1).texts())
                .containsExactly("@notes", "-h", "--raw", "", "*", "\377\303\251");
    }

    @Test
    void fileNamesAndPasswordsKeepTheirBytes() {
        redis.call("CONFIG", "SET", "requirepass", "\303\251");
        assertThat(sh("e=$(printf '\\303\\251'); echo 'return {KEYS, ARGV}' > $e.lua; export REDISCLI_AUTH=$e;"
                        + " cli --json --eval $e.lua k , a ,; rm $e.lua"))
                .isEqualTo(new Outcome(0, "[[\"k\"],[\"a\",\",\"]]\n", ""));
    }

    @Test
    void takesAnArgumentFromStandardInput() {
        sh("printf 'a\\000\\n' | cli -r 2 -x RPUSH l; printf b | cli -s socket -X TAG RPUSH l TAG c");
        assertThat(redis.call("LRANGE", "l", 0, -1).texts()).containsExactly("a\0\n", "a\0\n", "b", "c");
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--pipeline", "--pipe"})
    void readsAScriptAsPeopleSaveIt(String mode) {
        assertThat(sh("cli " + mode, "\357\273\277rpush l a\r\n\r\n \t\nRPUSH\tl \"b c\" \r\nRPUSH l d")
                        .status())
                .isZero();
        assertThat(redis.call("LRANGE", "l", 0, -1).texts()).containsExactly("a", "b c", "d");
        assertThat(sh("cli " + mode, "\377\376P\0I\0N\0G\0\n\0").err()).contains("UTF-16");
        assertThat(sh("cli " + mode, "DEL a\rGET l\r").err()).contains("CR alone");
    }

    @Test
    void aPipelineKeepsTheOrderOfSmallAndLargeCommands() {
        String large = "x".repeat(3_000_000);
        String counting = "INCR n\n".repeat(20_000);
        String counted =
                IntStream.rangeClosed(1, 20_000).mapToObj(n -> n + "\n").collect(Collectors.joining());
        Outcome outcome = sh("cli --pipeline", counting + ("ECHO " + large + "\n").repeat(3) + "SELECT 1\n" + counting);
        assertThat(outcome.out().replace(large, "large")).isEqualTo(counted + "large\n".repeat(3) + "OK\n" + counted);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "--pipeline"})
    void answersEachLineOfASlowWriter(String mode) throws Exception {
        Process shell = start("cli " + mode);
        feed(shell, "ECHO first\n");
        awaitOutput("first\n");
        feed(shell, "SUBSCRIBE news\n");
        awaitOutput("news\n1\n");
        redis.run("PUBLISH news second");
        awaitOutput("second\n");
        feed(shell, "UNSUBSCRIBE\nECHO third\n");
        assertThat(finish(shell)).isZero();
        assertThat(output()).endsWith("unsubscribe\nnews\n0\nthird\n");
    }

    @Test
    void flushesEachMessageAndFailsWhenTheSubscriptionIsCut() throws Exception {
        Process shell = start("cli --json PSUBSCRIBE 'n*'");
        awaitOutput("psubscribe");
        redis.run("PUBLISH news hello");
        awaitOutput("[\"pmessage\",\"n*\",\"news\",\"hello\"]\n");
        cutOtherClients();
        assertThat(shell.waitFor()).isOne();
    }

    @Test
    void endsQuietlyWhenItsReaderLeaves() {
        assertThat(sh("cli -r -1 PING | head -1")).isEqualTo(new Outcome(0, "PONG\n", ""));
    }

    @Test
    void followsRedirectsWithItsLogin() throws Exception {
        try (ServerProcess other = ServerProcess.redis(Files.createDirectory(folder.resolve("other")));
                Client there = other.connect()) {
            there.run("SET here yes");
            there.run("CONFIG SET requirepass pw");
            redis.run("CONFIG SET requirepass pw");
            for (String kind : List.of("MOVED 1 127.0.0.1:", "ASK 1 :")) {
                String script = "\"return redis.call('GET', 'here') or {err='" + kind + other.port() + "'}\"";
                assertThat(sh("cli -c -a pw EVAL " + script + " 0").out()).isEqualTo("yes\n");
            }
            String circle = "\"return {err='MOVED 1 :" + server.port() + "'}\"";
            assertThat(sh("cli -c -a pw EVAL " + circle + " 0").out()).startsWith("MOVED");
        }
    }

    @Test
    void asksForAPasswordBeforeTheCommands() {
        redis.run("CONFIG SET requirepass pw");
        assertThat(sh("cli --askpass", "pw\r\nPING\n")).isEqualTo(new Outcome(0, "PONG\n", ""));
    }

    @Test
    void describesCommandsThatOnlyTheServerKnows() {
        assertThat(sh("cli help get").out()).contains("GET key", "Reads a string.");
        assertThat(sh("cli help geoadd").out()).contains("GEOADD key [NX|XX] [CH] longitude latitude member [");
        assertThat(sh("cli help @list").out()).contains("LPUSH key", "LRANGE key");
        assertThat(sh("cli --help").out()).contains("--pipeline[=<count>]", "--cacert");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = ';',
            value = {
                "--nonsense; Unknown option '--nonsense'",
                "-n; A value is missing",
                "-n one PING; -n must be a whole number",
                "-i soon PING; -i must be a number of seconds",
                "--scan --pipe; cannot be used together",
                "--pipe PING; takes no command",
                "-u http://u:secret@127.0.0.1:1 PING; must have the form",
                "--eval absent.lua; Cannot read 'absent.lua': No such file",
                "CLIENT REPLY OFF; one reply to each command"
            })
    void namesWhatIsWrongInOneLine(String arguments, String complaint) {
        Outcome outcome = sh("cli " + arguments);
        assertThat(outcome.status()).isOne();
        assertThat(outcome.err()).contains(complaint).doesNotContain("secret").hasLineCount(1);
    }
}
