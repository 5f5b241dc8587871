package dev.kermes.shell.keys;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.ReplyTooLargeException;
import dev.kermes.shell.client.RoutedConnections;
import dev.kermes.shell.io.OutputWriter;
import dev.kermes.shell.io.Palette;
import dev.kermes.shell.io.SafeText;
import dev.kermes.shell.io.Units;
import dev.kermes.shell.pretty.PrettyFormat;
import java.io.IOException;
import java.util.List;

/** Shows a JSON document: all of a short one, and the first children of a long one, each in full if it is short. */
final class DocumentPreview {
    private static final int WHOLE_BYTES = 4096;
    private static final int CHILD_BYTES = 200;
    private static final int CHILDREN = 10;

    /** The names of a wider object would be too long a reply. */
    private static final int MOST_NAMES = 10_000;

    private final RoutedConnections servers;
    private final String key;
    private final OutputWriter out;
    private final Palette palette;

    DocumentPreview(RoutedConnections servers, String key, OutputWriter out) {
        this.servers = servers;
        this.key = key;
        this.out = out;
        palette = Palette.of(out);
    }

    /** {@code bytes} is what the key takes, or negative if that is not known. */
    void print(long bytes) throws IOException {
        try {
            if (bytes <= WHOLE_BYTES) {
                new PrettyFormat(null).print(servers.require("JSON.GET", key), out);
            } else {
                printChildren();
            }
        } catch (ReplyTooLargeException e) {
            out.write(palette.faint("It is too large to show.")).write('\n');
        }
    }

    private void printChildren() throws IOException {
        String type = typeOf(".");
        long length = lengthOf(".", type);
        out.write(describe(type, length)).write('\n');
        boolean hasNames = type.equals("object") && length <= MOST_NAMES;
        List<Reply> names = hasNames ? servers.require("JSON.OBJKEYS", key).items() : List.of();
        long shown = Math.min(type.equals("array") ? length : names.size(), CHILDREN);
        for (int i = 0; i < shown; i++) {
            String name = hasNames ? names.get(i).string().replaceAll("[\\\\\"]", "\\\\$0") : "";
            String path = hasNames ? "[\"" + name + "\"]" : "[" + i + "]";
            out.write(palette.name(SafeText.cell(Slice.of("$" + path))) + "  " + summarize(path))
                    .write('\n');
        }
        if (length > shown && shown > 0) {
            out.write(palette.faint("… and " + Units.count(length - shown) + " more"))
                    .write('\n');
        }
    }

    private String summarize(String path) throws IOException {
        if (servers.require("JSON.DEBUG", "MEMORY", key, path).integer() <= CHILD_BYTES) {
            return SafeText.cell(servers.require("JSON.GET", key, path).text());
        }
        String type = typeOf(path);
        return describe(type, lengthOf(path, type));
    }

    private String describe(String type, long length) {
        return palette.faint(
                switch (type) {
                    case "object" -> "an object with " + Units.count(length, "members");
                    case "array" -> "an array with " + Units.count(length, "elements");
                    default -> "a string of " + Units.bytes(length);
                });
    }

    /** In RESP3 the word comes in a list. */
    private String typeOf(String path) throws IOException {
        Reply type = servers.require("JSON.TYPE", key, path);
        return (type.items().isEmpty() ? type : type.item(0)).string();
    }

    private long lengthOf(String path, String type) throws IOException {
        String command = type.equals("object") ? "JSON.OBJLEN" : type.equals("array") ? "JSON.ARRLEN" : "JSON.STRLEN";
        return servers.require(command, key, path).integer();
    }
}
