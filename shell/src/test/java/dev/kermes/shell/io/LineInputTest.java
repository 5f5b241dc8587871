package dev.kermes.shell.io;

import static dev.kermes.shell.Fixtures.input;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class LineInputTest {
    @Test
    void dropsByteOrderMarksAndKeepsALastLineWithoutItsEnd() {
        assertThat(lines("\357\273\277a\n\n\357\273\277b")).containsExactly("a", "", "b");
    }

    @Test
    void aLineCanOutgrowTheBuffer() {
        String big = "x".repeat(200_000);
        assertThat(lines("a\n" + big + "\nb\n")).containsExactly("a", big, "b");
    }

    @Test
    void refusesWhatWouldBeMisread() {
        assertThatThrownBy(() -> lines("\377\376P\0")).hasMessageStartingWith("The input is UTF-16.");
        assertThatThrownBy(() -> lines("DEL a\rGET b\r")).hasMessageStartingWith("The input's lines end in CR alone.");
    }

    private static List<String> lines(String text) {
        LineInput source = new LineInput(input(text));
        List<String> lines = new ArrayList<>();
        while (source.fill()) {
            for (Slice line = source.next(); line != null; line = source.next()) {
                lines.add(line.toString());
            }
        }
        return lines;
    }
}
