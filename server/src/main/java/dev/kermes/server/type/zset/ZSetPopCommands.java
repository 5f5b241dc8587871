package dev.kermes.server.type.zset;

import static dev.kermes.server.type.common.MultiPopCommands.SINGLE;
import static dev.kermes.server.type.zset.ZSetType.SORTED_SET;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.Blocking;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.ElementReplies;
import dev.kermes.server.type.common.MultiPopCommands;
import dev.kermes.server.type.common.MultiPopCommands.Side;

/** Commands that take the lowest or highest members of a sorted set, at once or after waiting for some. */
final class ZSetPopCommands {
    private ZSetPopCommands() {}

    static void register(Handlers handlers, Blocking blocking) {
        handlers.add("ZPOPMIN", (args, keys, reply) -> pop(false, args, keys, reply));
        handlers.add("ZPOPMAX", (args, keys, reply) -> pop(true, args, keys, reply));
        MultiPopCommands<ZSetValue> pops = new MultiPopCommands<>(
                blocking,
                SORTED_SET,
                new Side("MIN", "ZPOPMIN"),
                new Side("MAX", "ZPOPMAX"),
                ZSetPopCommands::takeNamed);
        handlers.add("BZPOPMIN", pops.blockingPop(false));
        handlers.add("BZPOPMAX", pops.blockingPop(true));
        handlers.add("ZMPOP", pops::multiPop);
        handlers.add("BZMPOP", pops::blockingMultiPop);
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

    /** A single member's name and score follow the key in one flat array. */
    private static long takeNamed(Slice key, Edit<ZSetValue> edit, boolean highest, long wanted, RespWriter reply) {
        boolean counted = wanted != SINGLE;
        long count = counted ? Math.min(wanted, edit.value().size()) : 1;
        reply.array(counted ? 2 : 3);
        reply.bulk(key);
        if (counted) {
            reply.array(count);
        }
        take(edit, highest, count, counted, reply);
        return count;
    }

    /** Replies with members and their scores, and removes them. */
    private static void take(Edit<ZSetValue> edit, boolean highest, long count, boolean paired, RespWriter reply) {
        ZSetValue set = edit.value();
        long first = highest ? set.size() - count : 0;
        set.range(first, count, highest, new ElementReplies(reply, true, paired));
        CommandExecutor.requireWholeReply(reply);
        set.removeRange(first, count);
        edit.changed(highest ? ZSetType.ZPOPMAX : ZSetType.ZPOPMIN, count);
    }
}
