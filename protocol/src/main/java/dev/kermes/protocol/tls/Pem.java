package dev.kermes.protocol.tls;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.regex.Pattern;

/** A block of a PEM file. A file may hold several, of any kinds, and other text between them. */
record Pem(String label, String body) {
    /** A block that has been commented out does not count. Files that were joined may have a BOM or no line break. */
    private static final Pattern BLOCK = Pattern.compile(
            "(?ms)(?:^|(?<=-----))(?:\u00ef\u00bb\u00bf)?[ \t]*-----BEGIN ([A-Z0-9 ]+)-----(.*?)-----END ");

    static List<Pem> read(Path file) throws IOException {
        return BLOCK.matcher(Files.readString(file, ISO_8859_1))
                .results()
                .map(block -> new Pem(block.group(1), block.group(2)))
                .toList();
    }

    /** The value of a line such as {@code DEK-Info: ...} before the data, or nothing. */
    String header(String name) {
        return body.lines()
                .map(String::strip)
                .filter(line -> line.startsWith(name + ":"))
                .map(line -> line.substring(name.length() + 1).strip())
                .findFirst()
                .orElse("");
    }

    byte[] bytes() {
        return Base64.getMimeDecoder().decode(body.replaceAll("(?m)^.*:.*", ""));
    }
}
