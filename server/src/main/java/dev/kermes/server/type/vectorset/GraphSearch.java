package dev.kermes.server.type.vectorset;

import dev.kermes.server.memory.Memory;
import java.nio.MappedByteBuffer;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the nodes that are nearest to its {@link #origin}, as Malkov and Yashunin describe in "Efficient and robust
 * approximate nearest neighbor search using Hierarchical Navigable Small World graphs". Results are {@link Ranked}, and
 * in order.
 */
final class GraphSearch {
    /** The paper descends with one candidate, which often ends in the wrong cluster. */
    private static final int DESCENT_BREADTH = 4;

    /** So many nodes are fetched together. */
    private static final int BATCH = 32;

    /** The processor fetches the rest of a longer vector by itself. */
    private static final int PREFETCHED_BYTES = 512;

    private static final int CACHE_LINE = 64;

    private static final int USUAL_BREADTH = 256;

    final DistanceMeter origin;
    private final Graph graph;
    private final Memory memory;
    private final NodeMarks visited;
    private final int reach;
    private final int[] numbers = new int[BATCH];
    private final long[] nodes = new long[BATCH];

    /** Java has no prefetch instruction, and drops a load unless its result goes somewhere. */
    int prefetched;

    GraphSearch(Graph graph, NodeMarks visited) {
        this.graph = graph;
        this.visited = visited;
        memory = graph.memory;
        origin = new DistanceMeter(memory, graph.shape);
        reach = Math.min(graph.shape.vectorBytes(), PREFETCHED_BYTES);
    }

    /** The best of all nodes that pass. */
    long[] scan(int count, @Nullable IntPredicate filter) {
        Best best = new Best(count);
        for (int number = graph.size() - 1; number >= 0; number--) {
            long ranked = rank(number);
            if (best.admits(ranked) && (filter == null || filter.test(number))) {
                best.add(ranked);
            }
        }
        return best.inOrder();
    }

    /** Where to start on a layer. */
    long[] descendTo(int layer) {
        long[] nearest = {rank(graph.entry())};
        for (int above = graph.level(graph.entry()); above > layer; above--) {
            nearest = searchLayer(above, nearest, DESCENT_BREADTH);
        }
        return nearest;
    }

    long[] searchLayer(int layer, long[] starts, int breadth) {
        return searchLayer(layer, starts, breadth, null, Long.MAX_VALUE);
    }

    /**
     * Keeps the best {@code breadth} nodes that pass, and follows the links of the nearest that it has not followed, until
     * that is farther than all of them or its {@code effort} is spent. Nodes that fail are still walked through.
     */
    long[] searchLayer(int layer, long[] starts, int breadth, @Nullable IntPredicate filter, long effort) {
        visited.clear(graph.size());
        Best best = new Best(breadth);
        LongHeap candidates = new LongHeap(USUAL_BREADTH);
        for (long start : starts) {
            visited.add(Ranked.number(start));
            offer(start, best, candidates, filter);
        }
        for (long left = effort; left > 1 && candidates.size() > 0 && best.admits(candidates.least()); left--) {
            long list = graph.list(Ranked.number(candidates.removeLeast()), layer);
            int count = graph.count(list);
            for (int first = 0; first < count; first += BATCH) {
                int fresh = fetch(list, first, Math.min(first + BATCH, count));
                for (int i = 0; i < fresh; i++) {
                    offer(Ranked.of(origin.distance(nodes[i]), numbers[i]), best, candidates, filter);
                }
            }
        }
        return best.inOrder();
    }

    long rank(int number) {
        return Ranked.of(origin.distance(graph.node(number)), number);
    }

    private static void offer(long ranked, Best best, LongHeap candidates, @Nullable IntPredicate filter) {
        if (best.admits(ranked)) {
            candidates.add(ranked);
            if (filter == null || filter.test(Ranked.number(ranked))) {
                best.add(ranked);
            }
        }
    }

    /** Gathers the linked nodes that are new, and pulls them into the processor's cache. Returns how many they are. */
    private int fetch(long list, int first, int end) {
        MappedByteBuffer links = memory.buffer(list);
        int fresh = 0;
        for (int i = first; i < end; i++) {
            int number = links.getInt((int) list + Graph.LINKS + i * Integer.BYTES);
            numbers[fresh] = number;
            fresh += visited.add(number);
        }
        graph.nodes(numbers, fresh, nodes);
        int sum = 0;
        for (int offset = 0; offset < reach; offset += 2 * CACHE_LINE) {
            int second = Math.min(offset + CACHE_LINE, reach);
            int third = Math.min(offset + 2 * CACHE_LINE, reach);
            for (int i = 0; i < fresh; i++) {
                MappedByteBuffer buffer = memory.buffer(nodes[i]);
                int at = (int) nodes[i] + Graph.RANGE;
                sum += buffer.get(at + offset) + buffer.get(at + second) + buffer.get(at + third);
            }
        }
        prefetched = sum;
        return fresh;
    }

    /** The nearest so many nodes. The heap has their complements, so that the farthest is on top. */
    private static final class Best {
        private final int most;
        private final LongHeap heap;
        private long bound = Long.MAX_VALUE;

        Best(int most) {
            this.most = most;
            heap = new LongHeap(Math.min(most, USUAL_BREADTH));
        }

        boolean admits(long ranked) {
            return ranked <= bound;
        }

        void add(long ranked) {
            if (heap.size() < most) {
                heap.add(~ranked);
            } else {
                heap.replaceLeast(~ranked);
            }
            bound = heap.size() < most ? bound : ~heap.least();
        }

        long[] inOrder() {
            long[] ranked = new long[heap.size()];
            for (int i = ranked.length - 1; i >= 0; i--) {
                ranked[i] = ~heap.removeLeast();
            }
            return ranked;
        }
    }
}
