package dev.kermes.server.commands.data;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.commands.Args;
import dev.kermes.server.commands.Handlers;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Entry;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Refusal;
import java.util.function.BiConsumer;
import java.util.function.Predicate;

/** Commands on keys of any type. */
final class KeyCommands {
    private static final String SAME_OBJECT = "ERR source and destination objects are the same";

    private KeyCommands() {}

    static void register(Handlers handlers) {
        handlers.add("DEL", (args, keys, reply) -> count(args, keys::delete, reply));
        handlers.add("UNLINK", (args, keys, reply) -> count(args, keys::delete, reply));
        handlers.add("EXISTS", (args, keys, reply) -> count(args, key -> keys.inspect(key) != null, reply));
        handlers.add("TOUCH", (args, keys, reply) -> count(args, key -> keys.read(key) != null, reply));
        handlers.add("TYPE", KeyCommands::type);
        handlers.add("RENAME", (args, keys, reply) -> {
            rename(args, keys, true);
            reply.ok();
        });
        handlers.add("RENAMENX", (args, keys, reply) -> reply.integer(rename(args, keys, false)));
        handlers.add("MOVE", KeyCommands::move);
        handlers.add("COPY", KeyCommands::copy);
        handlers.add("MEMORY USAGE", KeyCommands::memoryUsage);
        handlers.add(
                "OBJECT ENCODING",
                (args, keys, reply) -> object(args, keys, reply, (entry, out) -> out.bulk(entry.encodingName())));
        handlers.add(
                "OBJECT IDLETIME",
                (args, keys, reply) -> object(args, keys, reply, (entry, out) -> out.integer(keys.idleSeconds(entry))));
        handlers.add(
                "OBJECT REFCOUNT", (args, keys, reply) -> object(args, keys, reply, (entry, out) -> out.integer(1)));
        handlers.add(
                "OBJECT FREQ",
                (args, keys, reply) -> object(args, keys, reply, (entry, out) -> {
                    throw new Refusal(
                            "ERR An LFU maxmemory policy is not selected, access frequency not tracked. Please note"
                                    + " that when switching between policies at runtime LRU and LFU data will take some time to adjust.");
                }));
    }

    private static void count(Args args, Predicate<Slice> test, RespWriter reply) {
        int count = 0;
        for (int i = 1; i < args.count(); i++) {
            count += test.test(args.get(i)) ? 1 : 0;
        }
        reply.integer(count);
    }

    private static void type(Args args, Keyspace keys, RespWriter reply) {
        Entry entry = keys.inspect(args.get(1));
        reply.status(entry == null ? "none" : entry.type().label());
    }

    private static void object(Args args, Keyspace keys, RespWriter reply, BiConsumer<Entry, RespWriter> answer) {
        Entry entry = keys.find(args.get(2));
        if (entry == null) {
            reply.nullBulk();
        } else {
            answer.accept(entry, reply);
        }
    }

    private static void memoryUsage(Args args, Keyspace keys, RespWriter reply) {
        long samples = 5;
        for (int i = 3; i < args.count(); i += 2) {
            samples = args.is(i, "SAMPLES") && i + 1 < args.count() ? args.integer(i + 1) : -1;
            if (samples < 0) {
                throw Refusal.syntax();
            }
        }
        Entry entry = keys.find(args.get(2));
        if (entry == null) {
            reply.nullBulk();
        } else {
            reply.integer(
                    entry.footprint(samples == 0 ? Integer.MAX_VALUE : (int) Math.min(samples, Integer.MAX_VALUE)));
        }
    }

    private static boolean rename(Args args, Keyspace keys, boolean replace) {
        Entry entry = keys.find(args.get(1));
        if (entry == null) {
            throw Refusal.noSuchKey();
        }
        if (args.get(1).equals(args.get(2)) || (!replace && keys.find(args.get(2)) != null)) {
            return false;
        }
        keys.move(args.get(1), entry, keys.selected(), args.get(2), Event.RENAME_FROM, Event.RENAME_TO);
        return true;
    }

    private static void move(Args args, Keyspace keys, RespWriter reply) {
        int database = args.database(2, keys);
        if (database == keys.selected()) {
            throw new Refusal(SAME_OBJECT);
        }
        Slice key = args.get(1);
        Entry entry = keys.find(key);
        if (entry == null || keys.find(database, key) != null) {
            reply.integer(0);
            return;
        }
        keys.move(key, entry, database, key, Event.MOVE_FROM, Event.MOVE_TO);
        reply.integer(1);
    }

    private static void copy(Args args, Keyspace keys, RespWriter reply) {
        int database = keys.selected();
        boolean replace = false;
        for (int i = 3; i < args.count(); i++) {
            if (args.is(i, "REPLACE")) {
                replace = true;
            } else if (args.is(i, "DB") && i + 1 < args.count()) {
                database = args.database(++i, keys);
            } else {
                throw Refusal.syntax();
            }
        }
        if (database == keys.selected() && args.get(1).equals(args.get(2))) {
            throw new Refusal(SAME_OBJECT);
        }
        Entry source = keys.read(args.get(1));
        if (source == null || (!replace && keys.find(database, args.get(2)) != null)) {
            reply.integer(0);
            return;
        }
        try (Edit<?> copy = keys.replace(database, args.get(2), source.type())) {
            source.value().exportAll(copy.value());
            copy.setDeadline(source.deadlineMs());
            copy.changed(Event.COPY_TO);
        }
        reply.integer(1);
    }
}
