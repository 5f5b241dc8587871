package dev.kermes.repair.snapshot;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbFault.Kind;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader.RecordKind;
import dev.kermes.repair.ChangedByte;
import dev.kermes.repair.Refusal;
import dev.kermes.repair.Report;
import dev.kermes.repair.snapshot.Doubts.Zeros;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * Copies the intact keys and functions of a damaged snapshot into a new one. Aux fields stay behind: with the old
 * replication offset, a replica that lacks keys would pass for up to date.
 */
public final class SnapshotSalvage {
    /** For a snapshot at the start of an AOF. */
    public interface LogFinder {
        /** The offset at which the commands begin, if not before {@code from}; else the size of the file. */
        long logStart(long from) throws IOException;
    }

    /** {@code end} is the offset after the snapshot in the input. {@code doubtful} keys are among those kept. */
    public record Result(long keys, long doubtful, long lostBytes, long end) {}

    /** The smallest record that is too much to give up for a doubt about its expiry. */
    private static final int LARGE_RECORD = 4096;

    private final FileWindow file;
    private final SnapshotCheck check;
    private final @Nullable LogFinder logFinder;
    private final Report report;
    private final Probe probe;
    private final Doubts doubts;
    private final KeyNames known = new KeyNames();
    private final Resync resync;
    private final Fingerprints names;

    private int database;
    private long keys;
    private long doubtful;
    private long announcedKeys;
    private long lostBytes;
    private long limit = -1;
    private int neededVersion = Rdb.PLAIN_VERSION;
    /** The start of the last gap, until a key or a SELECT has followed it. */
    private long unsettledGap = -1;
    /** The end of the last gap, if nothing shows where its damage stopped. */
    private long blurredEnd = -1;
    /** The offset of the last key, if it was kept without doubt and nothing has come since. */
    private long lastKept = -1;

    private SnapshotSalvage(
            FileWindow file, SnapshotCheck check, @Nullable LogFinder logFinder, Report report, @Nullable Path spill) {
        this.file = file;
        this.check = check;
        this.logFinder = logFinder;
        this.report = report;
        int version = check.version() == 0 ? Rdb.NEWEST_VERSION : check.version();
        probe = new Probe(file, version);
        doubts = new Doubts(file, version);
        resync = new Resync(file, version, known);
        names = new Fingerprints(SnapshotCheck.MAX_KEY_SLOTS, spill);
    }

    /** {@code spillFolder} takes a temporary file if there are too many keys to compare in memory. */
    public static Result run(
            FileWindow file,
            SnapshotCheck check,
            @Nullable LogFinder logFinder,
            OutputStream out,
            @Nullable Path spillFolder,
            Report report)
            throws IOException {
        if (check.isForeign()) {
            throw new Refusal(file.name() + " is of a version that Kermes does not know, and may be perfectly good");
        }
        ChangedByte changed = check.changed();
        if (changed != null) {
            file.mend(changed.offset(), changed.mask());
            report.notice(file.name() + ": restored the byte at offset " + changed.offset() + " from the checksum");
            Result result = copyWhole(file, SnapshotCheck.of(file), out);
            file.mend(changed.offset(), 0);
            return result;
        }
        if (check.isIntact()) {
            return copyWhole(file, check, out);
        }
        int version = Math.max(check.version(), Rdb.CHECKSUM_VERSION + 1);
        if (check.version() == 0) {
            SnapshotSalvage trial = new SnapshotSalvage(file, check, logFinder, Report.discarded(), null);
            trial.walk(new SnapshotOutput(OutputStream.nullOutputStream(), version));
            version = trial.neededVersion;
        }
        return new SnapshotSalvage(file, check, logFinder, report, spillFolder).walk(new SnapshotOutput(out, version));
    }

    private static Result copyWhole(FileWindow file, SnapshotCheck check, OutputStream out) throws IOException {
        file.copy(0, check.end(), out::write);
        return new Result(check.keys(), 0, 0, check.end());
    }

    private Result walk(SnapshotOutput out) throws IOException {
        long at = check.version() == 0 ? skipGap(0, "the header is unreadable") : Rdb.HEADER_BYTES;
        while (at < file.size() && at != limit) {
            if (!probe.reads(at, database)) {
                at = skipGap(at, probe.failure());
            } else if (probe.kind() != RecordKind.END) {
                at = take(at, out);
            } else if (Probe.mayEndAt(file, probe.end())) {
                limit = probe.end();
                at = limit;
            } else {
                at = skipGap(at, "an end marker before the end");
            }
        }
        if (at != limit) {
            report.notice(file.name() + " is cut short: whatever followed offset " + at + " is lost");
        } else if (lostBytes == 0 && check.is(Kind.CHECKSUM)) {
            report.notice(file.name() + " fails its checksum, yet every key parses: something in the output is wrong"
                    + (doubtful > 0 ? ", most likely in a key in doubt" : ", and it may be any key"));
            doubtful = doubtful > 0 ? doubtful : keys;
        }
        if (announcedKeys > keys) {
            report.notice(file.name() + " had " + (announcedKeys - keys) + " or more keys that are now missing");
        }
        out.finish();
        return new Result(keys, doubtful, lostBytes, at);
    }

