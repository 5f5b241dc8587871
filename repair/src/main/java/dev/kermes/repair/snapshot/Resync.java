package dev.kermes.repair.snapshot;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader.RecordKind;
import java.io.IOException;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds the first true record after damage.
 *
 * <p>An RDB has no markers, and a zero byte with two short strings after it is a key. Bytes inside a value therefore
 * often parse, and now and then end on a true boundary, from where everything parses. So a chain of good records
 * vouches for all but its first, which must also look like the file's other keys. If it does not, or may have lost its
 * expiry to the damage, it is given up and the second is taken: a missing key is reported, an invented one would not be.
 */
final class Resync {
    private static final int CHAIN = 8;
    private static final int LONGEST_USAGE = 6;
    private static final int MILLISECONDS_VERSION = 3;

    private final FileWindow file;
    private final int version;
    private final Probe probe;
    private final KeyNames known;
    private final Slice view = new Slice();

    /** The ends of records that were given up. */
    private final Set<Long> vouched = new HashSet<>();

    Resync(FileWindow file, int version, KeyNames known) {
        this.file = file;
        this.version = version;
        this.probe = new Probe(file, version);
        this.known = known;
    }

    /**
     * The offset of the first record from {@code start} on, or {@code limit} if none is before it. {@code likely} is
     * where the reading of the damaged record stopped, which is its end if only its content is wrong.
     */
    long next(long start, long likely, long limit) throws IOException {
        vouched.clear();
        vouched.add(likely);
        for (long at = Math.max(start, Rdb.HEADER_BYTES); at < limit; at++) {
            int first = file.at(at);
            if (first == 'R' && file.has(at, Rdb.MAGIC + "00")) {
                at = Math.max(at, endOfRun(at + Rdb.HEADER_BYTES) - 1); // A value holds a snapshot.
            } else if (mayStartRecord(first, at) && startsRecord(at)) {
                long stop = endOfRun(at);
                if (!endsInnerSnapshot(stop)) {
                    return at;
                }
                at = stop;
            }
        }
        return limit;
    }

    /** A quick test that spares most offsets a probe. */
    private boolean mayStartRecord(int first, long at) throws IOException {
        if (first >= Rdb.SLOT_INFO) {
            return first == Rdb.SELECT
                    || first == Rdb.FUNCTION
                    || (first == Rdb.EXPIRY_SECONDS && version < MILLISECONDS_VERSION)
                    || (first == Rdb.EXPIRY_MS && file.at(at + Long.BYTES) == 0)
                    || first == Rdb.IDLE
                    || first == Rdb.FREQUENCY;
        }
        int length = RdbEncoding.of(first) == null ? 0 : file.at(at + 1);
        // A name of more than a kilobyte must be text, or noise would take far longer to get through.
        boolean isLong = length >= Rdb.LENGTH_14 + 4 && length < Rdb.INT_8;
        return length > 0 && length <= Rdb.LZF && (!isLong || KeyNames.isText(file.slice(at + 6, 16, view)));
    }

    private boolean startsRecord(long at) throws IOException {
        if (!probe.reads(at, 0)) {
            return false;
        }
        RdbKey key = probe.key();
        if (key != null) {
            return startsKeys(at, key);
        }
        if (probe.kind() == RecordKind.SELECT) {
            // A false one would send every later key astray, so it needs the size hint that follows a true one.
            long next = probe.end();
            return vouched.contains(at)
                    || (file.at(next) == Rdb.RESIZE
                            && probe.reads(next, 0)
                            && probe.reads(probe.end(), 0)
                            && (probe.key() != null || probe.kind() == RecordKind.HINT));
        }
        return probe.kind() == RecordKind.FUNCTION;
    }

    private boolean startsKeys(long at, RdbKey first) throws IOException {
        if (!hasUsualPrefix(first)) {
            return false;
        }
        long second = probe.end();
        boolean text = KeyNames.isText(first.name());
        boolean usage = hasUsage(first);
        int trait = KeyNames.trait(first.name());
        boolean doubtful = followsNumber(first);
        boolean familiar = known.has(trait) || (text && vouched.contains(at));
        boolean convincing = false;
        int keys = 1;
        for (int i = 0; i < CHAIN && probe.reads(probe.end(), 0); i++) {
            RdbKey key = probe.key();
            if (probe.kind() == RecordKind.END) {
                convincing |= Probe.mayEndAt(file, probe.end()) && (text || familiar);
                break;
            }
            if (key == null) {
                continue;
            }
            boolean alsoText = KeyNames.isText(key.name());
            if (keys == 1 && ((alsoText && !text) || (usage && !hasUsage(key)))) {
                return false;
            }
            if (!text && !known.has(trait) && known.has(KeyNames.trait(key.name()))) {
                return false;
            }
            doubtful |= !usage && hasUsage(key);
            familiar |= KeyNames.trait(key.name()) == trait;
            keys += alsoText || !text || known.has(KeyNames.trait(key.name())) ? 1 : 0;
            convincing |= keys >= (text ? 2 : 4) * (known.has(trait) ? 1 : 2);
        }
        if (convincing) {
            vouched.add(second);
        }
        return convincing && familiar && !doubtful;
    }

    /** The last bytes of a value can pass for an expiry of the true key after it, but hardly for a sensible one. */
    private boolean hasUsualPrefix(RdbKey key) throws IOException {
        long prefix = key.nameStart() - 1 - key.start();
        if (key.idleSeconds() != Rdb.NONE && key.frequency() != Rdb.NONE) {
            return false;
        }
        if (key.expiresAtMs() == Rdb.NONE) {
            return prefix <= LONGEST_USAGE;
        }
        boolean inSeconds = file.at(key.start()) == Rdb.EXPIRY_SECONDS && version < MILLISECONDS_VERSION;
        boolean sensible = key.expiresAtMs() > 0 && key.expiresAtMs() < 1L << 48;
        return inSeconds
                || (file.at(key.start()) == Rdb.EXPIRY_MS && sensible && prefix <= 1 + Long.BYTES + LONGEST_USAGE);
    }

    /**
     * Whether the key may have had an expiry, whose last two bytes are zero; or may be the last field and value of a
     * hash, after a small integer whose last byte is its type.
     */
    private boolean followsNumber(RdbKey key) throws IOException {
        long at = key.start();
        return (key.expiresAtMs() == Rdb.NONE && file.has(at - 2, "\0\0"))
                || (file.at(at) == 0
                        && (file.at(at - 1) == Rdb.INT_8
                                || file.at(at - 2) == Rdb.INT_16
                                || file.at(at - 4) == Rdb.INT_32));
    }

    private static boolean hasUsage(RdbKey key) {
        return key.idleSeconds() != Rdb.NONE || key.frequency() != Rdb.NONE;
    }

    /** The offset of the first thing from {@code start} on that is no record, or is an end marker. */
    private long endOfRun(long start) throws IOException {
        long at = start;
        while (probe.reads(at, 0) && probe.kind() != RecordKind.END) {
            at = probe.end();
        }
        return at;
    }

    private boolean endsInnerSnapshot(long at) throws IOException {
        return file.at(at) == Rdb.END
                && probe.reads(at, 0)
                && !Probe.mayEndAt(file, probe.end())
                && probe.reads(probe.end(), 0);
    }
}
