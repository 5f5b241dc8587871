package dev.kermes.server.type.json;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.keyspace.Event;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The matches of a path that a command changes one by one, and what it answers for each. */
final class Matches<R> {
    /** What a command makes of one value, and what it answers. Without an answer, nothing has changed. */
    record Outcome<R>(Node value, @Nullable R answer) {}

    private static final class Match<R> {
        final Location location;

        @Nullable
        R answer;

        Match(Location location) {
            this.location = location;
        }
    }

    private final DocumentEdit edit;

    /** In the order of the path, with null for each value of another type. */
    private final List<@Nullable Match<R>> all = new ArrayList<>(1);

    /** The others, in the order of the changes. */
    private final List<Match<R>> fitting = new ArrayList<>(1);

    /** @param complaint what the error says if there must be a match of the right type and is none, or else null */
    Matches(DocumentEdit edit, JsonPath path, Predicate<Node> fits, @Nullable String complaint) {
        this.edit = edit;
        edit.forEach(path.selectors(), node -> {
            Match<R> match = fits.test(node) ? new Match<>(node.location()) : null;
            all.add(match);
            if (match != null) {
                fitting.add(match);
            }
        });
        if (complaint != null && fitting.isEmpty()) {
            throw JsonErrors.noPathOr(complaint);
        }
    }

    /** For a change that moves elements, and so could move a later match. */
    void putInnerFirst() {
        fitting.sort((a, b) -> Location.compare(a.location, b.location));
    }

    boolean anyFits() {
        return !fitting.isEmpty();
    }

    void change(Function<Node, Outcome<R>> change) {
        for (Match<R> match : fitting) {
            Node old = Objects.requireNonNull(edit.find(match.location));
            Outcome<R> outcome = change.apply(old);
            edit.replace(old, outcome.value);
            match.answer = outcome.answer;
        }
    }

    void commit(Event event) {
        if (fitting.stream().anyMatch(match -> match.answer != null)) {
            edit.commit(event);
        }
    }

    /** Gives a list of all answers, or {@code onlyLast} that of the last change. */
    void reply(boolean onlyLast, RespWriter reply, Consumer<R> form) {
        if (!onlyLast) {
            reply.array(all.size());
        }
        for (Match<R> match : onlyLast ? fitting.subList(fitting.size() - 1, fitting.size()) : all) {
            if (match == null || match.answer == null) {
                reply.nullBulk();
            } else {
                form.accept(match.answer);
            }
        }
    }

    void forEachAnswer(Consumer<@Nullable R> visitor) {
        all.forEach(match -> visitor.accept(match == null ? null : match.answer));
    }
}
