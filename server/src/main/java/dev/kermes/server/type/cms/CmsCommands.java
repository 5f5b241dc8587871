package dev.kermes.server.type.cms;

import static dev.kermes.server.type.cms.CmsType.COUNT_MIN_SKETCH;
import static dev.kermes.server.type.sketch.SketchCommands.decimal;
import static dev.kermes.server.type.sketch.SketchCommands.editExisting;
import static dev.kermes.server.type.sketch.SketchCommands.existing;
import static dev.kermes.server.type.sketch.SketchCommands.field;
import static dev.kermes.server.type.sketch.SketchCommands.integer;
import static dev.kermes.server.type.sketch.SketchCommands.require;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.cms.CmsShape;
import dev.kermes.protocol.rdb.sketch.SketchShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.CommandContext;
import dev.kermes.server.type.sketch.SketchCommands;
import dev.kermes.server.type.sketch.SketchMemory;
import java.util.ArrayList;
import java.util.List;

/** Commands on count-min sketches. */
final class CmsCommands {
    private static final String NOT_FOUND = "CMS: key does not exist";
    private static final String EXISTS = "CMS: key already exists";
    private static final String NO_MEMORY = "CMS: Insufficient memory to create the key";

    private final SketchMemory memory;

    CmsCommands(CommandContext context) {
        memory = new SketchMemory(context);
    }

    void register(Handlers handlers) {
        handlers.add("CMS.INITBYDIM", this::initbydim);
        handlers.add("CMS.INITBYPROB", this::initbyprob);
        handlers.add("CMS.INCRBY", CmsCommands::incrby);
        handlers.add("CMS.QUERY", CmsCommands::query);
        handlers.add("CMS.MERGE", CmsCommands::merge);
        handlers.add("CMS.INFO", CmsCommands::info);
    }

    private void initbydim(Args args, Keyspace keys, RespWriter reply) {
        require(keys.find(args.get(1)) == null, EXISTS);
        long width = args.integer(2, 1, Long.MAX_VALUE, "CMS: invalid width");
        create(args.get(1), width, args.integer(3, 1, Long.MAX_VALUE, "CMS: invalid depth"), keys);
        reply.ok();
    }

    /** RedisBloom finds the depth in single precision. A maths library may round otherwise, so the log has the sizes. */
    private void initbyprob(Args args, Keyspace keys, RespWriter reply) {
        require(keys.find(args.get(1)) == null, EXISTS);
        double width = Math.ceil(2 / share(args, 2, "CMS: invalid overestimation value"));
        float probability = (float) share(args, 3, "CMS: invalid prob value");
        long depth = (long) Math.ceil((float) Math.log10(probability) / (float) Math.log10(0.5));
        create(args.get(1), width < Long.MAX_VALUE ? (long) width : 0, depth, keys);
        keys.effects().log("CMS.INITBYDIM", args.get(1), Slice.of((long) width), Slice.of(depth));
        reply.ok();
    }

    private static double share(Args args, int index, String error) {
        double share = decimal(args, index, error);
        require(share > 0 && share < 1, error);
        return share;
    }

    private void create(Slice key, long width, long depth, Keyspace keys) {
        require(depth > 0 && SketchShape.isBetween(width, 1, Long.MAX_VALUE / depth), "CMS: invalid init arguments");
        CmsShape shape = new CmsShape(width, depth, 0);
        require(shape.isPossible(), NO_MEMORY);
        require(depth <= SketchShape.MAX_DEPTH, "CMS: invalid depth, the most is " + SketchShape.MAX_DEPTH);
        try (Edit<CountMinSketch> edit = keys.editOrCreate(key, COUNT_MIN_SKETCH)) {
            memory.create(edit, shape, shape.bytes(0), NO_MEMORY, keys);
        }
    }

    private static void incrby(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() % 2 == 1) {
            throw args.wrongCount();
        }
        try (Edit<CountMinSketch> edit = editExisting(args.get(1), COUNT_MIN_SKETCH, NOT_FOUND, keys)) {
            for (int i = 3; i < args.count(); i += 2) {
                require(integer(args, i, "CMS: Cannot parse number") >= 0, "CMS: Number cannot be negative");
            }
            edit.changed(Event.UNANNOUNCED);
            reply.array(args.count() / 2 - 1);
            for (int i = 2; i < args.count(); i += 2) {
                long estimate = edit.value().increment(args.get(i), args.integer(i + 1));
                if (estimate == CountMinSketch.MAX_COUNTER) {
                    reply.error("CMS: INCRBY overflow");
                } else {
                    reply.integer(estimate);
                }
            }
        }
    }

    private static void query(Args args, Keyspace keys, RespWriter reply) {
        CountMinSketch sketch = existing(args.get(1), COUNT_MIN_SKETCH, NOT_FOUND, keys);
        reply.array(args.count() - 2);
        for (int i = 2; i < args.count(); i++) {
            reply.integer(sketch.estimate(args.get(i)));
        }
    }

    private static void merge(Args args, Keyspace keys, RespWriter reply) {
        CmsShape shape =
                existing(args.get(1), COUNT_MIN_SKETCH, NOT_FOUND, keys).shape();
        long count = integer(args, 2, "CMS: invalid numkeys");
        require(count > 0, "CMS: Number of keys must be positive");
        int firstWeight = SketchCommands.after(args, 3, "WEIGHTS");
        require(firstWeight > 0 || count == args.count() - 3, "CMS: wrong number of keys");
        require(
                firstWeight == 0 || (count == firstWeight - 4 && count == args.count() - firstWeight),
                "CMS: wrong number of keys/weights");
        long[] weights = new long[(int) count];
        List<CountMinSketch> sources = new ArrayList<>();
        for (int i = 0; i < weights.length; i++) {
            weights[i] = firstWeight == 0 ? 1 : integer(args, firstWeight + i, "CMS: invalid weight value");
            sources.add(existing(args.get(3 + i), COUNT_MIN_SKETCH, NOT_FOUND, keys));
            CmsShape other = sources.get(i).shape();
            require(other.width() == shape.width() && other.depth() == shape.depth(), "CMS: width/depth is not equal");
        }
        try (Edit<CountMinSketch> edit = editExisting(args.get(1), COUNT_MIN_SKETCH, NOT_FOUND, keys)) {
            require(edit.value().setToSum(sources, weights), "CMS: MERGE overflow");
            edit.changed(Event.UNANNOUNCED);
        }
        reply.ok();
    }

    private static void info(Args args, Keyspace keys, RespWriter reply) {
        CmsShape shape =
                existing(args.get(1), COUNT_MIN_SKETCH, NOT_FOUND, keys).shape();
        reply.map(3);
        field("width", shape.width(), reply);
        field("depth", shape.depth(), reply);
        field("count", shape.count(), reply);
    }
}
