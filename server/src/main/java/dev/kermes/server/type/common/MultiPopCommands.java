package dev.kermes.server.type.common;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.value.Value;
import dev.kermes.server.value.ValueType;
import java.util.List;

/** Pops from the first of several lists or sorted sets that exists, at once or after waiting for one. */
public final class MultiPopCommands<T extends Value> {
    /** In place of a count: one element, and not in an array of its own. */
    public static final long SINGLE = -1;

    /** The start or the end of a value: its word among the arguments, and the plain command that pops there. */
    public record Side(String word, String command) {}

    public interface Taker<T extends Value> {
        /** Replies with the key and its elements, and removes those. Returns how many. */
        long take(Slice key, Edit<T> edit, boolean atEnd, long count, RespWriter reply);
    }

    private record Pop(List<Slice> keys, boolean atEnd, long count) {}

    private final Blocking blocking;
    private final ValueType<T> type;
    private final Side start;
    private final Side end;
    private final Taker<T> taker;

    public MultiPopCommands(Blocking blocking, ValueType<T> type, Side start, Side end, Taker<T> taker) {
        this.blocking = blocking;
        this.type = type;
        this.start = start;
        this.end = end;
        this.taker = taker;
    }

    /** The handler of {@code COMMAND key [key ...] timeout}. */
    public Handlers.Handler blockingPop(boolean atEnd) {
        return (args, keys, reply) -> {
            int timeout = args.count() - 1;
            popOrWait(new Pop(args.range(1, timeout), atEnd, SINGLE), timeout, args, keys, reply);
        };
    }

    /** The handler of LMPOP and ZMPOP. */
    public void multiPop(Args args, Keyspace keys, RespWriter reply) {
        if (!popFirst(parse(args, 1), keys, reply)) {
            reply.nullArray();
        }
    }

    /** The handler of BLMPOP and BZMPOP. */
    public void blockingMultiPop(Args args, Keyspace keys, RespWriter reply) {
        popOrWait(parse(args, 2), 1, args, keys, reply);
    }

    private void popOrWait(Pop pop, int timeout, Args args, Keyspace keys, RespWriter reply) {
        long deadlineMs = blocking.deadlineMs(args, timeout);
        if (!popFirst(pop, keys, reply) && !blocking.park(args, pop.keys, type, deadlineMs)) {
            reply.nullArray();
        }
    }

    /** Returns false, with no reply, if none of the keys exists. */
    private boolean popFirst(Pop pop, Keyspace keys, RespWriter reply) {
        for (Slice key : pop.keys) {
            long taken;
            try (Edit<T> edit = keys.edit(key, type)) {
                if (edit == null) {
                    continue;
                }
                taken = taker.take(key, edit, pop.atEnd, pop.count, reply);
            }
            keys.effects()
                    .log(
                            pop.atEnd ? end.command : start.command,
                            pop.count == SINGLE ? List.of(key) : List.of(key, Slice.of(taken)));
            return true;
        }
        return false;
    }

    /** Reads {@code numkeys key [key ...] START|END [COUNT count]}. */
    private Pop parse(Args args, int keyCountIndex) {
        long keyCount = args.integer(keyCountIndex, 1, Long.MAX_VALUE, "ERR numkeys should be greater than 0");
        if (keyCount >= args.count() - keyCountIndex - 1) {
            throw CommandException.syntax();
        }
        int side = keyCountIndex + 1 + (int) keyCount;
        if (!args.is(side, start.word) && !args.is(side, end.word)) {
            throw CommandException.syntax();
        }
        boolean counted = side + 2 < args.count() && args.is(side + 1, "COUNT");
        long count = counted ? args.integer(side + 2, 1, Long.MAX_VALUE, "ERR count should be greater than 0") : 1;
        if (args.count() > side + (counted ? 3 : 1)) {
            throw CommandException.syntax();
        }
        return new Pop(args.range(keyCountIndex + 1, side), args.is(side, end.word), count);
    }
}
