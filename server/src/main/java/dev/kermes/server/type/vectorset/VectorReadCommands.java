package dev.kermes.server.type.vectorset;

import static dev.kermes.server.type.vectorset.VectorSetType.VECTOR_SET;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.vectorset.Quantization;
import dev.kermes.protocol.rdb.vectorset.VectorSetShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import dev.kermes.server.type.common.Sampling;
import java.util.HashMap;
import java.util.Map;
import java.util.function.ObjIntConsumer;

/** Commands that read a vector set without searching it. */
final class VectorReadCommands {
    private VectorReadCommands() {}

    static void register(Handlers handlers) {
        handlers.add("VCARD", (args, keys, reply) -> {
            VectorSet set = keys.read(args.get(1), VECTOR_SET);
            reply.integer(set == null ? 0 : set.size());
        });
        handlers.add("VDIM", VectorReadCommands::vdim);
        handlers.add("VEMB", VectorReadCommands::vemb);
        handlers.add(
                "VGETATTR",
                (args, keys, reply) -> withElement(
                        args,
                        keys,
                        reply,
                        (set, number) ->
                                replyAttributes(set.names(), set.graph().item(number), reply)));
        handlers.add("VINFO", VectorReadCommands::vinfo);
        handlers.add("VISMEMBER", (args, keys, reply) -> {
            VectorSet set = keys.read(args.get(1), VECTOR_SET);
            reply.bool(set != null && set.find(args.get(2)) != VectorSet.ABSENT);
        });
        handlers.add("VLINKS", VectorReadCommands::vlinks);
        handlers.add("VRANDMEMBER", VectorReadCommands::vrandmember);
        handlers.add("VRANGE", VectorReadCommands::vrange);
    }

    static void replyAttributes(ElementNames names, long item, RespWriter reply) {
        reply.bulkOrNull(names.attributeBytes(item) == 0 ? null : names.attributes(item));
    }

    private static void vdim(Args args, Keyspace keys, RespWriter reply) {
        VectorSet set = keys.read(args.get(1), VECTOR_SET);
        if (set == null) {
            throw new CommandException("ERR key does not exist");
        }
        reply.integer(set.shape().dimensions());
    }

    private static void vemb(Args args, Keyspace keys, RespWriter reply) {
        if (!args.from(3).stream().allMatch(option -> option.is("RAW"))) {
            throw new CommandException("ERR invalid option");
        }
        withElement(args, keys, reply, (set, number) -> {
            VectorSetShape shape = set.shape();
            StoredVector vector = set.graph().vector(number);
            if (args.count() == 3) {
                reply.array(shape.dimensions());
                for (float component : vector.components(shape)) {
                    reply.decimal(component);
                }
                return;
            }
            boolean hasRange = shape.quantization() == Quantization.Q8;
            reply.array(hasRange ? 4 : 3);
            reply.status(shape.quantization().label());
            reply.bulk(vector.bytes());
            reply.decimal(vector.norm());
            if (hasRange) {
                reply.decimal(vector.range());
            }
        });
    }

    private static void vinfo(Args args, Keyspace keys, RespWriter reply) {
        VectorSet set = keys.read(args.get(1), VECTOR_SET);
        if (set == null) {
            reply.nullArray();
            return;
        }
        Graph graph = set.graph();
        reply.map(9);
        reply.status("quant-type");
        reply.status(graph.shape.quantization().label());
        fact("hnsw-m", graph.shape.m(), reply);
        fact("vector-dim", graph.shape.dimensions(), reply);
        fact("projection-input-dim", graph.shape.inputDimensions(), reply);
        fact("size", graph.size(), reply);
        fact("max-level", graph.level(graph.entry()), reply);
        fact("attributes-count", set.countWithAttributes(), reply);
        fact("vset-uid", set.id(), reply);
        fact("hnsw-max-node-uid", set.nodesMade(), reply);
    }

    private static void fact(String name, long value, RespWriter reply) {
        reply.status(name);
        reply.integer(value);
    }

