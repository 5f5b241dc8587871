package dev.kermes.shell.prompt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.shell.client.FakeServer;
import dev.kermes.shell.help.Manual;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jline.reader.Candidate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Completion, hints and pastes. */
class TypingTest {
    private final Manual manual = new Manual();

    @ParameterizedTest
    @CsvSource({
        "hgeta, hgetall",
        "HGETA, HGETALL",
        "3 hgeta, hgetall",
        "config rew, rewrite",
        "SET k v KEE, KEEPTTL",
        "help @stri, @string",
        "help client unp, unpause"
    })
    void tabCompletesNamesInTheCaseThatIsTyped(String typed, String completed) throws IOException {
        try (FakeServer server = new FakeServer()) {
            assertThat(complete(typed, server)).containsExactly(completed);
            assertThat(server.received()).isEmpty();
        }
    }

    @Test
    void keysComeFromAScanThatTakesTheTypedTextLiterally() throws IOException {
        try (FakeServer server = new FakeServer()) {
            server.on("SCAN 0 MATCH a\\** COUNT 1000", "*2;$1;0;*2;$3;a*2;$3;a*1;");
            assertThat(complete("GET a*", server)).containsExactly("a*1", "a*2");
        }
    }

    @Test
    void aScanThatWasCutShortKeepsTabFromGuessing() throws IOException {
        try (FakeServer server = new FakeServer()) {
            server.on("SCAN 0 MATCH a* COUNT 1000", "*2;$1;7;*1;$2;ab;");
            server.on("SCAN 7 MATCH a* COUNT 1000", "*2;$1;7;*0;");
            assertThat(complete("GET a", server)).containsExactly("ab", "a");
            assertThat(server.received()).hasSize(20);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "lindex, 80, lindex key index",
        "'LINDEX k ', 80, LINDEX k index",
        "LINDEX k 0, 80, LINDEX k 0",
        "lindex, 5, lindex key…",
        "lindex, 0, lindex",
        "nosuch, 80, nosuch"
    })
    void theHintIsWhatIsLeftOfTheSyntax(String typed, int room, String shown) {
        assertThat(new LineHighlighter(manual, false).apply(typed, room).toString())
                .isEqualTo(shown);
    }

    @Test
    void aTypoGetsASuggestion() {
        assertThat(manual.suggest(List.of("gte", "k"))).hasValue("GET");
        assertThat(manual.suggest(List.of("config", "rewirte"))).hasValue("CONFIG REWRITE");
        assertThat(manual.suggest(List.of("xyzzyx"))).isEmpty();
    }

    @Test
    void aPasteIsCutOnlyOutsideQuotes() {
        assertThat(TypedWord.lines("SET a \"1\n2\"\r\n\nGET 'a\\'\nb'\n"))
                .containsExactly("SET a \"1\n2\"", "GET 'a\\'\nb'");
    }

    @Test
    void aCompletedKeyIsQuotedIfItMustBe() {
        LineAtCursor line = LineAtCursor.of("GET \"a ", 7);
        assertThat(line.words()).containsExactly("GET", "a ");
        assertThat(line.escape("a b", true)).hasToString("\"a b\"");
        assertThat(line.escape("a b", false)).hasToString("\"a b");
        assertThat(line.escape("ab", true)).hasToString("ab");
    }

    private List<String> complete(String typed, FakeServer server) {
        List<Candidate> candidates = new ArrayList<>();
        new Completions(manual, server::target).complete(null, LineAtCursor.of(typed, typed.length()), candidates);
        return candidates.stream().map(Candidate::value).toList();
    }
}
