package dev.kermes.server.testing;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.resp.Request;
import dev.kermes.server.keyspace.ErrorReply;
import dev.kermes.server.keyspace.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One error, for the first command that matches a pattern. Several servers may share it. */
public final class CommandFailure {
    private final @Nullable CommandSpec command;
    private final List<Glob> arguments = new ArrayList<>();
    private final ErrorReply error;
    private boolean isSpent;

    /**
     * The pattern is a command's name or {@code *}, and then a glob for each of its first arguments. Throws
     * {@link IllegalArgumentException} if it names no command.
     */
    public CommandFailure(Slice pattern, Slice error) {
        Request words = CommandText.parse(pattern);
        boolean isAny = words.count() == 1 && words.argument(0).is("*");
        command = words.count() == 0 ? null : Catalogue.standard().find(words, new Slice());
        if (command == null && !isAny) {
            throw new IllegalArgumentException("No command matches " + Quoting.quote(pattern));
        }
        for (int i = Math.max(1, CommandText.nameLength(command)); i < words.count(); i++) {
            arguments.add(new Glob(words.argument(i)));
        }
        this.error = new ErrorReply(error.toString().replaceFirst("^-", ""));
        if (this.error.text().isBlank()) {
            throw new IllegalArgumentException("The error is empty");
        }
    }

    /** Returns the error if this is the command that it was waiting for, and otherwise null. */
    synchronized @Nullable ErrorReply claim(CommandSpec spec, Request request) {
        int first = CommandText.nameLength(command);
        boolean matches = !isSpent
                && (command == null || command.equals(spec) || command.equals(spec.topLevel()))
                && request.count() >= first + arguments.size()
                && IntStream.range(0, arguments.size())
                        .allMatch(i -> arguments.get(i).matches(request.argument(first + i)));
        isSpent |= matches;
        return matches ? error : null;
    }

    synchronized boolean isSpent() {
        return isSpent;
    }
}