    private static void vlinks(Args args, Keyspace keys, RespWriter reply) {
        boolean withScores = args.count() == 4 && args.is(3, "WITHSCORES");
        if (args.count() > 3 && !withScores) {
            throw args.wrongCount();
        }
        withElement(args, keys, reply, (set, number) -> {
            Graph graph = set.graph();
            ElementNames names = set.names();
            DistanceMeter origin = new DistanceMeter(graph.memory, graph.shape);
            origin.set(graph.node(number));
            reply.array(graph.level(number) + 1);
            for (int layer = graph.level(number); layer >= 0; layer--) {
                int[] neighbours = graph.links(number, layer);
                if (withScores) {
                    reply.map(neighbours.length);
                } else {
                    reply.array(neighbours.length);
                }
                for (int neighbour : neighbours) {
                    reply.bulk(names.name(graph.item(neighbour)));
                    if (withScores) {
                        reply.decimal(1 - origin.distance(graph.node(neighbour)) / DistanceMeter.FARTHEST);
                    }
                }
            }
        });
    }

    private static void vrandmember(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 3) {
            throw args.wrongCount();
        }
        boolean counted = args.count() == 3;
        long count = counted ? args.integer(2, Long.MIN_VALUE, Long.MAX_VALUE, "ERR COUNT value is not an integer") : 1;
        VectorSet set = count == 0 ? null : keys.read(args.get(1), VECTOR_SET);
        if (set == null) {
            if (counted) {
                reply.array(0);
            } else {
                reply.nullBulk();
            }
            return;
        }
        Sampling.checkRepeats(count);
        Graph graph = set.graph();
        ElementNames names = set.names();
        long replies = count < 0 ? -count : Math.min(count, graph.size());
        if (counted) {
            reply.array(replies);
        }
        // Fisher and Yates's shuffle, which remembers only the places that it has changed.
        Map<Integer, Integer> swapped = new HashMap<>();
        for (int i = 0; i < replies && !reply.queue().isDiscarding(); i++) {
            int place = keys.memory().random().nextInt(count < 0 ? 0 : i, graph.size());
            reply.bulk(names.name(graph.item(swapped.getOrDefault(place, place))));
            if (count > 0) {
                swapped.put(place, swapped.getOrDefault(i, i));
                swapped.remove(i);
            }
        }
    }

    private static void vrange(Args args, Keyspace keys, RespWriter reply) {
        if (args.count() > 5) {
            throw args.wrongCount();
        }
        long most = args.count() == 5 ? args.integer(4, Long.MIN_VALUE, Long.MAX_VALUE, "ERR invalid COUNT value") : -1;
        Slice start = bound(args.get(2), "start");
        Slice end = bound(args.get(3), "end");
        if (start.is("+") || end.is("-")) {
            throw new CommandException("ERR '-' can only be used as first argument, '+' only as second");
        }
        VectorSet set = keys.read(args.get(1), VECTOR_SET);
        if (set == null) {
            reply.array(0);
            return;
        }
        ElementNames names = set.names();
        long first = start.is("-") ? 0 : names.countBelow(start.part(1, start.length()), start.at(0) == '(');
        long past = end.is("+") ? names.size() : names.countBelow(end.part(1, end.length()), end.at(0) == '[');
        long count = Math.min(Math.max(past - first, 0), most < 0 ? Long.MAX_VALUE : most);
        reply.array(count);
        names.range(first, count, reply::bulk);
    }

    private static Slice bound(Slice word, String which) {
        if (!word.is("-") && !word.is("+") && (word.length() < 2 || (word.at(0) != '[' && word.at(0) != '('))) {
            throw new CommandException("ERR invalid " + which + " range format");
        }
        return word;
    }

    /** Replies with null unless the element that follows the key is there. */
    private static void withElement(Args args, Keyspace keys, RespWriter reply, ObjIntConsumer<VectorSet> replier) {
        VectorSet set = keys.read(args.get(1), VECTOR_SET);
        int number = set == null ? VectorSet.ABSENT : set.find(args.get(2));
        if (set == null || number == VectorSet.ABSENT) {
            reply.nullBulk();
        } else {
            replier.accept(set, number);
        }
    }
}
