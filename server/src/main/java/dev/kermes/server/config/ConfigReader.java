package dev.kermes.server.config;

import static dev.kermes.server.config.ConfigFiles.BYTE_ORDER_MARK;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;

/** Reads {@code [redis.conf] [--directive value ...] [-]}, as redis-server does. Later directives win. */
public final class ConfigReader {
    private static final String STANDARD_INPUT = "-";
    private static final String OPTION = "Bad option";
    private static final String SENTINEL_PORT = "26379";
    private static final int MAX_INCLUDE_DEPTH = 16;
    private static final int MAX_FILES = 10_000;

    private final Config config = new Config();
    private int includeDepth;
    private int filesRead;

    private ConfigReader() {}

    public static Config read(List<String> arguments) {
        return read(arguments, InputStream.nullInputStream());
    }

    /** Throws {@link BadSetting} with the place and the cause. {@code -}, first or last, reads the input. */
    public static Config read(List<String> arguments, InputStream input) {
        ConfigReader reader = new ConfigReader();
        List<String> options = new ArrayList<>(arguments);
        boolean readsInput = readsInput(arguments);
        if (readsInput) {
            options.remove(options.get(0).equals(STANDARD_INPUT) ? 0 : options.size() - 1);
        }
        if (!options.isEmpty() && !options.get(0).startsWith("--")) {
            reader.readMainFile(ValueFormat.path(ValueFormat.bytesOf(options.remove(0))));
        }
        if (readsInput) {
            Path name = Path.of("standard input");
            reader.readPiped(name, ConfigFiles.read(input, name));
        }
        for (int at = 0; at < options.size(); ) {
            at = reader.readOption(options, at);
        }
        reader.checkMode();
        return reader.config;
    }

    /** What the file would give if it held this text. */
    public static Config read(Path file, String text) {
        ConfigReader reader = new ConfigReader();
        reader.readText(file, text);
        return reader.config;
    }

    /** The words of a line, none for a comment. Throws {@link BadSetting} if it has none that can be read. */
    static List<String> wordsOf(String line) {
        // Files that were joined have a mark in the middle too.
        String text = line.startsWith(BYTE_ORDER_MARK) ? line.substring(BYTE_ORDER_MARK.length()) : line;
        if (text.strip().startsWith("#")) {
            return List.of();
        }
        List<byte[]> words = Quoting.split(Slice.of(text));
        if (words == null) {
            throw new BadSetting("Unbalanced quotes in configuration line");
        }
        return words.stream().map(word -> Slice.of(word).toString()).toList();
    }

    private static boolean readsInput(List<String> arguments) {
        int last = arguments.size() - 1;
        // After a name on its own, a dash is that directive's value.
        return last >= 0
                && (arguments.get(0).equals(STANDARD_INPUT)
                        || (arguments.get(last).equals(STANDARD_INPUT)
                                && !arguments.get(last - 1).matches("--\\S+")));
    }

    private void checkMode() {
        if (!config.isSentinel()) {
            if (!config.sentinel.lines().isEmpty()) {
                throw config.sentinel
                        .lines()
                        .get(0)
                        .refusal(
                                "sentinel directive while not in sentinel mode. Start kermes-sentinel, or add --sentinel");
            }
        } else if (config.file() == null) {
            throw new BadSetting("Sentinel needs config file on disk to save state: give it as the first argument");
        } else if (!config.port.isGiven()) {
            config.port.set(SENTINEL_PORT);
        }
    }

    private void readMainFile(Path file) {
        if (Files.isRegularFile(file)) {
            config.setFile(file.toAbsolutePath());
        } else if (!ConfigFiles.isPattern(file)) {
            readPiped(file, ConfigFiles.read(file));
            return;
        }
        if (include(file) == 0) {
            throw new BadSetting("No config file matches " + file);
        }
    }

    private void readPiped(Path name, String text) {
        config.addPipedText(text);
        readText(name, text);
    }

    private int readOption(List<String> arguments, int start) {
        String option = arguments.get(start);
        if (!option.startsWith("--") && (start > 0 || config.directive(option) == null)) {
            throw new BadSetting("Bad argument '" + option + "': only the first can be a config file");
        }
        List<String> words = new ArrayList<>(wordsAt(ValueFormat.bytesOf(option.replaceFirst("^--", "")), OPTION));
        if (words.isEmpty()) {
            throw new BadSetting(OPTION + " '" + option + "': it names no directive");
        }
        int at = start + 1;
        boolean isSave = option.equalsIgnoreCase("--save");
        boolean isSentinel = words.get(0).equalsIgnoreCase(config.sentinel.name());
        // The first word after a name is its value even if it looks like an option, as a password might.
        while (at < arguments.size()
                && (!arguments.get(at).startsWith("--") || (words.size() == 1 && !isSave && !isSentinel))) {
            words.add(ValueFormat.bytesOf(arguments.get(at++)));
        }
        if (isSentinel) {
            config.makeSentinel();
            if (words.size() == 1) {
                return at;
            }
        }
        if (isSave && words.size() == 1) {
            words.add("");
        }
        apply(words, OPTION + " '" + nameIn(words) + valuesToShow(words) + "'");
        return at;
    }

