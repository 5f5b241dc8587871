package dev.kermes.server.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import java.util.List;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Commands as a person writes them in a shell. */
public final class CommandText {
    private CommandText() {}

    /** Throws {@link IllegalArgumentException} if a quote is left open. */
    public static Request parse(String line) {
        return parse(Slice.of(line.getBytes(UTF_8)));
    }

    public static Request parse(Slice line) {
        List<byte[]> words = Quoting.split(line);
        if (words == null) {
            throw new IllegalArgumentException("Unbalanced quotes in: " + new String(line.toBytes(), UTF_8));
        }
        return Request.of(words);
    }

    /** The name is in capitals, and a word has quotes only if {@link #parse} needs them. */
    public static String show(@Nullable CommandSpec spec, Request request) {
        StringJoiner line = new StringJoiner(" ");
        if (spec != null) {
            line.add(spec.name());
        }
        for (int i = nameLength(spec); i < request.count(); i++) {
            line.add(show(request.argument(i)));
        }
        return line.toString();
    }

    /** In words. It is 0 for an unknown command. */
    static int nameLength(@Nullable CommandSpec spec) {
        return spec == null ? 0 : spec.isSubcommand() ? 2 : 1;
    }

    private static String show(Slice word) {
        String text = new String(word.array(), word.offset(), word.length(), UTF_8);
        boolean isPlain = !text.isEmpty()
                && text.chars().noneMatch(c -> Character.isISOControl(c) || " \"'\ufffd".indexOf(c) >= 0);
        return isPlain ? text : Quoting.quote(word);
    }
}
