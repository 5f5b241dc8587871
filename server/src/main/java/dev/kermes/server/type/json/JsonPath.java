package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.server.command.Args;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A path as a command names it. One that does not start as a JSONPath does is a legacy path: it has the same syntax
 * without the {@code $}, and commands answer it with one value in place of a list.
 */
final class JsonPath {
    /** What commands take if they are given none. */
    private static final Slice LEGACY_ROOT = Slice.of(".");

    private final Slice text;
    private final boolean legacy;
    private @Nullable List<PathSelector> selectors;

    JsonPath(Slice text) {
        if (text.length() > PathParser.LONGEST) {
            throw new CommandException("ERR the path is longer than " + PathParser.LONGEST + " bytes");
        }
        this.text = JsonErrors.requireUtf8(text);
        legacy = text.length() == 0
                || text.at(0) != '$'
                || (text.length() > 1 && text.at(1) != '.' && text.at(1) != '[');
    }

    /** The path at a position, which may be left out. */
    static JsonPath at(Args args, int index) {
        return new JsonPath(index < args.count() ? args.get(index) : LEGACY_ROOT);
    }

    Slice text() {
        return text;
    }

    boolean isLegacy() {
        return legacy;
    }

    boolean isRoot() {
        return text.length() == 1 && (text.at(0) == '$' || text.at(0) == '.');
    }

    /** Parsing waits until here, since a missing key comes before a mistake in the path. */
    List<PathSelector> selectors() {
        if (selectors == null) {
            String prefix = !legacy ? "" : text.length() > 0 && text.at(0) == '.' ? "$" : "$.";
            selectors = isRoot() ? List.of() : new PathParser(prefix + text).parse();
        }
        return selectors;
    }

    /** Some commands take a path with a mistake for one that matches nothing. */
    boolean isValid() {
        try {
            selectors();
            return true;
        } catch (CommandException e) {
            return false;
        }
    }
}