    /** Copies the record that the probe has read, unless there are doubts, and returns where to go on. */
    private long take(long start, SnapshotOutput out) throws IOException {
        long end = probe.end();
        RdbKey key = probe.key();
        if (!doubts.endsCleanly(end, key == null ? new Slice() : key.name()) && !isVouchedByHint(end)) {
            return skipGap(start, "damage may reach into " + describe(key));
        }
        if (probe.kind() == RecordKind.SELECT) {
            database = probe.database();
            unsettledGap = -1;
        }
        lastKept = -1;
        announcedKeys += probe.announcedKeys();
        if (key == null && probe.kind() != RecordKind.FUNCTION && probe.kind() != RecordKind.MODULE_AUX) {
            return end;
        }
        boolean compresses = check.isCompressed() || probe.sawCompression();
        Zeros zeros = doubts.zerosIn(start, end, compresses, check.is(Kind.CHECKSUM));
        if (zeros == Zeros.HOLE) {
            return skipGap(start, "a block of zeros in " + describe(key));
        }
        if (check.hidesKeys() && doubts.holdsNoise(start, end) && resync.next(start + 1, end, end) < end) {
            return skipGap(start, "a damaged length makes " + describe(key) + " swallow the keys after it");
        }
        if (key != null && start == blurredEnd && end - start < LARGE_RECORD) {
            lose(start, end, "damage may reach into the expiry of " + describe(key));
        } else if (key != null && probe.hasWholeName(key) && names.repeats(database, key.name())) {
            lose(start, end, describe(key) + " comes a second time in database " + database);
        } else {
            keep(key, out);
            if (key != null) {
                judge(key, start, end, zeros);
            }
            out.copy(file, start, end);
        }
        return end;
    }

    private void judge(RdbKey key, long start, long end, Zeros zeros) throws IOException {
        if (zeros == Zeros.PLAUSIBLE) {
            doubt(key, "its long run of zeros may be data or damage");
        } else if (start == blurredEnd) {
            doubt(key, "the damage before it may have taken or changed its expiry");
        } else if (check.is(Kind.CHECKSUM) && doubts.holdsNoise(start, end)) {
            doubt(key, "its random-looking bytes may be data or damage");
        } else {
            lastKept = start;
        }
    }

    private void doubt(RdbKey key, String reason) {
        doubtful++;
        report.doubt(file.name(), database, key.name(), reason);
    }

    private boolean isVouchedByHint(long end) throws IOException {
        return probe.kind() == RecordKind.SELECT && file.at(end) == Rdb.RESIZE;
    }

    private void keep(@Nullable RdbKey key, SnapshotOutput out) {
        neededVersion = Math.max(
                neededVersion,
                key == null ? Rdb.FUNCTION_VERSION : key.encoding().sinceVersion());
        if (key == null) {
            return;
        }
        if (unsettledGap >= 0) {
            report.notice(file.name() + ": a lost SELECT after offset " + unsettledGap
                    + " cannot be ruled out; the keys that follow go to database " + database);
            unsettledGap = -1;
        }
        keys++;
        known.add(key.name());
        out.select(database);
    }

    private long skipGap(long start, String reason) throws IOException {
        if (limit < start) {
            limit = check.end() >= 0 ? check.end() : logFinder == null ? file.size() : logFinder.logStart(start);
        }
        long likely = start == 0 ? Rdb.HEADER_BYTES : probe.end();
        long next = resync.next(start + 1, likely, limit);
        boolean isCut = next == file.size() && file.at(Math.max(0, next - 1 - Rdb.CHECKSUM_BYTES)) != Rdb.END;
        if (!isCut && !doubts.isZeroed(start, next)) {
            blurredEnd = next == likely ? -1 : next;
            RdbKey before = lastKept >= 0 && probe.reads(lastKept, database) ? probe.key() : null;
            if (before != null) {
                doubt(before, "the damage after it may have begun inside it");
            }
        }
        lastKept = -1;
        lose(start, next, reason);
        unsettledGap = start;
        return next;
    }

    private void lose(long start, long end, String reason) {
        lostBytes += end - start;
        report.lost(file.name(), start, end, reason);
    }

    private static String describe(@Nullable RdbKey key) {
        return key == null ? "a record that is no key" : "key " + RdbKey.show(key.name());
    }
}
