package dev.kermes.shell.options;

import static dev.kermes.shell.Fixtures.arguments;
import static dev.kermes.shell.Fixtures.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.shell.client.ServerEndpoint;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.client.TargetOptions;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Stdio;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CliArgumentsTest {
    @Test
    void optionsEndAtTheFirstWordOrAtTwoDashes() {
        CliArguments given = arguments("-n 2 LRANGE list 0 -2 --raw");
        assertThat(given.words()).containsExactly("LRANGE", "list", "0", "-2", "--raw");
        assertThat(given.has(ShellOption.RAW)).isFalse();
        assertThat(arguments("--raw -- -x").words()).containsExactly("-x");
    }

    @Test
    void aValueMayLookLikeAnOptionAndTheLastOneCounts() {
        assertThat(arguments("-a first --pass --raw").text(CommonOption.PASSWORD, ""))
                .isEqualTo("--raw");
        assertThat(arguments("--pass=a=b").text(CommonOption.PASSWORD, "")).isEqualTo("a=b");
        assertThat(arguments("--raw --csv --raw").last(ShellOption.RAW, ShellOption.CSV))
                .isEqualTo(ShellOption.RAW);
    }

    @Test
    void anOptionalValueNeedsItsEqualsSign() {
        assertThat(arguments("--pipeline=7").integer(ShellOption.PIPELINE, 1000, 1, 9999))
                .isEqualTo(7);
        assertThat(arguments("--pipeline 7").integer(ShellOption.PIPELINE, 1000, 1, 9999))
                .isEqualTo(1000);
    }

    @Test
    void afterClusterOptionsAndWordsMix() {
        CliArguments given = arguments("--cluster rebalance --cluster-weight a=1 b=2 h:1 --cluster-weight c=0");
        assertThat(given.words()).containsExactly("h:1");
        assertThat(given.list(ShellOption.CLUSTER_WEIGHT)).containsExactlyInAnyOrder("a=1", "b=2", "c=0");
        assertThat(arguments("--cluster call h:1 LTRIM l 0 -2").words()).endsWith("0", "-2");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            --ra         | Unknown option '--ra'. Try --help.
            --raw=1      | --raw takes no value.
            -p           | A value is missing: -p <port>. Try --help.
            -p 65536     | -p must be a whole number from 1 to 65535, not '65536'.
            -n x         | -n must be a whole number of at least 0, not 'x'.
            -t NaN       | -t must be a number of seconds, such as 0.5, not 'NaN'.
            -t -1        | -t must be a number of seconds, such as 0.5, not '-1'.
            -6 -4        | -6 and -4 cannot be used together.
            -u http://h  | The URI must have the form redis[s]://[[user:]password@]host[:port][/database].
            -u redis://%z@h | In the URI, % must be followed by two hexadecimal digits. Write % itself as %25.
            """)
    void aMistakeIsNamed(String line, String message) {
        assertThatThrownBy(() -> target(line)).isInstanceOf(Failure.class).hasMessage(message);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            redis://my_host                  | my_host |      |   |     |       | false
            REDISS://[::1]:7000/3            | ::1     | 7000 | 3 |     |       | true
            valkey://ann:p@ss:w@h/           | h       |      |   | ann | p@ss:w | false
            redis://a+b%2F%25@h              | h       |      |   |     | a+b/% | false
            redis://:secret@:1               |         | 1    |   |     | secret | false
            """)
    void aUriStandsForOptions(
            String uri, String host, String port, String database, String user, String password, boolean tls) {
        Map<CliOption, String> options = ServerUri.parse(uri);
        assertThat(List.of(
                        CommonOption.HOST,
                        CommonOption.PORT,
                        CommonOption.DATABASE,
                        CommonOption.USER,
                        CommonOption.PASSWORD))
                .map(options::get)
                .containsExactly(host, port, database, user, password);
        assertThat(options.containsKey(CommonOption.TLS)).isEqualTo(tls);
    }

    @Test
    void theOptionsMakeATarget() throws IOException {
        Target target = target("-p 1 -u redis://ann:pw@10.0.0.1:2/3 -n 4 -t 0.0001");
        assertThat(target.endpoint()).isEqualTo(new ServerEndpoint("10.0.0.1", 2, "", false, 1, null));
        assertThat(target.setUpCommands())
                .map(request -> request.argument(request.count() - 1).toString())
                .containsExactly("pw", "4");
    }

    @Test
    void oneDescriptionGivesNamesUsageAndHelp() {
        assertThat(CommonOption.PASSWORD.names()).containsExactly("-a", "--pass");
        assertThat(CommonOption.PORT.usage()).isEqualTo("-p <port>");
        assertThat(CommonOption.PORT.help()).isEqualTo("The server's port. Default: 6379.");
    }

    private static Target target(String line) throws IOException {
        Stdio stdio = new Stdio(input(""), false, OutputWriter.discarding(), OutputWriter.discarding());
        return TargetOptions.from(arguments(line), stdio);
    }
}
