package dev.kermes.server.generic;

import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.KeyExpiry;
import dev.kermes.server.type.common.TimeForm;

/** Commands that set, clear and tell when a key expires. */
public final class ExpiryCommands {
    private ExpiryCommands() {}

    static void register(Handlers handlers) {
        register(handlers, TimeForm.EX, "EXPIRE", "TTL");
        register(handlers, TimeForm.PX, "PEXPIRE", "PTTL");
        register(handlers, TimeForm.EXAT, "EXPIREAT", "EXPIRETIME");
        register(handlers, TimeForm.PXAT, "PEXPIREAT", "PEXPIRETIME");
        handlers.add("PERSIST", (args, keys, reply) -> {
            Entry entry = keys.find(args.get(1));
            reply.integer(entry != null && KeyExpiry.persist(keys, args.get(1), entry));
        });
    }

    private static void register(Handlers handlers, TimeForm form, String setter, String getter) {
        handlers.add(setter, (args, keys, reply) -> expire(form, args, keys, reply));
        handlers.add(getter, (args, keys, reply) -> {
            Entry entry = keys.inspect(args.get(1));
            reply.integer(entry == null ? -2 : entry.hasDeadline() ? form.show(entry.deadlineMs(), keys) : -1);
        });
    }

    private static void expire(TimeForm form, Args args, Keyspace keys, RespWriter reply) {
        Conditions conditions = Conditions.parse(args);
        long deadlineMs = form.deadlineMs(args, 2, keys);
        Entry entry = keys.find(args.get(1));
        if (entry == null || !conditions.allow(entry, deadlineMs)) {
            reply.integer(0);
            return;
        }
        KeyExpiry.expireAt(keys, args.get(1), entry, deadlineMs);
        reply.integer(1);
    }

    private record Conditions(boolean nx, boolean xx, boolean gt, boolean lt) {
        static Conditions parse(Args args) {
            boolean nx = false;
            boolean xx = false;
            boolean gt = false;
            boolean lt = false;
            for (int i = 3; i < args.count(); i++) {
                switch (args.keyword(i)) {
                    case "NX" -> nx = true;
                    case "XX" -> xx = true;
                    case "GT" -> gt = true;
                    case "LT" -> lt = true;
                    default -> throw new CommandException("ERR Unsupported option " + args.excerpt(i));
                }
            }
            if (nx && (xx || gt || lt)) {
                throw new CommandException("ERR NX and XX, GT or LT options at the same time are not compatible");
            }
            if (gt && lt) {
                throw new CommandException("ERR GT and LT options at the same time are not compatible");
            }
            return new Conditions(nx, xx, gt, lt);
        }

        /** Having no deadline counts as having the latest. */
        boolean allow(Entry entry, long deadlineMs) {
            if (!entry.hasDeadline()) {
                return !xx && !gt;
            }
            return !nx && (!gt || deadlineMs > entry.deadlineMs()) && (!lt || deadlineMs < entry.deadlineMs());
        }
    }
}
