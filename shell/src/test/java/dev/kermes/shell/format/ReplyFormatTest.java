package dev.kermes.shell.format;

import static dev.kermes.shell.Fixtures.arguments;
import static dev.kermes.shell.Fixtures.reply;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.shell.io.OutputWriter;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReplyFormatTest {
    /** A semicolon stands for a line break. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            +OK;            | OK       | OK                        | "OK"          | "OK"
            $3;a"b;         | a"b      | "a\\"b"                   | "a\\"b"       | "a\\"b"
            :-7;            | -7       | (integer) -7              | -7            | -7
            $-1;            | ``       | (nil)                     | NULL          | null
            -ERR no;        | ERR no;  | (error) ERR no            | ERROR,"ERR no" | {"error":"ERR no"}
            ,inf;           | inf      | (double) inf              | inf           | "inf"
            `#t;`           | (true)   | (true)                    | true          | true
            *0;             | ``       | (empty array)             | ``            | []
            *2;:1;*2;+a;+b; | 1;a;b    | 1) (integer) 1;2) 1) a;   2) b | 1,"a","b" | [1,["a","b"]]
            %1;:1;+v;       | 1 v      | 1# (integer) 1 => v       | 1,"v"         | {"1":"v"}
            ~1;+m;          | m        | 1~ m                      | "m"           | ["m"]
            """)
    void eachTypeInEachFormat(String resp, String raw, String human, String csv, String json) {
        assertThat(List.of("--raw", "--no-raw", "--csv", "--json"))
                .map(option -> print(option, resp, false).replace('\n', ';'))
                .containsExactly(raw + ";", human + ";", csv + ";", json + ";");
    }

    @Test
    void theDefaultDependsOnTheTerminal() {
        assertThat(print("", ":1;", true)).isEqualTo("(integer) 1\n");
        assertThat(print("-d , -D !", "*2;:1;:2;", false)).isEqualTo("1,2!");
    }

    @Test
    void numbersLineUp() {
        assertThat(print("--no-raw", "*10;" + "+x;".repeat(10), false))
                .startsWith(" 1) x\n")
                .endsWith("\n10) x\n");
    }

    @ParameterizedTest
    @ValueSource(strings = {"--raw", "--no-raw", "--csv", "--json", "--quoted-json"})
    void aValueCannotSteerATerminal(String option) {
        assertThat(print(option, "$9;\033[2J\302\233\342\200\256;", true))
                .matches("[ -~]+\n")
                .contains("[2J");
    }

    @Test
    void onlyATerminalShowsUtf8InQuotes() {
        assertThat(print("--no-raw", "$3;\303\251\377;", true)).isEqualTo("\"\u00e9\\xff\"\n");
        assertThat(print("--no-raw", "$3;\303\251\377;", false)).isEqualTo("\"\\xc3\\xa9\\xff\"\n");
    }

    private static String print(String options, String resp, boolean terminal) {
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        OutputWriter out = new OutputWriter(printed, terminal);
        ReplyFormat.of(arguments(options), out).print(reply(resp), out);
        out.flush();
        return printed.toString(UTF_8);
    }
}
