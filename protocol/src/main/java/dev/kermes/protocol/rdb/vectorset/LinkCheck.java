package dev.kermes.protocol.rdb.vectorset;

import java.security.SecureRandom;
import java.util.Arrays;

/** Checks that a graph is one that Redis loads, and from which a node can be removed without leaving a link to it. */
/*
 * Every link must have its opposite on the same layer. Given that no two nodes share an id, that also proves that each
 * leads to a node which has that layer. A link adds the hash of its layer and ends to a sum, and its opposite takes the
 * same away, so no link need be remembered. The hash has secret keys, or a forger could make lone links cancel out.
 */
final class LinkCheck {
    static final int MAX_LINKS = 4 * VectorSetShape.MAX_M;

    private final long firstKey;
    private final long secondKey;
    private long sum;
    private boolean malformed;

    LinkCheck() {
        SecureRandom random = new SecureRandom();
        firstKey = random.nextLong();
        secondKey = random.nextLong();
    }

    /** Takes a node's links on one layer, and sorts them. */
    void add(long id, int layer, long[] links) {
        Arrays.sort(links);
        malformed |= links.length > MAX_LINKS;
        for (int i = 0; i < links.length; i++) {
            malformed |= links[i] == id || (i > 0 && links[i] == links[i - 1]);
            sum += id < links[i] ? hash(id, links[i], layer) : -hash(links[i], id, layer);
        }
    }

    boolean isSound() {
        return !malformed && sum == 0;
    }

    private long hash(long low, long high, int layer) {
        return mix(mix(mix(low ^ firstKey) + (high ^ secondKey)) + layer + firstKey);
    }

    /** The finalizer of MurmurHash3. */
    private static long mix(long word) {
        long mixed = (word ^ word >>> 33) * 0xff51afd7ed558ccdL;
        mixed = (mixed ^ mixed >>> 33) * 0xc4ceb9fe1a85ec53L;
        return mixed ^ mixed >>> 33;
    }
}
