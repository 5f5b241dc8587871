package dev.kermes.shell.prompt;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.shell.help.Manual;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class HistoryFilterTest {
    private final List<String> recalled = new ArrayList<>();
    private final List<String> saved = new ArrayList<>();
    private final HistoryFilter filter = new HistoryFilter(new Manual(), recalled::add, saved::add);

    @ParameterizedTest
    @ValueSource(
            strings = {
                "auth pw",
                " 2 AUTH ann pw",
                "\"auth pw",
                "\"\\x41UTH\" pw",
                "HELLO 3 AUTH ann pw",
                "MIGRATE h 1 k 0 5 AUTH2 ann pw",
                "acl  setuser ann >pw",
                "CONFIG SET requirepass pw",
                "CONFIG SET masterauth pw",
                "SENTINEL SET m auth-pass pw",
                "SET url redis://ann:pw@h"
            })
    void aPasswordIsNeverKept(String line) {
        filter.onEntered(line, true);
        filter.onAccepted(line);
        assertThat(recalled).isEmpty();
        assertThat(saved).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"ATUH pw", "hunter2", "CONFIG SET requirpas pw", "ACL SETUSR ann >pw", "HELLO 3 ATH ann pw"})
    void aPossibleTypoIsSavedOnlyOnceTheServerAcceptsIt(String line) {
        filter.onEntered(line, true);
        assertThat(recalled).containsExactly(line);
        assertThat(saved).isEmpty();
        filter.onAccepted(line);
        assertThat(saved).containsExactly(line);
    }

    @Test
    void anOrdinaryLineIsSavedOnceUnlessItsQuotesAreBad() {
        filter.onEntered("GET author", true);
        filter.onAccepted("GET author");
        filter.onEntered("GET \"a", false);
        assertThat(recalled).containsExactly("GET author", "GET \"a");
        assertThat(saved).containsExactly("GET author");
    }
}
