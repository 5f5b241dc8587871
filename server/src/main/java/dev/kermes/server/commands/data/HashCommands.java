package dev.kermes.server.commands.data;

import static dev.kermes.server.types.ValueType.HASH;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.commands.Args;
import dev.kermes.server.commands.Handlers;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.keyspace.Refusal;
import dev.kermes.server.types.Elements;
import dev.kermes.server.types.Hash;
import java.math.BigDecimal;

/** Commands on hashes. */
final class HashCommands {
    private HashCommands() {}

    static void register(Handlers handlers) {
        handlers.add("HSET", (args, keys, reply) -> reply.integer(putAll(args, keys)));
        handlers.add("HMSET", (args, keys, reply) -> {
            putAll(args, keys);
            reply.ok();
        });
        handlers.add("HSETNX", HashCommands::hsetnx);
        handlers.add("HDEL", Names.remover(HASH, Event.HDEL));
        handlers.add("HINCRBY", HashCommands::hincrby);
        handlers.add("HINCRBYFLOAT", HashCommands::hincrbyfloat);
        handlers.add("HGET", HashCommands::replyFields);
        handlers.add("HMGET", (args, keys, reply) -> {
            reply.array(args.count() - 2);
            replyFields(args, keys, reply);
        });
        handlers.add("HEXISTS", (args, keys, reply) -> reply.integer(valueLength(args, keys) >= 0));
        handlers.add("HSTRLEN", (args, keys, reply) -> reply.integer(Math.max(0, valueLength(args, keys))));
        handlers.add("HLEN", (args, keys, reply) -> reply.integer(keys.sizeOf(args.get(1), HASH)));
        handlers.add("HGETALL", (args, keys, reply) -> replyAll(true, true, args, keys, reply));
        handlers.add("HKEYS", (args, keys, reply) -> replyAll(true, false, args, keys, reply));
        handlers.add("HVALS", (args, keys, reply) -> replyAll(false, true, args, keys, reply));
        handlers.add("HRANDFIELD", (args, keys, reply) -> Sampling.reply(HASH, "WITHVALUES", args, keys, reply));
        handlers.add("HSCAN", (args, keys, reply) -> Scan.collection(HASH, args, keys, reply));
    }

    private static int putAll(Args args, Keyspace keys) {
        if (args.count() % 2 != 0) {
            throw args.wrongCount();
        }
        try (Edit<Hash> edit = keys.editOrCreate(args.get(1), HASH)) {
            int added = 0;
            for (int i = 2; i < args.count(); i += 2) {
                added += edit.value().put(args.get(i), args.get(i + 1)) ? 1 : 0;
            }
            edit.changed(Event.HSET, args.count() / 2 - 1L);
            return added;
        }
    }

    private static void hsetnx(Args args, Keyspace keys, RespWriter reply) {
        try (Edit<Hash> edit = keys.editOrCreate(args.get(1), HASH)) {
            boolean absent = edit.value().valueLength(args.get(2)) < 0;
            if (absent) {
                edit.value().put(args.get(2), args.get(3));
                edit.changed(Event.HSET);
            }
            reply.integer(absent);
        }
    }

    private static void hincrby(Args args, Keyspace keys, RespWriter reply) {
        long increment = args.integer(3);
        try (Edit<Hash> edit = keys.editOrCreate(args.get(1), HASH)) {
            Slice old = edit.value().get(args.get(2));
            if (old != null && !Integers.isInteger(old)) {
                throw new Refusal("ERR hash value is not an integer");
            }
            long sum = Arithmetic.add(old == null ? 0 : Integers.parse(old), increment);
            edit.value().put(args.get(2), Slice.of(sum));
            edit.changed(Event.HINCRBY);
            reply.integer(sum);
        }
    }

    private static void hincrbyfloat(Args args, Keyspace keys, RespWriter reply) {
        BigDecimal increment =
                Arithmetic.decimal(args.get(3), Refusal.notAFloat().reply());
        if (Arithmetic.isInfinite(increment)) {
            throw new Refusal("ERR value is NaN or Infinity");
        }
        Slice sum;
        try (Edit<Hash> edit = keys.editOrCreate(args.get(1), HASH)) {
            Slice old = edit.value().get(args.get(2));
            BigDecimal value = old == null ? BigDecimal.ZERO : Arithmetic.decimal(old, "ERR hash value is not a float");
            sum = Arithmetic.add(value, increment);
            edit.value().put(args.get(2), sum);
            edit.changed(Event.HINCRBYFLOAT);
        }
        keys.effects().log("HSET", args.get(1), args.get(2), sum);
        reply.bulk(sum);
    }

    private static void replyFields(Args args, Keyspace keys, RespWriter reply) {
        Hash hash = keys.read(args.get(1), HASH);
        for (int i = 2; i < args.count() && !reply.queue().isDiscarding(); i++) {
            reply.bulkOrNull(hash == null ? null : hash.get(args.get(i)));
        }
    }

    private static int valueLength(Args args, Keyspace keys) {
        Hash hash = keys.read(args.get(1), HASH);
        return hash == null ? -1 : hash.valueLength(args.get(2));
    }

    private static void replyAll(boolean fields, boolean values, Args args, Keyspace keys, RespWriter reply) {
        Hash hash = keys.read(args.get(1), HASH);
        long size = hash == null ? 0 : hash.size();
        if (fields && values) {
            reply.map(size);
        } else {
            reply.array(size);
        }
        if (hash != null) {
            hash.exportAll(new Elements() {
                @Override
                public void field(Slice field, Slice value) {
                    if (fields) {
                        reply.bulk(field);
                    }
                    if (values) {
                        reply.bulk(value);
                    }
                }
            });
        }
    }
}
