package dev.kermes.server.type.string;

import static dev.kermes.server.value.StringType.STRING;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.dispatch.CommandExecutor;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.TimeForm;
import org.jspecify.annotations.Nullable;

/** SET and its relatives, which store or remove a whole string, perhaps on a condition. */
final class StringSetCommands {
    private static final Slice PXAT = Slice.of("PXAT");
    private static final Slice KEEPTTL = Slice.of("KEEPTTL");

    private enum Condition {
        NX,
        XX,
        IFEQ,
        IFNE;

        private static final Condition[] ALL = values();

        static @Nullable Condition named(Slice word) {
            for (Condition condition : ALL) {
                if (word.is(condition.name())) {
                    return condition;
                }
            }
            return null;
        }

        boolean compares() {
            return this == IFEQ || this == IFNE;
        }

        boolean holds(@Nullable Entry entry, Slice other) {
            if (!compares()) {
                return (entry == null) == (this == NX);
            }
            return (entry != null && entry.as(STRING).is(other)) == (this == IFEQ);
        }
    }

    private StringSetCommands() {}

    static void register(Handlers handlers) {
        handlers.add("SET", StringSetCommands::set);
        handlers.add("SETNX", StringSetCommands::setnx);
        handlers.add("SETEX", (args, keys, reply) -> setex(TimeForm.EX, args, keys, reply));
        handlers.add("PSETEX", (args, keys, reply) -> setex(TimeForm.PX, args, keys, reply));
        handlers.add("GETSET", StringSetCommands::getset);
        handlers.add("MSET", StringSetCommands::mset);
        handlers.add("MSETNX", StringSetCommands::msetnx);
        handlers.add("DELEX", StringSetCommands::delex);
        handlers.add("DELIFEQ", (args, keys, reply) -> deleteIf(Condition.IFEQ, args.get(1), args.get(2), keys, reply));
    }

    /** Logs a string that a replay could not work out again, leaving the key's deadline alone. */
    static void logKeepingDeadline(Keyspace keys, Slice key, Slice value) {
        keys.effects().log("SET", key, value, KEEPTTL);
    }

    private static void set(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() == 3) {
            store(keys, args.get(1), args.get(2));
            reply.ok();
        } else {
            setWithOptions(args, keys, reply);
        }
    }

    private static void setWithOptions(Args args, Keyspace keys, RespWriter reply) {
        Condition condition = null;
        TimeForm form = null;
        int comparand = 0;
        int time = 0;
        boolean get = false;
        boolean keep = false;
        for (int i = 3; i < args.count(); i++) {
            boolean hasNext = i + 1 < args.count();
            TimeForm namedForm = TimeForm.named(args.get(i));
            Condition named = namedForm == null ? Condition.named(args.get(i)) : null;
            if (namedForm != null && hasNext && !keep && (form == null || form == namedForm)) {
                form = namedForm;
                time = ++i;
            } else if (named != null && (hasNext || !named.compares()) && (condition == null || condition == named)) {
                condition = named;
                comparand = named.compares() ? ++i : 0;
            } else if (args.is(i, "GET")) {
                get = true;
            } else if (args.is(i, "KEEPTTL") && form == null) {
                keep = true;
            } else {
                throw CommandException.syntax();
            }
        }
        long deadlineMs = form == null ? Entry.NO_DEADLINE : form.positiveDeadlineMs(args, time, keys);
        Slice key = args.get(1);
        Entry old = get ? keys.read(key) : keys.find(key);
        if (get) {
            StringCommands.replyText(old == null ? null : old.as(STRING), reply);
            CommandExecutor.requireWholeReply(reply);
        }
        boolean allowed = condition == null || condition.holds(old, args.get(comparand));
        if (allowed && keep) {
            keys.setString(key, old, args.get(2), old == null ? Entry.NO_DEADLINE : old.deadlineMs());
            logKeepingDeadline(keys, key, args.get(2));
        } else if (allowed) {
            storeUntil(keys, key, old, args.get(2), deadlineMs, form == TimeForm.PXAT ? args.get(time - 1) : PXAT);
        }
        if (!get && allowed) {
            reply.ok();
        } else if (!get) {
            reply.nullBulk();
        }
    }

    private static void setnx(Args args, Keyspace keys, RespWriter reply) {
        boolean absent = keys.find(args.get(1)) == null;
        if (absent) {
            keys.setString(args.get(1), null, args.get(2), Entry.NO_DEADLINE);
        }
        reply.integer(absent);
    }

    private static void setex(TimeForm form, Args args, Keyspace keys, RespWriter reply) {
        long deadlineMs = form.positiveDeadlineMs(args, 2, keys);
        storeUntil(keys, args.get(1), keys.find(args.get(1)), args.get(3), deadlineMs, PXAT);
        reply.ok();
    }

    private static void getset(Args args, Keyspace keys, RespWriter reply) {
        StringCommands.replyText(keys.read(args.get(1), STRING), reply);
        CommandExecutor.requireWholeReply(reply);
        store(keys, args.get(1), args.get(2));
    }

    private static void mset(Args args, Keyspace keys, RespWriter reply) {
        requirePairs(args);
        storePairs(args, keys);
        reply.ok();
    }

    private static void msetnx(Args args, Keyspace keys, RespWriter reply) {
        requirePairs(args);
        for (int i = 1; i < args.count(); i += 2) {
            if (keys.find(args.get(i)) != null) {
                reply.integer(0);
                return;
            }
        }
        storePairs(args, keys);
        reply.integer(1);
    }

    private static void delex(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() == 2) {
            delete(args.get(1), keys, reply);
            return;
        }
        if (args.count() != 4) {
            throw args.wrongCount();
        }
        Condition condition = Condition.named(args.get(2));
        if (condition == null || !condition.compares()) {
            throw new CommandException("ERR Invalid condition. Use IFEQ or IFNE");
        }
        deleteIf(condition, args.get(1), args.get(3), keys, reply);
    }

    private static void deleteIf(Condition condition, Slice key, Slice other, Keyspace keys, RespWriter reply) {
        if (condition.holds(keys.find(key), other)) {
            delete(key, keys, reply);
        } else {
            reply.integer(0);
        }
    }

    private static void delete(Slice key, Keyspace keys, RespWriter reply) {
        boolean deleted = keys.delete(key);
        if (deleted) {
            keys.effects().log("DEL", key);
        }
        reply.integer(deleted);
    }

    private static void requirePairs(Args args) {
        if (args.count() % 2 == 0) {
            throw args.wrongCount();
        }
    }

    private static void storePairs(Args args, Keyspace keys) {
        for (int i = 1; i < args.count(); i += 2) {
            store(keys, args.get(i), args.get(i + 1));
        }
    }

    private static void store(Keyspace keys, Slice key, Slice value) {
        keys.setString(key, keys.find(key), value, Entry.NO_DEADLINE);
    }

    /** Words that need no change are logged as the client spelled them, so {@code pxat} is that option in any case. */
    private static void storeUntil(
            Keyspace keys, Slice key, @Nullable Entry old, Slice value, long deadlineMs, Slice pxat) {
        keys.setString(key, old, value, deadlineMs);
        if (deadlineMs != Entry.NO_DEADLINE) {
            keys.notifyEvent(key, Event.EXPIRE);
        }
        if (!keys.effects().isLogging()) {
            return;
        }
        if (deadlineMs == Entry.NO_DEADLINE) {
            keys.effects().log("SET", key, value);
        } else {
            keys.effects().log("SET", key, value, pxat, Slice.of(deadlineMs));
        }
    }
}
