package dev.kermes.repair.snapshot;

import java.util.HashMap;
import java.util.Map;

/**
 * Follows which database a salvage is in, and judges each SELECT by the sizes that the file announces: two bytes of
 * noise can pass for one, and would send every later key astray. Redis announces a database as it comes to it. Kermes
 * announces all of them first, and may then go back and forth.
 */
final class DatabaseTracker {
    /** Where a SELECT stands. */
    enum Place {
        /** Right before or after damage. */
        EDGE,
        SOON_AFTER_DAMAGE,
        ELSEWHERE
    }

    private static final int DEFAULT_COUNT = 16;
    private static final int SMALLEST_KEY_BYTES = 3;
    /** So many keys show how small the file's keys get. */
    private static final int SAMPLE = 100;

    /** For each database that was announced, the number of its keys that have not come. */
    private final Map<Integer, Long> awaited = new HashMap<>();

    private int current;
    private int highest = -1;
    private int highestUsed;
    private long announcedKeys;
    private long keys;
    private long smallestKey = Long.MAX_VALUE;
    private boolean announcesFirst;

    int current() {
        return current;
    }

    /** The highest one that a key went to. */
    int highestUsed() {
        return highestUsed;
    }

    long announcedKeys() {
        return announcedKeys;
    }

    /** Whether the file said at its start that it has this database. */
    boolean isListed(int database) {
        return announcesFirst && awaited.containsKey(database);
    }

    /** {@code sized} says that the size of the database follows. */
    boolean believes(int database, boolean sized, Place place, long lostBytes) {
        if (database == current || (!sized && place != Place.EDGE && isListed(database))) {
            return true;
        }
        if (sized) {
            return database > highest && (keys == 0 || mayBeComplete(lostBytes));
        }
        boolean nearDamage = place != Place.ELSEWHERE;
        boolean likely = awaited.isEmpty()
                ? !nearDamage || database < DEFAULT_COUNT || highest >= DEFAULT_COUNT
                : !nearDamage || isListed(database);
        return likely && mayBeComplete(lostBytes);
    }

    void select(int database) {
        current = database;
        highest = Math.max(highest, database);
    }

    boolean isAnnounced() {
        return awaited.containsKey(current);
    }

    void announce(long size) {
        announcedKeys += size;
        awaited.put(current, size);
        announcesFirst |= keys == 0 && awaited.size() > 1;
    }

    void onKey(long bytes) {
        keys++;
        highestUsed = Math.max(highestUsed, current);
        smallestKey = Math.min(smallestKey, bytes);
        awaited.computeIfPresent(current, (database, left) -> left - 1);
    }

    /** A gap before the first key may have cut the list of databases short. The keys begin with the lowest. */
    void onGap() {
        if (keys == 0) {
            current = awaited.keySet().stream().min(Integer::compare).orElse(current);
            awaited.clear();
            announcesFirst = false;
        }
    }

    /** Whether the keys that the current database lacks could have been in the bytes that are lost. */
    private boolean mayBeComplete(long lostBytes) {
        long keyBytes = keys < SAMPLE ? SMALLEST_KEY_BYTES : Math.max(SMALLEST_KEY_BYTES, smallestKey / 2);
        return awaited.getOrDefault(current, 0L) <= 2 + lostBytes / keyBytes;
    }
}
