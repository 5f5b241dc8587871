package dev.kermes.server.commands;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.types.ValueType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A command that is blocked: on keys, or until something else gives its reply. */
final class Waiter {
    final Session session;
    final Command command;
    final long deadlineMs;
    final boolean silent;
    final List<DatabaseKey> keys = new ArrayList<>();

    /** What it needs one of its keys to hold, if it has any. */
    @Nullable
    ValueType<?> type;

    long bytes;

    /** Whether it also runs again when a key goes, to fail. */
    boolean needsKeys;

    /** How long the command has run, without the waiting. */
    long spentNs;

    /** The reply when the wait ends without the command running again. */
    Consumer<RespWriter> reply = RespWriter::nullArray;

    Waiter(Session session, Command command, long deadlineMs) {
        this.session = session;
        this.command = command;
        this.deadlineMs = deadlineMs;
        silent = session.repliesToDrop != 0;
        bytes = command.request().size();
    }
}
