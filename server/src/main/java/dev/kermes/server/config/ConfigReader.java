package dev.kermes.server.config;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** Reads {@code [redis.conf] [--directive value ...]}, as redis-server does. Later directives win. */
public final class ConfigReader {
    private static final String BYTE_ORDER_MARK = Format.bytesOf("\uFEFF");
    private static final int MAX_INCLUDE_DEPTH = 16;
    private static final int MAX_FILE_BYTES = 16 << 20;

    private final Config config = new Config();
    private boolean saveRulesSeen;
    private int includeDepth;

    private ConfigReader() {}

    /** Throws {@link BadSetting} with the place and the cause. {@code -} in place of the file reads standard input. */
    public static Config read(List<String> arguments) {
        ConfigReader reader = new ConfigReader();
        int at = 0;
        if (!arguments.isEmpty() && !arguments.get(0).startsWith("--")) {
            reader.readFile(Format.path(Format.bytesOf(arguments.get(at++))));
        }
        reader.saveRulesSeen = false; // Rules on the command line replace those of the file.
        while (at < arguments.size()) {
            at = reader.readOption(arguments, at);
        }
        return reader.config;
    }

    private int readOption(List<String> arguments, int start) {
        String option = arguments.get(start);
        if (!option.startsWith("--")) {
            throw new BadSetting("Bad argument '" + option + "': only the first can be a config file");
        }
        List<String> words = split(Format.bytesOf(option.substring(2)));
        int at = start + 1;
        boolean isSave = option.equalsIgnoreCase("--save");
        // The first word after a name is its value even if it looks like an option, as a password might.
        while (at < arguments.size() && (!arguments.get(at).startsWith("--") || (words.size() == 1 && !isSave))) {
            words.add(Format.bytesOf(arguments.get(at++)));
        }
        if (isSave && words.size() == 1) {
            words.add("");
        }
        apply(words, "Bad option");
        return at;
    }

    private void readFile(Path file) {
        String text;
        try (InputStream in = file.toString().equals("-") ? System.in : Files.newInputStream(file)) {
            text = new String(in.readNBytes(MAX_FILE_BYTES + 1), ISO_8859_1);
        } catch (IOException e) {
            String cause = DataFiles.describe(e);
            throw new BadSetting(
                    "Cannot read the config file " + (cause.startsWith(file.toString()) ? "" : file + ": ") + cause);
        }
        if (text.length() > MAX_FILE_BYTES) {
            throw new BadSetting(file + " is larger than 16 MB, so it is no config file");
        }
        int number = 0;
        int start = text.startsWith(BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
        for (String line : text.substring(start).lines().toList()) {
            String place = file + ", line " + ++number;
            if (!line.isBlank() && !line.strip().startsWith("#")) {
                apply(splitAt(line, place), place);
            }
        }
    }

    private void apply(List<String> words, String place) {
        String name = words.isEmpty() ? "" : words.get(0);
        // The value is left out, since it may be a password.
        String where = place + " '" + Format.unicodeOf(name.substring(0, Math.min(name.length(), 64))) + "'";
        Repeated repeated = config.findRepeated(name);
        try {
            if (name.equalsIgnoreCase("include") && words.size() == 2) {
                include(Format.path(words.get(1)));
            } else if (repeated != null) {
                repeated.add(new Repeated.Line(List.copyOf(words.subList(1, words.size())), where));
            } else {
                set(name, words);
            }
        } catch (BadSetting e) {
            throw new BadSetting(where + ": " + e.reason());
        }
    }

    private void set(String name, List<String> words) {
        Setting<?> setting = config.find(name);
        if (setting == null) {
            throw new BadSetting("Bad directive: Kermes has none of this name");
        }
        if (words.size() < 2 || (words.size() > 2 && !setting.takesSeveralWords())) {
            throw new BadSetting("wrong number of arguments");
        }
        String value = String.join(" ", words.subList(1, words.size()));
        if (setting == config.save) {
            value = saveRulesSeen && !value.isEmpty() ? setting.show() + " " + value : value;
            saveRulesSeen = true;
        }
        setting.set(value);
    }

    private void include(Path file) {
        if (++includeDepth > MAX_INCLUDE_DEPTH) {
            throw new BadSetting("files include each other more than " + MAX_INCLUDE_DEPTH + " deep");
        }
        readFile(file);
        includeDepth--;
    }

    private static List<String> split(String option) {
        return splitAt(option, "Bad option");
    }

    private static List<String> splitAt(String line, String place) {
        List<byte[]> words = Quoting.split(Slice.of(line));
        if (words == null) {
            throw new BadSetting(place + ": Unbalanced quotes in configuration line");
        }
        return new ArrayList<>(
                words.stream().map(word -> Slice.of(word).toString()).toList());
    }
}
