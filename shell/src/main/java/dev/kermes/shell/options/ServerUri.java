package dev.kermes.shell.options;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.shell.io.Failure;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the URI of -u. {@link java.net.URI} would refuse hosts with an underscore, and passwords as people paste them. */
final class ServerUri {
    private static final Pattern FORM = Pattern.compile(
            "(?:redis|valkey)(?<tls>s)?://(?:(?:(?<user>[^:]*):)?(?<password>.*)@)?"
                    + "(?:\\[(?<ipv6>[^\\]]+)]|(?<host>[^:/?@]*))(?::(?<port>\\d+))?(?:/(?<database>\\d*))?",
            Pattern.CASE_INSENSITIVE);

    private ServerUri() {}

    /** The options that the URI stands for. An error never repeats the URI, which may hold a password. */
    static Map<CliOption, String> parse(String uri) {
        Matcher parts = FORM.matcher(uri);
        if (!parts.matches()) {
            throw new Failure("The URI must have the form redis[s]://[[user:]password@]host[:port][/database].");
        }
        Map<CliOption, String> options = new HashMap<>();
        Map.of(
                        "tls", CommonOption.TLS,
                        "user", CommonOption.USER,
                        "password", CommonOption.PASSWORD,
                        "ipv6", CommonOption.HOST,
                        "host", CommonOption.HOST,
                        "port", CommonOption.PORT,
                        "database", CommonOption.DATABASE)
                .forEach((name, option) -> {
                    String part = parts.group(name);
                    if (part != null && !part.isEmpty()) {
                        options.put(option, decode(part));
                    }
                });
        return options;
    }

    private static String decode(String part) {
        try {
            return URLDecoder.decode(part.replace("+", "%2B"), ISO_8859_1);
        } catch (IllegalArgumentException e) {
            throw new Failure("In the URI, % must be followed by two hexadecimal digits. Write % itself as %25.");
        }
    }
}
