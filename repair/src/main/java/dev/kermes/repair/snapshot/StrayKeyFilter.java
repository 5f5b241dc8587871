package dev.kermes.repair.snapshot;

import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader.RecordKind;
import dev.kermes.repair.snapshot.RecordOverrun.Finding;
import java.io.IOException;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;

/**
 * Keys between two gaps may themselves be the damage: a block of another snapshot, often an older one of the same data.
 * Such a key must not take the place of the file's own. So the names in the rest of the file are gathered first, each
 * with the rank of its run: a longer run is more likely the file's own, and the one that leads to its end surely is.
 */
final class StrayKeyFilter {
    private static final int HIGHEST_RANK = Long.SIZE;
    /** A longer gap is not the mere edge of a block, and may well have held a SELECT. */
    static final int EDGE_BYTES = 4096;
    /** Keeps memory constant. Keys after so many SELECTs and gaps are not looked at. */
    private static final int MAX_STRETCHES = 10_000;

    /** Keys of one run that are in one database. Stretches of the same {@code group} are in the same database too. */
    private record Stretch(long end, long group, int rank) {}

    private final RecordProbe probe;
    private final Fingerprints names;
    private final TreeMap<Long, Stretch> stretches = new TreeMap<>();
    private final TreeSet<Integer> ranks = new TreeSet<>();
    private long group;

    /** Looks through the file from a record after a gap on. It keeps the probe and the resync for itself. */
    StrayKeyFilter(
            RecordProbe probe,
            NextRecordSearch resync,
            RecordPlausibility doubts,
            RecordOverrun swallowed,
            Fingerprints names,
            long start,
            long limit)
            throws IOException {
        this.probe = probe;
        this.names = names;
        for (long at = start; at < limit && stretches.size() < MAX_STRETCHES; ) {
            long stop = at;
            while (probe.reads(stop, 0) && probe.kind() != RecordKind.END && isSound(stop, doubts, swallowed)) {
                stop = probe.end();
            }
            long likely = probe.end();
            boolean isLast = resync.isFinalEnd(stop);
            if (isLast && at == start) {
                return;
            }
            gather(at, stop, isLast ? HIGHEST_RANK : Long.SIZE - Long.numberOfLeadingZeros(stop - at));
            at = isLast ? limit : resync.next(stop + 1, likely, limit);
            group += at - stop > EDGE_BYTES ? 1 : 0;
        }
    }

    /** Whether a run of a higher rank has a key of this name. */
    boolean isOutranked(RdbKey key) {
        Map.Entry<Long, Stretch> own = stretches.floorEntry(key.start());
        if (own != null && key.start() < own.getValue().end()) {
            for (int rank : ranks.tailSet(own.getValue().rank(), false)) {
                if (names.has(scope(own.getValue().group(), rank), key.name())) {
                    return true;
                }
            }
        }
        return false;
    }

    private boolean isSound(long start, RecordPlausibility doubts, RecordOverrun swallowed) throws IOException {
        RdbKey key = probe.key();
        return (key == null || doubts.endsCleanly(probe.end(), key.name()))
                && swallowed.in(start, probe.end(), key) != Finding.SEVERAL;
    }

    private void gather(long start, long stop, int rank) throws IOException {
        ranks.add(rank);
        stretches.put(start, new Stretch(stop, group, rank));
        for (long at = start; at < stop && stretches.size() < MAX_STRETCHES && probe.reads(at, 0); at = probe.end()) {
            RdbKey key = probe.key();
            if (probe.kind() == RecordKind.SELECT) {
                stretches.put(at, new Stretch(stop, ++group, rank));
            } else if (key != null && probe.hasWholeName(key)) {
                names.repeats(scope(group, rank), key.name());
            }
        }
    }

    /** Apart from the scopes of the databases. */
    private static long scope(long group, int rank) {
        return -1 - (group * (HIGHEST_RANK + 1) + rank);
    }
}
