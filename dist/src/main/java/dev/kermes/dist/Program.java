package dev.kermes.dist;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.server.config.Config;
import dev.kermes.server.config.Directive;
import dev.kermes.server.config.Setting;
import dev.kermes.shell.ShellUsage;
import dev.kermes.shell.benchmark.BenchmarkMain;
import dev.kermes.shell.cluster.Action;
import dev.kermes.shell.inspect.KeyType;
import dev.kermes.shell.latency.LatencyMain;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * What a program's {@code --help} says, for its man page and completion.
 *
 * @param commands the words that may follow the options. With none, a file may
 */
record Program(
        String name,
        List<String> synopsis,
        List<String> description,
        List<Option> options,
        List<String> commands,
        List<String> examples,
        Map<String, String> statuses) {

    /**
     * @param value its label, or nothing if the option is a switch
     * @param joiner what stands between the name and the value
     */
    record Option(List<String> names, String joiner, String value, boolean valueIsOptional, String help) {
        boolean takesPath() {
            return value.matches("file|folder|path|OUT");
        }

        boolean takesConnection() {
            return names.contains("--connection");
        }

        List<String> choices() {
            if (names.contains("--cluster") && value.equals("action")) {
                return Stream.of(Action.values()).map(Action::word).toList();
            }
            if (names.contains("--type") && value.equals("type")) {
                return KeyType.NAMES;
            }
            return value.contains("|") ? List.of(value.split("\\|", -1)) : List.of();
        }
    }

    /** Whether one of the commands comes first, and files follow. */
    boolean hasVerbs() {
        return commands.equals(dev.kermes.data.Main.VERBS);
    }

    static Program of(Path launcher) throws IOException {
        return switch (launcher.getFileName().toString()) {
            case "kermes-cli" -> of(ShellUsage.model(), commandNames());
            case "kermes-latency" -> of(LatencyMain.usage(), List.of());
            case "kermes-benchmark" -> of(BenchmarkMain.usage(), commandNames());
            case "kermes-check-aof" -> of(CommandSpec.forAnnotatedObject(dev.kermes.checkaof.Main.class), List.of());
            case "kermes-check-rdb" -> of(CommandSpec.forAnnotatedObject(dev.kermes.checkrdb.Main.class), List.of());
            case "kermes-data" ->
                of(CommandSpec.forAnnotatedObject(dev.kermes.data.Main.class), dev.kermes.data.Main.VERBS);
            default -> ofServer(launcher);
        };
    }

    private static Program of(CommandSpec model, List<String> commands) {
        var usage = model.usageMessage();
        return new Program(
                model.name(),
                Stream.of(usage.customSynopsis()).map(String::strip).toList(),
                List.of(usage.description()),
                model.options().stream().map(Program::option).toList(),
                commands,
                List.of(usage.footer()),
                usage.exitCodeList());
    }

    private static Option option(OptionSpec option) {
        return new Option(
                List.of(option.names()),
                option.command().parser().separator(),
                option.arity().max() == 0 ? "" : option.paramLabel().replaceAll("[<>]", ""),
                option.arity().min() < option.arity().max(),
                String.join(" ", option.description()));
    }

    private static List<String> commandNames() {
        return Catalogue.standard().all().stream()
                .filter(command -> !command.isSubcommand())
                .map(command -> command.name().toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    }

    /** A server's options are the directives. Its help is a synopsis, then paragraphs and indented examples. */
    private static Program ofServer(Path launcher) throws IOException {
        Process process = new ProcessBuilder(launcher.toString(), "--help")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        String help = new String(process.getInputStream().readAllBytes(), UTF_8);
        if (process.onExit().join().exitValue() != 0 || !help.startsWith("Usage:")) {
            throw new IOException(launcher + " --help gives no usage");
        }
        String[] parts = help.substring("Usage:".length()).split("\n\n", 2);
        List<Option> options = new ArrayList<>();
        Stream.of("help", "version")
                .forEach(name -> options.add(new Option(List.of("--" + name), "", "", false, "Show the " + name)));
        options.add(new Option(List.of("--test-mode"), "", "", false, "Serve a test suite"));
        new Config()
                .sections().stream()
                        .filter(section -> !section.isInert())
                        .flatMap(section -> section.directives().stream())
                        .forEach(directive -> options.add(option(directive)));
        return new Program(
                launcher.getFileName().toString(),
                parts[0].lines().map(String::strip).toList(),
                parts[1].lines().filter(line -> !line.startsWith(" ")).toList(),
                options,
                List.of(),
                parts[1].lines().filter(line -> line.startsWith(" ")).toList(),
                Map.of());
    }

    private static Option option(Directive directive) {
        String label = "value";
        if (directive instanceof Setting<?> setting && setting.get() instanceof Path) {
            label = "path";
        } else if (directive instanceof Setting<?> setting && !setting.choices().isEmpty()) {
            label = String.join("|", setting.choices());
        }
        return new Option(List.of("--" + directive.name()), " ", label, false, meaning(directive));
    }

    /** As a sentence, without its links to the manual's pages. */
    static String meaning(Directive directive) {
        return directive.meaning().replaceAll("\\[([^]]+)]\\([^)]+\\)", "$1") + ".";
    }
}
