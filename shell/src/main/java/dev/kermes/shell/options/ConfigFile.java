package dev.kermes.shell.options;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.DataFiles;
import dev.kermes.shell.io.Failure;
import dev.kermes.shell.io.FileOwner;
import dev.kermes.shell.io.LineInput;
import java.io.ByteArrayInputStream;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The shell's config file: preferences for the prompt, and then a section for each named connection. Its errors never
 * repeat a value, which may be a password.
 */
public final class ConfigFile {
    private static final Map<String, CliOption> OPTIONS = Map.ofEntries(
            Map.entry("host", CommonOption.HOST),
            Map.entry("port", CommonOption.PORT),
            Map.entry("socket", CommonOption.SOCKET),
            Map.entry("database", CommonOption.DATABASE),
            Map.entry("user", CommonOption.USER),
            Map.entry("password", CommonOption.PASSWORD),
            Map.entry("askpass", CommonOption.ASK_PASSWORD),
            Map.entry("timeout", CommonOption.TIMEOUT),
            Map.entry("tls", CommonOption.TLS),
            Map.entry("sni", CommonOption.SNI),
            Map.entry("cacert", CommonOption.CA_FILE),
            Map.entry("cacertdir", CommonOption.CA_FOLDER),
            Map.entry("cert", CommonOption.CERTIFICATE),
            Map.entry("key", CommonOption.KEY),
            Map.entry("insecure", CommonOption.INSECURE),
            Map.entry("tls-verify-hostname", CommonOption.VERIFY_HOSTNAME),
            Map.entry("cluster", ShellOption.CLUSTER),
            Map.entry("read-only", ShellOption.READ_ONLY),
            Map.entry("colour", ShellOption.COLOUR),
            Map.entry("color", ShellOption.COLOUR),
            Map.entry("reply-timeout", ShellOption.REPLY_TIMEOUT),
            Map.entry("sentinel", ShellOption.SENTINEL),
            Map.entry("primary", ShellOption.PRIMARY),
            Map.entry("sentinel-user", ShellOption.SENTINEL_USER),
            Map.entry("sentinel-password", ShellOption.SENTINEL_PASSWORD));
    private static final Set<String> PREFERENCES = Set.of("format", "hints", "pager");
    /** With UTF-8's no-break space, which comes with text that was copied from a web page. */
    private static final String SPACE = "(?:\\s|\\xc2\\xa0)*";

    private static final Pattern SECTION = Pattern.compile("\\[\\s*([\\w.-]+)\\s*]\\s*([#;].*)?");
    private static final Pattern SETTING =
            Pattern.compile(SPACE + "([A-Za-z][\\w-]*)" + SPACE + "=" + SPACE + "(.*)", Pattern.DOTALL);
    private static final Pattern VALUE =
            Pattern.compile("(\"(?:[^\"\\\\]|\\\\.)*+\"|'.*?'|.*?)(\\s+[#;].*)?", Pattern.DOTALL);

    private static final int OTHERS_READ = 0044;
    private static final int OTHERS_WRITE = 0022;

    private final String name;
    private final Map<String, String> preferences = new LinkedHashMap<>();
    private final Map<String, Map<CliOption, String>> connections = new LinkedHashMap<>();

    /** For each connection that has one, the variable that holds its password. */
    private final Map<String, String> passwordVariables = new HashMap<>();

    private final Set<String> seen = new HashSet<>();
    private boolean hasPassword;

    private ConfigFile(String name) {
        this.name = name;
    }

    /** The user's own. It is empty if there is none. */
    public static ConfigFile load() {
        String named = ProcessBytes.variable("KERMES_CLI_CONFIG");
        String base = ProcessBytes.variable("XDG_CONFIG_HOME");
        return load(
                named != null && !named.isEmpty()
                        ? named
                        : (base == null || base.isEmpty() ? ProcessBytes.home() + "/.config" : base)
                                + "/kermes/cli.conf");
    }

    static ConfigFile load(String name) {
        Path path = ProcessBytes.path(name);
        if (!Files.isRegularFile(path)) {
            return new ConfigFile(name);
        }
        try {
            ConfigFile config = of(name, DataFiles.read(path));
            config.checkAccess(path);
            return config;
        } catch (IOException e) {
            throw new Failure("Cannot read " + name, e);
        } catch (Failure e) {
            throw new Failure(name + ": " + e.line());
        }
    }

    /** What a file of that name would say with this text. */
    public static ConfigFile of(String name, byte[] text) {
        ConfigFile config = new ConfigFile(name);
        config.parse(new LineInput(new ByteArrayInputStream(text)));
        return config;
    }

    public Map<String, String> preferences() {
        return preferences;
    }

    public List<String> names() {
        return List.copyOf(connections.keySet());
    }

