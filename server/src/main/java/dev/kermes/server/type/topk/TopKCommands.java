package dev.kermes.server.type.topk;

import static dev.kermes.server.type.sketch.SketchCommands.editExisting;
import static dev.kermes.server.type.sketch.SketchCommands.existing;
import static dev.kermes.server.type.sketch.SketchCommands.field;
import static dev.kermes.server.type.sketch.SketchCommands.require;
import static dev.kermes.server.type.topk.TopKType.TOP_K;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.rdb.topk.TopKShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchMemory;

/** Commands on Top-K lists. */
final class TopKCommands {
    private static final String NOT_FOUND = "TopK: key does not exist";
    private static final String NO_MEMORY = "ERR Insufficient memory to create topk data structure";
    private static final String BAD_INCREMENT = "TopK: increment must be an integer greater or equal to 0"
            + " ".repeat(28) + "and smaller or equal to 100,000";
    private static final int MAX_INCREMENT = 100_000;

    private final SketchMemory memory;

    TopKCommands(CommandContext context) {
        memory = new SketchMemory(context);
    }

    void register(Handlers handlers) {
        handlers.add("TOPK.RESERVE", this::reserve);
        handlers.add("TOPK.ADD", TopKCommands::add);
        handlers.add("TOPK.INCRBY", TopKCommands::incrby);
        handlers.add("TOPK.QUERY", TopKCommands::query);
        handlers.add("TOPK.COUNT", TopKCommands::count);
        handlers.add("TOPK.LIST", TopKCommands::list);
        handlers.add("TOPK.INFO", TopKCommands::info);
    }

    private void reserve(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() != 3 && args.count() != 6) {
            throw args.wrongCount();
        }
        require(keys.find(args.get(1)) == null, "TopK: key already exists");
        long k = size(args, 2, "TopK: invalid k");
        TopKShape shape = args.count() == 3
                ? new TopKShape(k, 8, 7, 0.9)
                : new TopKShape(
                        k,
                        size(args, 3, "TopK: invalid width"),
                        size(args, 4, "TopK: invalid depth"),
                        Doubles.parse(args.get(5)));
        require(shape.decay() > 0 && shape.decay() <= 1, "TopK: invalid decay value. must be '<= 1' & '> 0'");
        require(shape.isPossible(), NO_MEMORY);
        require(shape.depth() <= SketchShape.MAX_DEPTH, "TopK: invalid depth, the most is " + SketchShape.MAX_DEPTH);
        try (Edit<TopK> edit = keys.editOrCreate(args.get(1), TOP_K)) {
            memory.create(edit, shape, TopK.bytesFor(shape), NO_MEMORY, keys);
        }
        reply.ok();
    }

    private static long size(Args args, int index, String error) {
        return args.integer(index, 1, TopKShape.MAX_WIDTH, error);
    }

    private static void add(Args args, Keyspace keys, RespWriter reply) {
        try (Edit<TopK> edit = editExisting(args.get(1), TOP_K, NOT_FOUND, keys)) {
            edit.changed(Event.UNANNOUNCED);
            reply.array(args.count() - 2);
            for (int i = 2; i < args.count(); i++) {
                edit.value().add(args.get(i), 1, reply);
            }
        }
    }

    /** The reply ends with an error at the first bad increment, and the items before it count. */
    private static void incrby(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() % 2 == 1) {
            throw args.wrongCount();
        }
        try (Edit<TopK> edit = editExisting(args.get(1), TOP_K, NOT_FOUND, keys)) {
            int end = 2;
            while (end < args.count() && SketchShape.isBetween(Integers.parse(args.get(end + 1)), 0, MAX_INCREMENT)) {
                end += 2;
            }
            reply.array(end / 2 - (end < args.count() ? 0 : 1));
            for (int i = 2; i < end; i += 2) {
                edit.changed(Event.UNANNOUNCED);
                edit.value().add(args.get(i), args.integer(i + 1), reply);
            }
            if (end < args.count()) {
                reply.error(BAD_INCREMENT);
            }
        }
    }

    private static void query(Args args, Keyspace keys, RespWriter reply) {
        TopK list = existing(args.get(1), TOP_K, NOT_FOUND, keys);
        reply.array(args.count() - 2);
        for (int i = 2; i < args.count(); i++) {
            reply.bool(list.contains(args.get(i)));
        }
    }

    private static void count(Args args, Keyspace keys, RespWriter reply) {
        TopK list = existing(args.get(1), TOP_K, NOT_FOUND, keys);
        reply.array(args.count() - 2);
        for (int i = 2; i < args.count(); i++) {
            reply.integer(list.estimate(args.get(i)));
        }
    }

    private static void list(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 3) {
            throw args.wrongCount();
        }
        boolean withCount = args.count() == 3;
        require(!withCount || "WITHCOUNT".startsWith(args.keyword(2)), "WITHCOUNT keyword expected");
        TopKHeap heap = existing(args.get(1), TOP_K, NOT_FOUND, keys).heap();
        int[] ranking = heap.ranking();
        reply.array(ranking.length * (withCount ? 2L : 1));
        for (int index : ranking) {
            heap.reply(index, reply);
            if (withCount) {
                reply.integer(heap.count(index));
            }
        }
    }

    private static void info(Args args, Keyspace keys, RespWriter reply) {
        TopKShape shape = existing(args.get(1), TOP_K, NOT_FOUND, keys).shape();
        reply.map(4);
        field("k", shape.k(), reply);
        field("width", shape.width(), reply);
        field("depth", shape.depth(), reply);
        reply.status("decay");
        reply.decimal(shape.decay());
    }
}
