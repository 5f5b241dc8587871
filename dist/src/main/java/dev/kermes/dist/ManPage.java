package dev.kermes.dist;

import static java.util.stream.Collectors.joining;

import dev.kermes.dist.Program.Option;
import dev.kermes.protocol.Version;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Directive;
import dev.kermes.server.config.Section;
import dev.kermes.server.config.Setting;
import dev.kermes.server.config.Setting.Trait;
import dev.kermes.shell.cluster.Action;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Fills in a template of the folder {@code man}: roff, in which a line such as {@code @SYNOPSIS} stands for what the
 * program's model says. {@code @OPTIONS --tls} lists the next options, up to that one, and {@code @OPTIONS} the rest.
 */
final class ManPage {
    private static final Pattern SLOT = Pattern.compile("(?m)^@([A-Z]+)(?: (.+))?\n");

    private final Map<String, Program> programs;
    private final Path template;
    private final String name;
    private final String section;
    private final Deque<Option> unlisted = new ArrayDeque<>();

    /** The template's name is as {@code kermes-cli.1.in}. */
    ManPage(Path template, Map<String, Program> programs) {
        this.programs = programs;
        this.template = template;
        String page = template.getFileName().toString().replaceFirst("\\.in$", "");
        name = page.substring(0, page.lastIndexOf('.'));
        section = page.substring(name.length() + 1);
        if (programs.containsKey(name)) {
            unlisted.addAll(program().options());
        }
    }

    String path() {
        return "man/man" + section + "/" + name + "." + section;
    }

    String text() throws IOException {
        String title = ".TH %s %s %s \"Kermes %s\" \"Kermes Manual\"\n.nr HY 0\n.nh\n.ad l\n"
                .formatted(name.toUpperCase(Locale.ROOT), section, LocalDate.now(ZoneOffset.UTC), Version.KERMES);
        return title
                + SLOT.matcher(Files.readString(template))
                        .replaceAll(slot -> Matcher.quoteReplacement(fill(slot.group(1), slot.group(2))));
    }

    private String fill(String slot, @Nullable String argument) {
        return switch (slot) {
            case "SYNOPSIS" ->
                program().synopsis().stream()
                        .map(line -> escape(line).replaceFirst("\\S+", "\\\\fB$0\\\\fR") + "\n")
                        .collect(joining(".br\n"));
            case "DESCRIPTION" ->
                program().description().stream()
                        .filter(line -> !line.isBlank())
                        .map(line -> prose(line) + "\n")
                        .collect(joining());
            case "OPTIONS" -> options(argument);
            case "ACTIONS" ->
                Stream.of(Action.values())
                        .map(action -> entry(bold(action.synopsis()), action.purpose()))
                        .collect(joining());
            case "STATUSES" ->
                program().statuses().entrySet().stream()
                        .map(status -> entry(bold(status.getKey()), status.getValue()))
                        .collect(joining());
            case "EXAMPLES" ->
                program().examples().stream()
                        .map(line -> (line.startsWith("  #") ? ".PP\n" + prose(line.substring(4)) + ":\n" : code(line)))
                        .collect(joining())
                        .replace(".EE\n.RE\n.RS 4\n.EX\n", "")
                        .replaceFirst("^\\.PP\n", "");
            case "DIRECTIVES" ->
                new Config().sections().stream().map(ManPage::directives).collect(joining());
            case "JAVA" ->
                entry(bold("JAVA_HOME"), "The Java to run on, 17 or later. Default: the first on PATH.")
                        + entry(bold("KERMES_JAVA_OPTS"), "More options for the JVM, separated by spaces.");
            case "OTHERS" ->
                programs.keySet().stream()
                                .filter(other -> !other.equals(name))
                                .map(other -> bold(other) + "(1)")
                                .collect(joining(",\n"))
                        + (section.equals("1") ? ",\n" + bold("kermes.conf") + "(5)\n" : "\n");
            default -> throw new IllegalArgumentException(template + " has the unknown slot " + slot);
        };
    }

    private Program program() {
        return Objects.requireNonNull(programs.get(name), name);
    }

    private String options(@Nullable String end) {
        StringBuilder text = new StringBuilder();
        while (!unlisted.isEmpty()
                && (end == null || !unlisted.element().names().contains(end))) {
            Option option = unlisted.remove();
            String names = option.names().stream().map(ManPage::bold).collect(joining(", "));
            String value = "\\fI" + escape(option.value()) + "\\fR";
            if (!option.value().isEmpty()) {
                names += option.valueIsOptional() ? "[=" + value + "]" : option.joiner() + value;
            }
            text.append(entry(names, option.help()));
        }
        return text.toString();
    }

    private static String directives(Section section) {
        return ".SS " + escape(section.title()) + "\n"
                + section.directives().stream().map(ManPage::directive).collect(joining());
    }

    private static String directive(Directive directive) {
        String names = directive.names().stream().map(ManPage::bold).collect(joining(", "));
        String help = Program.meaning(directive);
        if (directive instanceof Setting<?> setting && !setting.choices().isEmpty()) {
            names += " " + escape(String.join(" | ", setting.choices()));
        }
        if (directive instanceof Setting<?> setting && !setting.defaultText().isEmpty()) {
            help += " Default: `" + setting.defaultText() + "`.";
        }
        boolean changeable = directive instanceof Setting<?> setting && !setting.is(Trait.AT_START);
        return entry(changeable ? names : names + " (at start only)", help);
    }

    private static String entry(String term, String help) {
        return ".TP\n" + term + "\n" + prose(help) + "\n";
    }

    private static String code(String line) {
        return ".RS 4\n.EX\n" + escape(line.strip()) + "\n.EE\n.RE\n";
    }

    /** Sets quoted code, options and references to values apart. */
    private static String prose(String text) {
        return escape(text.replaceAll("(?<![`\\w-])--[a-z][a-z-]*", "`$0`"))
                .replaceAll("`([^`]*)`", "\\\\fB$1\\\\fR")
                .replaceAll("<(\\w+)>", "\\\\fI$1\\\\fR");
    }

    private static String bold(String text) {
        return "\\fB" + escape(text) + "\\fR";
    }

    /** Keeps hyphens and quotes such as a shell takes, so that they can be copied. */
    private static String escape(String text) {
        return text.replace("\\", "\\e")
                .replace("-", "\\-")
                .replace("'", "\\(aq")
                .replaceFirst("^\\.", "\\\\&.");
    }
}