    /** Adds the options of the connection that the arguments name. Those that were given win. */
    public void applyTo(CliArguments arguments) {
        String wanted = arguments.text(ShellOption.CONNECTION, "");
        Map<CliOption, String> saved = connections.get(wanted);
        if (saved == null) {
            throw new Failure("There is no connection '" + wanted + "' in " + name + "."
                    + (connections.isEmpty() ? "" : " It has " + String.join(", ", names()) + "."));
        }
        Map<CliOption, String> options = new LinkedHashMap<>(saved);
        if (arguments.last(CommonOption.HOST, CommonOption.PORT, CommonOption.SOCKET) != null) {
            options.keySet().removeAll(List.of(CommonOption.SOCKET, ShellOption.SENTINEL, ShellOption.PRIMARY));
        }
        String variable = passwordVariables.get(wanted);
        if (arguments.last(CommonOption.PASSWORD, CommonOption.ASK_PASSWORD) != null) {
            options.remove(CommonOption.ASK_PASSWORD);
        } else {
            options.put(CommonOption.NO_AUTH_WARNING, "");
            if (variable != null) {
                String password = ProcessBytes.variable(variable);
                if (password == null) {
                    throw new Failure("The variable that password-env names for '" + wanted + "' is not set.");
                }
                options.put(CommonOption.PASSWORD, password);
            }
        }
        arguments.addAbsent(options);
    }

    private void parse(LineInput lines) {
        String section = "";
        for (Slice bytes = lines.await(); bytes != null; bytes = lines.await()) {
            String line = bytes.toString().strip();
            Matcher heading = SECTION.matcher(line);
            Matcher setting = SETTING.matcher(line);
            try {
                if (heading.matches()) {
                    section = heading.group(1);
                    if (connections.put(section, new LinkedHashMap<>()) != null) {
                        throw new Failure("[" + section + "] comes twice.");
                    }
                } else if (setting.matches()) {
                    set(
                            section,
                            setting.group(1).toLowerCase(Locale.ROOT).replace('_', '-'),
                            value(setting.group(1), setting.group(2)));
                } else if (!line.isEmpty() && !line.startsWith("#") && !line.startsWith(";")) {
                    throw new Failure("expected [NAME] or SETTING = VALUE.");
                }
            } catch (Failure e) {
                throw new Failure("line " + lines.number() + ": " + e.line());
            }
        }
    }

    private void set(String section, String setting, String value) {
        Map<CliOption, String> options = connections.get(section);
        CliOption option = OPTIONS.get(setting);
        if (!seen.add(section + " " + setting)) {
            throw new Failure(setting + " is set twice.");
        } else if (options == null && PREFERENCES.contains(setting)) {
            preferences.put(setting, setting.equals("format") ? value : isYes(setting, value) ? "yes" : "no");
        } else if (options == null) {
            throw new Failure("only format, hints and pager can come before the first [NAME].");
        } else if (setting.equals("url")) {
            ServerUri.parse(value).forEach(options::putIfAbsent);
        } else if (setting.equals("password-env")) {
            passwordVariables.put(section, value);
        } else if (option == null) {
            throw new Failure("a connection has no setting '" + setting + "'.");
        } else if (option.takesValue()) {
            options.put(option, option.usage().matches(".*<(file|folder|path)>") ? locate(value) : value);
        } else if (isYes(setting, value)) {
            options.put(option, "");
        }
        hasPassword |= options != null
                && (options.containsKey(CommonOption.PASSWORD) || options.containsKey(ShellOption.SENTINEL_PASSWORD));
    }

    /** A relative name starts from this file's folder. */
    private String locate(String file) {
        String expanded = ProcessBytes.expandHome(file);
        int folderEnd = Math.max(name.lastIndexOf('/'), name.lastIndexOf(File.separatorChar)) + 1;
        return new File(expanded).isAbsolute() ? expanded : name.substring(0, folderEnd) + expanded;
    }

    private static String value(String setting, String text) {
        Matcher parts = VALUE.matcher(text);
        String value = parts.matches() ? parts.group(1) : text;
        if (!value.startsWith("\"") && !value.startsWith("'")) {
            if (value.length() < text.length() && setting.matches("(?i).*password")) {
                throw new Failure("put the password in quotes, to show where it ends.");
            }
            return value;
        }
        List<byte[]> words = Quoting.split(Slice.of(value));
        if (words == null || words.size() != 1) {
            throw new Failure("check the value's quotes.");
        }
        return new String(words.get(0), ISO_8859_1);
    }

    private static boolean isYes(String setting, String value) {
        if (!value.matches("(?i)yes|true|on|no|false|off")) {
            throw new Failure(setting + " takes yes or no.");
        }
        return value.matches("(?i)yes|true|on");
    }

    /** Whoever can change the file can send the user's password to a server of their own. */
    private void checkAccess(Path path) throws IOException {
        if (!DataFiles.isPosix(path)) {
            return;
        }
        FileOwner.requireTrusted(path);
        int mode = (int) Files.getAttribute(path, "unix:mode");
        if (hasPassword && (mode & (OTHERS_READ | OTHERS_WRITE)) != 0) {
            throw new Failure("it holds a password, and other users have access. Run chmod 600 on it.");
        } else if ((mode & OTHERS_WRITE) != 0) {
            throw new Failure("other users can change it. Run chmod go-w on it.");
        }
    }
}
