package dev.kermes.server.type.json;

import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the matches of one command's paths. A short path can ask for exponential work, as {@code $..*..*..*} does, so
 * the command has a number of steps that grows with its documents, and is refused beyond that.
 */
final class PathSearch {
    private static final long FIRST_STEPS = 10_000_000;
    private static final int STEPS_PER_BYTE = 16;

    /** Going over so many bytes of a string takes about as long as a step. */
    private static final int BYTES_PER_STEP = 32;

    private long stepsLeft;

    /** What {@code $} stands for in a filter. */
    private @Nullable Node root;

    private @Nullable Regexes regexes;

    /** What a primary has run must have the same result here. */
    PathSearch(Keyspace keys) {
        stepsLeft = keys.isReplaying() ? Long.MAX_VALUE / 2 : FIRST_STEPS;
    }

    /** Shows the matches in order. {@code bytes} is about the size of the document. */
    void forEach(List<PathSelector> path, Node root, long bytes, Consumer<Node> visitor) {
        stepsLeft += bytes * STEPS_PER_BYTE;
        anyMatch(path, root, match -> {
            visitor.accept(match);
            return false;
        });
    }

    void forEach(JsonPath path, JsonDocument document, Consumer<Node> visitor) {
        forEach(path.selectors(), document.root(), document.bytes(), visitor);
    }

    @Nullable
    Node first(JsonPath path, JsonDocument document) {
        stepsLeft += document.bytes() * STEPS_PER_BYTE;
        @Nullable Node[] first = new Node[1];
        anyMatch(path.selectors(), document.root(), match -> {
            first[0] = match;
            return true;
        });
        return first[0];
    }

    /** As in the module, a filter in the path takes the value where the path starts for {@code $}. */
    boolean anyMatch(List<PathSelector> path, Node start, Predicate<Node> test) {
        Node outer = root;
        root = start;
        boolean found = !follow(path, 0, start, test);
        root = outer;
        return found;
    }

    Node root() {
        return Objects.requireNonNull(root);
    }

    /** Takes one step, to a value that may not be there. Returns whether the search goes on. */
    boolean visit(@Nullable Node node, Predicate<Node> visitor) {
        spend(1);
        return node == null || visitor.test(node);
    }

    boolean matches(Node string, Node expression) {
        regexes = regexes != null ? regexes : new Regexes(this);
        return regexes.find(expression, string);
    }

    void spendOnBytes(long bytes) {
        spend(bytes / BYTES_PER_STEP);
    }

    void spend(long steps) {
        stepsLeft -= steps + (root == null ? 0 : root.takeLongNameBytes() / BYTES_PER_STEP);
        if (stepsLeft < 0) {
            throw new CommandException("ERR the path takes too many steps for a document of this size");
        }
    }

    private boolean follow(List<PathSelector> path, int index, Node node, Predicate<Node> stops) {
        if (index == path.size()) {
            return !stops.test(node);
        }
        return path.get(index).select(node, this, next -> follow(path, index + 1, next, stops));
    }
}
