package dev.kermes.shell.client;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class InputLineTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SET  a   b         | 1  | SET,a,b
            SET "a b" 'c d'    | 1  | SET,a b,c d
            ECHO "\\x41" '\\x41' | 1  | ECHO,A,\\x41
            ECHO ""            | 1  | ECHO,
            3 PING             | 3  | PING
            -1 PING            | -1 | PING
            3                  | 1  | 3
            """)
    void aLineIsACountAndWords(String text, long repeat, String words) {
        InputLine line = InputLine.parse(Slice.of(text));
        assertThat(line.repeat()).isEqualTo(repeat);
        assertThat(line.isValid()).isEqualTo(repeat > 0);
        assertThat(line.command().encoded(new Slice()))
                .isEqualTo(Requests.of(words.split(",", -1)).encoded(new Slice()));
    }

    @Test
    void badQuotesGiveNoCommandButAGuess() {
        assertThat(InputLine.parse(Slice.of("SELECT \"1"))).isNull();
        assertThat(InputLine.parse(Slice.of("GET \"a\"b"))).isNull();
        assertThat(CommandKind.of(InputLine.guess(Slice.of("SELECT \"1")))).isEqualTo(CommandKind.SELECT);
        assertThat(InputLine.parse(Slice.of(" \t\r")).isBlank()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", " a  b ", "a b\r", "a\tb", "\303\251 \377", "a\"b c\""})
    void theQuickSplitAgreesWithTheFullOne(String text) {
        assertThat(InputLine.words(Slice.of(text))).containsExactlyElementsOf(Quoting.split(Slice.of(text)));
    }

    @Test
    void unquotingWantsOneWord() {
        assertThat(InputLine.unquote("\"a\\n\"")).isEqualTo("a\n");
        assertThat(InputLine.unquote("a b")).isNull();
    }
}
