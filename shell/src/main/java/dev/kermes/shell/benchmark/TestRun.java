package dev.kermes.shell.benchmark;

import java.util.concurrent.atomic.AtomicLongArray;

/**
 * One run of a test, which all threads share. Its requests are dealt to the nodes in turn, and counted for each. A
 * request's numbers follow from the seed and that count alone, so nothing is kept for a request that is under way, and
 * it does not matter which connection sends it.
 */
final class TestRun {
    private final Workload workload;
    private final LoadPlan plan;
    private final long seed;
    private final long requests;
    private final AtomicLongArray claimed;
    private volatile boolean stopped;

    TestRun(Workload workload, LoadPlan plan, long seed, long requests, int nodes) {
        this.workload = workload;
        this.plan = plan;
        this.seed = seed;
        this.requests = requests;
        claimed = new AtomicLongArray(nodes);
    }

    Workload workload() {
        return workload;
    }

    /** Returns the count at which the node's next batch starts. */
    long claim(LoadTarget node) {
        return claimed.getAndAdd(node.index(), plan.pipeline());
    }

    /** The size of the batch that starts there, which is 0 at the end. Even the shortest run has one batch. */
    int sizeOf(LoadTarget node, long first) {
        long share = requests / node.count() + (node.index() < requests % node.count() ? 1 : 0);
        return stopped && first > 0 ? 0 : (int) Math.max(0, Math.min(plan.pipeline(), share - first));
    }

    /** About how many requests have been sent. */
    long progress() {
        long sum = 0;
        for (int node = 0; node < claimed.length(); node++) {
            sum += claimed.get(node);
        }
        return Math.min(sum, requests);
    }

    /** Lets the batches that are under way be the last. */
    void stop() {
        stopped = true;
    }

    /** The first, second or later number of a request. One that picks a key always belongs to the same node. */
    long number(LoadTarget node, long request, int draw) {
        long overall = request * node.count() + node.index();
        if (plan.fills()) {
            return overall;
        }
        long bits = mix(seed + overall * 0x9e3779b97f4a7c15L + draw * 0xd1b54a32d192ed03L) >>> 1;
        if (node.count() == 1 || draw > 0 || !workload.keyHasNumber() || plan.range() < node.count()) {
            return Math.multiplyHigh(bits, 2 * plan.range());
        }
        long own = (plan.range() - node.index() + node.count() - 1) / node.count();
        return Math.multiplyHigh(bits, 2 * own) * node.count() + node.index();
    }

    /** The output function of SplitMix64. */
    private static long mix(long state) {
        long bits = (state ^ (state >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return bits ^ (bits >>> 31);
    }
}
