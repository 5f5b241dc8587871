package dev.kermes.shell.pipe;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Requests;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class KeyFinderTest {
    private final List<String> asked = new ArrayList<>();

    /** Its node has one command more than the catalogue, with a key at every third place. */
    private final KeyFinder finder = new KeyFinder(question -> {
        asked.add(Requests.word(question, 2));
        List<Reply> info = Stream.of("doc.mset", "-4", "", "1", "-1", "3")
                .map(text -> new Reply(Reply.Type.STRING, Slice.of(text), List.of()))
                .toList();
        return array(List.of(array(question.argument(2).is("DOC.MSET") ? info : List.of())));
    });

    @Test
    void findsKeysWhereverTheyStand() {
        assertThat(keys("mset a 1 b 2")).isEqualTo("[a, b]");
        assertThat(keys("EVAL script 1 a b")).isEqualTo("[a]");
        assertThat(keys("XGROUP CREATE a group $")).isEqualTo("[a]");
        assertThat(List.of(keys("EVAL script 0"), keys("EVAL"), keys("PING a"))).containsOnly("[]");
        assertThat(asked).isEmpty();
    }

    @Test
    void asksOnceAboutACommandThatItLacks() {
        assertThat(keys("DOC.MSET a $ 1 b $ 2")).isEqualTo("[a, b]");
        assertThat(keys("doc.mset c $ 1")).isEqualTo("[c]");
        assertThat(keys("NONSENSE a")).isEqualTo("null");
        assertThat(asked).containsExactly("DOC.MSET", "NONSENSE");
    }

    private String keys(String line) {
        return String.valueOf(finder.keys(Requests.of(line.split(" "))));
    }

    private static Reply array(List<Reply> items) {
        return new Reply(Reply.Type.ARRAY, new Slice(), items);
    }
}
