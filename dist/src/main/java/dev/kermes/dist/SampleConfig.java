package dev.kermes.dist;

import dev.kermes.server.config.Config;
import dev.kermes.server.config.Directive;
import dev.kermes.server.config.Section;
import dev.kermes.server.config.Setting;
import java.util.Map;

/** A kermes.conf in which every directive that has an effect stands as a comment, with its meaning and default. */
final class SampleConfig {
    private static final String INTRODUCTION = """
            # The configuration of kermes-server, in the syntax of redis.conf: see kermes.conf(5).
            # A directive behind # shows its default. To change it, remove the # and restart the server.
            """;

    private SampleConfig() {}

    /** {@code chosen} has, by directive, the lines that stand in place of its default. */
    static String text(Map<String, String> chosen) {
        StringBuilder text = new StringBuilder(INTRODUCTION);
        for (Section section : new Config().sections()) {
            if (section.isInert() || section.title().startsWith("Refused")) {
                continue;
            }
            text.append("\n\n######## ").append(section.title()).append('\n');
            for (Directive directive : section.directives()) {
                text.append('\n')
                        .append(Program.meaning(directive).replaceAll("(.{1,98})(?: |$)", "# $1\n"))
                        .append(chosen.getOrDefault(directive.name(), "#" + directive.name() + " " + value(directive)))
                        .append('\n');
            }
        }
        return text.toString();
    }

    private static String value(Directive directive) {
        if (directive instanceof Setting<?> setting) {
            return setting.defaultText().isEmpty() ? "\"\"" : setting.defaultText();
        }
        return "...";
    }
}
