package dev.kermes.shell.options;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Slice;
import dev.kermes.shell.io.SafeText;
import java.io.File;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Arguments, variables and file names as the bytes that they are, one char for each. The JVM decodes them by the locale
 * and loses what does not fit; Linux still has the true bytes, and other systems use UTF-8.
 */
public final class ProcessBytes {
    /** There names and command lines are Unicode, and never bytes. */
    public static final boolean IS_WINDOWS = File.separatorChar == '\\';

    private ProcessBytes() {}

    public static List<String> arguments(String[] decoded) {
        if (isAscii(String.join("", decoded))) {
            return List.of(decoded);
        }
        List<String> all = entries("/proc/self/cmdline");
        if (all.size() > decoded.length) {
            return all.subList(all.size() - decoded.length, all.size());
        }
        List<String> encoded = new ArrayList<>();
        for (String argument : decoded) {
            encoded.add(SafeText.encode(argument).toString());
        }
        return encoded;
    }

    public static @Nullable String variable(String name) {
        String decoded = System.getenv(name);
        if (decoded == null || isAscii(decoded)) {
            return decoded;
        }
        for (String entry : entries("/proc/self/environ")) {
            if (entry.startsWith(name + "=")) {
                return entry.substring(name.length() + 1);
            }
        }
        return SafeText.encode(decoded).toString();
    }

    public static String home() {
        return Objects.requireNonNullElse(
                variable("HOME"),
                SafeText.encode(System.getProperty("user.home")).toString());
    }

    /** Reads a leading {@code ~/} as a Unix shell does. */
    public static String expandHome(String name) {
        return name.startsWith("~/") ? home() + name.substring(1) : name;
    }

    /** A file URI is the one way to give Java a name as bytes. */
    public static Path path(String name) {
        if (isAscii(name)) {
            return Path.of(name);
        } else if (IS_WINDOWS) {
            return Path.of(SafeText.decode(Slice.of(name)));
        }
        String escaped = HexFormat.of().withPrefix("%").formatHex(name.getBytes(ISO_8859_1));
        Path absolute = Path.of(URI.create("file:///" + escaped.replace("%2f", "/")));
        return name.startsWith("/") ? absolute : absolute.subpath(0, absolute.getNameCount());
    }

    private static List<String> entries(String file) {
        try {
            List<String> parts =
                    List.of(Files.readString(Path.of(file), ISO_8859_1).split("\0", -1));
            return parts.subList(0, parts.size() - 1);
        } catch (IOException notLinux) {
            return List.of();
        }
    }

    private static boolean isAscii(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (text.charAt(i) > 0x7f) {
                return false;
            }
        }
        return true;
    }
}
