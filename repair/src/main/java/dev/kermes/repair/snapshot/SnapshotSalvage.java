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

    /** {@code end} is the offset after the snapshot in the input. */
    public record Result(long keys, long lostBytes, long end) {}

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
    private long announcedKeys;
    private long lostBytes;
    private long limit = -1;
    private int neededVersion = Rdb.PLAIN_VERSION;
    /** The start of the last gap, until a key or a SELECT has followed it. */
    private long unsettledGap = -1;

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
        return new Result(check.keys(), 0, check.end());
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
            report.notice(file.name() + " fails its checksum, yet every key parses: some value in the output is wrong");
        }
        if (announcedKeys > keys) {
            report.notice(file.name() + " had " + (announcedKeys - keys) + " or more keys that are now missing");
        }
        out.finish();
        return new Result(keys, lostBytes, at);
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
        announcedKeys += probe.announcedKeys();
        if (key == null && probe.kind() != RecordKind.FUNCTION && probe.kind() != RecordKind.MODULE_AUX) {
            return end;
        }
        boolean compresses = check.isCompressed() || probe.sawCompression();
        Zeros zeros = doubts.zerosIn(start, end, compresses, check.is(Kind.CHECKSUM));
        if (zeros == Zeros.HOLE) {
            return skipGap(start, "a block of zeros in " + describe(key));
        }
        if (key != null && probe.hasWholeName(key) && names.repeats(database, key.name())) {
            lose(start, end, describe(key) + " comes a second time in database " + database);
        } else {
            if (zeros == Zeros.PLAUSIBLE) {
                report.notice("kept " + describe(key) + ", whose long run of zeros may be data or damage");
            }
            keep(key, out);
            out.copy(file, start, end);
        }
        return end;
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
        long next = resync.next(start + 1, start == 0 ? Rdb.HEADER_BYTES : probe.end(), limit);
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
