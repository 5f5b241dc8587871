package dev.kermes.server.config;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.server.config.Setting.Trait;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;

/** Makes the manual's page of directives from the table. */
class ReferenceTest {
    private static final Path PAGE = Path.of("../docs/directives.md");
    private static final String COMMAND = "mvn -Dquick -pl server -am test -Dtest=ReferenceTest"
            + " -Dsurefire.failIfNoSpecifiedTests=false -Dregenerate";
    private static final String INTRODUCTION = """
            <!-- Generated from the table in Config.java, by: %s -->
            # Directives

            † marks those that `CONFIG SET` cannot change. Older names, in brackets, work too. \
            [Configuration](configuration.md) has the syntax.
            """.formatted(COMMAND);

    @Test
    void theManualSaysWhatTheTableSays() throws IOException {
        String page = INTRODUCTION
                + new Config().sections().stream().map(ReferenceTest::table).collect(Collectors.joining());
        if (Boolean.getBoolean("regenerate")) {
            Files.writeString(PAGE, page);
        }
        assertThat(PAGE).as("Stale. Run: " + COMMAND).content().isEqualToNormalizingNewlines(page);
    }

    private static String table(Section section) {
        return "\n## " + section.title() + "\n\n| Directive | Default | "
                + (section.isInert() ? "Meaning in Redis" : "Meaning") + " |\n|---|---|---|\n"
                + section.directives().stream().map(ReferenceTest::row).collect(Collectors.joining());
    }

    private static String row(Directive directive) {
        Setting<?> setting = directive instanceof Setting<?> one ? one : null;
        String older = directive.names().stream()
                .skip(1)
                .map(name -> " (`" + name + "`)")
                .collect(Collectors.joining());
        return "| `%s`%s%s | %s | %s |\n"
                .formatted(
                        directive.name(),
                        setting == null || setting.is(Trait.AT_START) ? "†" : "",
                        older,
                        setting == null || setting.defaultText().isEmpty() ? "" : "`" + setting.defaultText() + "`",
                        directive.meaning());
    }
}