    /** Options have no line number, so their values are shown, unless one may be a password. */
    private String valuesToShow(List<String> words) {
        boolean harmless = config.find(words.get(0)) != null
                && words.stream()
                        .map(word -> config.directive(word.replaceFirst("(?s)^--(\\S*).*", "$1")))
                        .noneMatch(directive -> directive instanceof Repeated
                                || (directive instanceof Setting<?> setting && setting.is(Setting.Trait.SECRET)));
        return words.stream()
                .skip(harmless ? 1 : words.size())
                .map(word -> " " + Quoting.quote(Slice.of(word)))
                .collect(Collectors.joining());
    }

    private void readText(Path file, String text) {
        int number = 0;
        for (String line : text.lines().toList()) {
            String place = file + ", line " + ++number;
            List<String> words = wordsAt(line, place);
            if (!words.isEmpty()) {
                apply(words, place + " '" + nameIn(words) + "'");
            }
        }
    }

    private void apply(List<String> words, String place) {
        List<String> values = List.copyOf(words.subList(1, words.size()));
        Directive directive = config.directive(words.get(0));
        try {
            if (directive instanceof Setting<?> setting) {
                set(setting, values);
            } else if (directive instanceof Repeated repeated) {
                repeated.add(new Repeated.Line(values, place));
            } else if (!words.get(0).equalsIgnoreCase("include")) {
                throw unknown(nameIn(words));
            } else if (values.size() == 1) {
                // Redis enters `dir` as soon as it reads that line.
                Path path = ValueFormat.path(values.get(0));
                include(config.dir.isGiven() ? config.dir.get().resolve(path) : path);
            } else {
                throw wrongCount(values);
            }
        } catch (BadSetting e) {
            throw new BadSetting(place + ": " + e.reason());
        }
    }

    private void set(Setting<?> setting, List<String> values) {
        if (values.isEmpty() && setting.takesSeveralWords()) {
            setting.parse(""); // Its own complaint, if it has one, says more.
        }
        // To Redis, a bare `save` is one with no rules.
        if ((values.isEmpty() && setting != config.save) || (values.size() > 1 && !setting.takesSeveralWords())) {
            throw wrongCount(values);
        }
        String value = String.join(" ", values);
        boolean addsUp = setting == config.save && setting.isGiven() && !value.isEmpty();
        setting.set(addsUp ? setting.show() + " " + value : value);
    }

    /** Returns how many files there were. */
    private int include(Path pattern) {
        if (++includeDepth > MAX_INCLUDE_DEPTH) {
            throw new BadSetting("files include each other more than " + MAX_INCLUDE_DEPTH + " deep");
        }
        List<Path> files = ConfigFiles.matching(pattern);
        for (Path file : files) {
            if (++filesRead > MAX_FILES) {
                throw new BadSetting("more than " + MAX_FILES + " files are included");
            }
            readText(file, ConfigFiles.read(file));
        }
        includeDepth--;
        return files.size();
    }

    private BadSetting unknown(String name) {
        if (name.equalsIgnoreCase("test-mode")) {
            return new BadSetting("--test-mode is no directive, and must be the first argument");
        }
        if (name.matches("(?i)search-.+|[a-z]+\\.[a-z_-]+")) {
            return new BadSetting("Bad directive: it is a module's, and Kermes loads no modules, so remove this line");
        }
        List<String> names = new ArrayList<>();
        config.directives().forEach(directive -> names.addAll(directive.names()));
        names.add("include");
        return new BadSetting("Bad directive or wrong number of arguments. The nearest name is '"
                + Spelling.nearest(name.toLowerCase(Locale.ROOT), names) + "'");
    }

    private static BadSetting wrongCount(List<String> values) {
        return values.stream().skip(1).anyMatch(word -> word.startsWith("#"))
                ? new BadSetting("wrong number of arguments: a comment needs a line of its own")
                : BadSetting.wrongCount();
    }

    /** In {@code name=value}, as other programs take it, the value may be a password. */
    private static String nameIn(List<String> words) {
        String name = words.get(0).replaceFirst("(?s)=.+", "=...");
        return ValueFormat.unicodeOf(name.substring(0, Math.min(name.length(), 64)));
    }

    private static List<String> wordsAt(String line, String place) {
        try {
            return wordsOf(line);
        } catch (BadSetting e) {
            throw new BadSetting(place + ": " + e.reason());
        }
    }
}
