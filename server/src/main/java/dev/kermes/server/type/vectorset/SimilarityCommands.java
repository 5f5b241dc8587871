package dev.kermes.server.type.vectorset;

import static dev.kermes.server.type.vectorset.VectorSetType.VECTOR_SET;

import dev.kermes.protocol.rdb.vectorset.VectorSetShape;
import dev.kermes.protocol.resp.RespWriter;
import dev.kermes.server.command.Args;
import dev.kermes.server.command.Handlers;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.keyspace.Keyspace;
import java.util.function.IntPredicate;

/** VSIM. */
final class SimilarityCommands {
    private final NodeMarks marks;

    SimilarityCommands(NodeMarks marks) {
        this.marks = marks;
    }

    void register(Handlers handlers) {
        handlers.add("VSIM", this::vsim);
    }

    private void vsim(Args args, Keyspace keys, RespWriter reply) {
        VectorSet set = keys.read(args.get(1), VECTOR_SET);
        if (set == null) {
            reply.array(0);
            return;
        }
        Graph graph = set.graph();
        GraphSearch search = new GraphSearch(graph, marks);
        SearchOptions options = new SearchOptions(args, setOrigin(args, set, search.origin));
        ElementNames names = set.names();
        Filter filter = options.filter;
        IntPredicate passes = filter == null ? null : number -> filter.accepts(names.attributes(graph.item(number)));
        long[] nearest = options.scans(graph.size())
                ? search.scan(options.count, passes)
                : search.searchLayer(0, search.descendTo(0), options.breadth(), passes, options.effort());
        reply(nearest, options, graph, names, reply);
    }

    /** Returns the index of the first option. */
    private static int setOrigin(Args args, VectorSet set, DistanceMeter origin) {
        VectorSetShape shape = set.shape();
        if (args.is(2, "ELE")) {
            int number = set.find(args.get(3));
            if (number == VectorSet.ABSENT) {
                throw new CommandException("ERR element not found in set");
            }
            // Its range changes a little on this way, as it does in Redis, and the scores with it.
            origin.set(StoredVector.of(set.graph().vector(number).components(shape), shape.quantization()));
            return 4;
        }
        VectorArgument vector = VectorArgument.parse(args, 2);
        origin.set(vector.toStored(shape, shape.isProjected() && vector.components().length != shape.dimensions()));
        return vector.end();
    }

    private static void reply(
            long[] nearest, SearchOptions options, Graph graph, ElementNames names, RespWriter reply) {
        int count = 0;
        while (count < Math.min(nearest.length, options.count)
                && Ranked.distance(nearest[count]) / DistanceMeter.FARTHEST <= options.epsilon) {
            count++;
        }
        int extras = (options.withScores ? 1 : 0) + (options.withAttributes ? 1 : 0);
        if (reply.isResp3() && extras > 0) {
            reply.map(count);
        } else {
            reply.array(count * (1L + extras));
        }
        for (int i = 0; i < count; i++) {
            long item = graph.item(Ranked.number(nearest[i]));
            reply.bulk(names.name(item));
            if (reply.isResp3() && extras == 2) {
                reply.array(2);
            }
            if (options.withScores) {
                reply.decimal(1 - (double) Ranked.distance(nearest[i]) / DistanceMeter.FARTHEST);
            }
            if (options.withAttributes) {
                VectorReadCommands.replyAttributes(names, item, reply);
            }
        }
    }
}
