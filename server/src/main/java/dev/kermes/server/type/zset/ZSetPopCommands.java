package dev.kermes.server.type.zset;

import static dev.kermes.server.value.ValueType.SORTED_SET;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import java.util.List;
import dev.kermes.server.type.common.ElementReplies;
import dev.kermes.server.type.common.MultiPop;

/** Commands that take the lowest or highest members of a sorted set, at once or after waiting for some. */
public final class ZSetPopCommands {
    /** In place of a count: one member, whose name and score follow the key in one flat array. */
    private static final long SINGLE = -1;

    private final Blocking blocking;

    public ZSetPopCommands(Blocking blocking) {
        this.blocking = blocking;
    }

    public void register(Handlers handlers) {
        handlers.add("ZPOPMIN", (args, keys, reply) -> pop(false, args, keys, reply));
        handlers.add("ZPOPMAX", (args, keys, reply) -> pop(true, args, keys, reply));
        handlers.add("BZPOPMIN", (args, keys, reply) -> blockingPop(false, args, keys, reply));
        handlers.add("BZPOPMAX", (args, keys, reply) -> blockingPop(true, args, keys, reply));
        handlers.add("ZMPOP", (args, keys, reply) -> {
            if (!popFirst(MultiPop.parse(args, 1, "MIN", "MAX"), keys, reply)) {
                reply.nullArray();
            }
        });
        handlers.add(
                "BZMPOP",
                (args, keys, reply) -> popOrWait(MultiPop.parse(args, 2, "MIN", "MAX"), 1, args, keys, reply));
    }

    private static void pop(boolean highest, Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 3) {
            throw CommandException.syntax();
        }
        boolean counted = args.count() == 3;
        long wanted = counted ? args.integer(2, 0, Long.MAX_VALUE, "ERR value is out of range, must be positive") : 1;
        try (Edit<ZSetValue> edit = keys.edit(args.get(1), SORTED_SET)) {
            long count = edit == null ? 0 : Math.min(wanted, edit.value().size());
            boolean paired = counted && reply.isResp3();
            reply.array(paired ? count : 2 * count);
            if (edit != null && count > 0) {
                take(edit, highest, count, paired, reply);
            }
        }
    }

    private void blockingPop(boolean highest, Args args, Keyspace keys, RespWriter reply) {
        int timeout = args.count() - 1;
        popOrWait(new MultiPop(args.range(1, timeout), highest, SINGLE), timeout, args, keys, reply);
    }

    private void popOrWait(MultiPop pop, int timeout, Args args, Keyspace keys, RespWriter reply) {
        long deadlineMs = blocking.deadlineMs(args, timeout);
        if (!popFirst(pop, keys, reply) && !blocking.park(args, pop.keys(), SORTED_SET, deadlineMs)) {
            reply.nullArray();
        }
    }

    /** Returns false, with no reply, if none of the sets exists. */
    private static boolean popFirst(MultiPop pop, Keyspace keys, RespWriter reply) {
        for (Slice key : pop.keys()) {
            try (Edit<ZSetValue> edit = keys.edit(key, SORTED_SET)) {
                if (edit == null) {
                    continue;
                }
                boolean counted = pop.count() != SINGLE;
                long count = counted ? Math.min(pop.count(), edit.value().size()) : 1;
                reply.array(counted ? 2 : 3);
                reply.bulk(key);
                if (counted) {
                    reply.array(count);
                }
                take(edit, pop.atEnd(), count, counted, reply);
                keys.effects()
                        .log(
                                pop.atEnd() ? "ZPOPMAX" : "ZPOPMIN",
                                counted ? List.of(key, Slice.of(count)) : List.of(key));
                return true;
            }
        }
        return false;
    }

    /** Replies with members and their scores, and removes them. */
    private static void take(Edit<ZSetValue> edit, boolean highest, long count, boolean paired, RespWriter reply) {
        ZSetValue set = edit.value();
        long first = highest ? set.size() - count : 0;
        set.range(first, count, highest, new ElementReplies(reply, true, paired));
        CommandExecutor.requireWholeReply(reply);
        set.removeRange(first, count);
        edit.changed(highest ? Event.ZPOPMAX : Event.ZPOPMIN, count);
    }
}
