package dev.kermes.server.type.cuckoo;

import dev.kermes.server.structure.Murmur;
import dev.kermes.server.type.sketch.PagedBytes;

/**
 * A view of one layer of a cuckoo filter. A fingerprint is a byte other than 0, and lies in one of two buckets: that of
 * its item's hash, or that bucket's {@link #other}.
 *
 * @param mask what turns a hash into a bucket's number
 */
record CuckooLayer(PagedBytes slots, int bucketSize, long mask) {
    static final int EMPTY = 0;

    /** Applied twice, it gives the first bucket again. */
    static long other(long hash, int fingerprint) {
        return hash ^ ((long) fingerprint * Murmur.MULTIPLIER_32);
    }

    /** The address of the first slot in a fingerprint's two buckets that holds the wanted byte, or 0. */
    long find(long hash, int fingerprint, int wanted) {
        long slot = findInBucket(hash, wanted);
        return slot != 0 ? slot : findInBucket(other(hash, fingerprint), wanted);
    }

    /** As in RedisBloom, a fingerprint counts twice if its two buckets are the same. */
    int count(long hash, int fingerprint) {
        int count = 0;
        for (int i = 0; i < bucketSize; i++) {
            count += slots.memory().getByte(slot(hash, i)) == fingerprint ? 1 : 0;
            count += slots.memory().getByte(slot(other(hash, fingerprint), i)) == fingerprint ? 1 : 0;
        }
        return count;
    }

    /**
     * Makes room for a fingerprint whose buckets are full, by moving one that is there to its other bucket, and so on. If
     * that finds no empty slot within so many moves, they are all taken back.
     */
    boolean displace(long hash, int fingerprint, int maxMoves) {
        long bucket = hash;
        int homeless = fingerprint;
        for (int move = 0; move < maxMoves; move++) {
            homeless = exchange(slot(bucket, move % bucketSize), homeless);
            bucket = other(bucket, homeless);
            long empty = findInBucket(bucket, EMPTY);
            if (empty != 0) {
                slots.memory().putByte(empty, homeless);
                return true;
            }
        }
        for (int move = maxMoves - 1; move >= 0; move--) {
            bucket = other(bucket, homeless);
            homeless = exchange(slot(bucket, move % bucketSize), homeless);
        }
        return false;
    }

    private long findInBucket(long hash, int wanted) {
        for (int i = 0; i < bucketSize; i++) {
            long slot = slot(hash, i);
            if (slots.memory().getByte(slot) == wanted) {
                return slot;
            }
        }
        return 0;
    }

    private long slot(long hash, int index) {
        return slots.addressOf((hash & mask) * bucketSize + index);
    }

    private int exchange(long slot, int fingerprint) {
        int old = slots.memory().getByte(slot);
        slots.memory().putByte(slot, fingerprint);
        return old;
    }
}
