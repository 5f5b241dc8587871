package dev.kermes.protocol.catalogue;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Locale;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

/** Makes the manual's table of commands from the catalogue. */
class CommandTableTest {
    private static final Path PAGE = Path.of("../docs/compatibility.md");
    private static final String COMMAND = "mvn -Dquick -pl protocol -am test -Dtest=CommandTableTest"
            + " -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate";
    private static final String START = "<!-- Generated from the catalogue, by: " + COMMAND + " -->\n";
    private static final String END = "<!-- End of the generated table -->";

    @Test
    void theManualListsWhatTheCatalogueHas() throws IOException {
        String page = Files.readString(PAGE);
        assertThat(page).containsSubsequence(START, END);
        int start = page.indexOf(START) + START.length();
        int end = page.indexOf(END);
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page.substring(0, start) + table() + page.substring(end));
        } else {
            assertThat(page.substring(start, end)).as("Stale. Run: " + COMMAND).isEqualTo(table());
        }
    }

    private static String table() {
        StringBuilder table = new StringBuilder("| Group | Commands |\n|---|---|\n");
        Catalogue.standard().all().stream()
                .filter(command -> !command.isSubcommand())
                .sorted(Comparator.comparing(CommandSpec::name))
                .collect(groupingBy(CommandSpec::group, TreeMap::new, mapping(CommandTableTest::entry, joining(" "))))
                .forEach((group, commands) -> table.append("| %s | %s |\n".formatted(group, commands)));
        return table.append('\n').toString();
    }

    private static String entry(CommandSpec command) {
        String subcommands = command.subcommands().stream()
                .map(subcommand -> subcommand.word().toLowerCase(Locale.ROOT))
                .filter(word -> !word.equals("help"))
                .sorted()
                .collect(joining(", ", " (", ")"));
        return "`" + command.name().toUpperCase(Locale.ROOT) + "`" + (command.hasSubcommands() ? subcommands : "");
    }
}
