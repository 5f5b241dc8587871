package dev.kermes.checkrdb;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.rdb.Rdb;
import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.protocol.rdb.RdbKey;
import dev.kermes.protocol.rdb.RdbReader;
import dev.kermes.protocol.rdb.RdbVisitor;
import dev.kermes.repair.RepairReport;
import dev.kermes.repair.ReportText;
import dev.kermes.repair.snapshot.RecordCheck;
import dev.kermes.repair.snapshot.SnapshotOutput;
import java.io.IOException;
import java.io.OutputStream;

/** Rewrites an intact snapshot in another version. A value whose encoding that version has is copied as it is. */
final class VersionConversion {
    /** Older versions differ inside their ziplists. */
    static final int OLDEST_VERSION = 6;

    private static final int AUX_VERSION = 7;
    private static final int USAGE_VERSION = 9;

    private final FileWindow file;
    private final int version;
    private final SnapshotOutput out;
    private final RepairReport report;
    /** Reads a value a second time, through a window of its own, so that bytes can be copied meanwhile. */
    private final RdbReader rereader;

    private long misfits;
    private long trimmedStreams;

    VersionConversion(FileWindow file, FileWindow again, int version, OutputStream out, RepairReport report) {
        this.file = file;
        this.version = version;
        this.out = new SnapshotOutput(out, version);
        this.report = report;
        rereader = RdbReader.unanchored(again, Rdb.NEWEST_VERSION);
    }

    /** Returns the number of records that cannot go. Each is reported. */
    long run() throws IOException {
        RdbReader reader = RdbReader.open(file);
        RecordCheck record = new RecordCheck(reader);
        for (long start = reader.position(); record.next(); start = reader.position()) {
            RdbKey key = record.key();
            long end = reader.position();
            if (key != null) {
                convert(key, end);
                continue;
            }
            switch (reader.lastRecord()) {
                case SELECT -> out.select(reader.database());
                case FUNCTION -> copyOrRefuse(start, end, Rdb.FUNCTION_VERSION, "a function library");
                case MODULE_AUX -> copyOrRefuse(start, end, USAGE_VERSION, "data of the module " + record.module());
                case AUX, HINT -> {
                    if (version >= AUX_VERSION && file.at(start) != Rdb.SLOT_INFO) {
                        out.copy(file, start, end);
                    }
                }
                case KEY, END -> {}
            }
        }
        out.finish();
        if (trimmedStreams > 0 && misfits == 0) {
            report.notice("dropped the newer counters of " + ReportText.count(trimmedStreams, "stream")
                    + ", which version " + version + " lacks; entries, groups and pending entries are kept");
        }
        return misfits;
    }

    private void copyOrRefuse(long start, long end, int neededVersion, String what) throws IOException {
        if (version >= neededVersion) {
            out.copy(file, start, end);
        } else {
            refuse(start, what, neededVersion);
        }
    }

    private void refuse(long offset, String what, int neededVersion) {
        misfits++;
        report.fault(file.name(), new FileFault(file.name(), offset, what + " needs RDB version " + neededVersion));
    }

    private void refuse(RdbKey key, String what, RdbEncoding needed) {
        String name = RdbKey.show(key.name()) + " of database " + key.database();
        refuse(key.start(), "the " + what + " in key " + name, needed.sinceVersion());
    }

    private void convert(RdbKey key, long end) throws IOException {
        if (key.encoding().sinceVersion() <= version) {
            begin(key, key.encoding());
            out.copy(file, key.valueStart(), end);
            return;
        }
        switch (key.type()) {
            case STREAM -> trimStream(key, end);
            case LIST -> unpack(key, RdbEncoding.LIST);
            case SET -> unpack(key, RdbEncoding.SET);
            case HASH -> unpack(key, RdbEncoding.HASH);
            case ZSET -> unpack(key, hasBinaryScores() ? RdbEncoding.ZSET : RdbEncoding.ZSET_TEXT);
            case STRING, MODULE -> refuse(key, "module data", key.encoding());
        }
    }

    private boolean hasBinaryScores() {
        return version >= RdbEncoding.ZSET.sinceVersion();
    }

    private void begin(RdbKey key, RdbEncoding encoding) throws IOException {
        if (key.expiresAtMs() != Rdb.NONE) {
            out.writer().expiry(key.expiresAtMs());
        }
        if (key.idleSeconds() != Rdb.NONE && version >= USAGE_VERSION) {
            out.writer().idle(key.idleSeconds());
        }
        if (key.frequency() != Rdb.NONE && version >= USAGE_VERSION) {
            out.writer().frequency((int) key.frequency());
        }
        out.writer().encoding(encoding);
        out.copy(file, key.nameStart(), key.valueStart());
    }

    private void unpack(RdbKey key, RdbEncoding plain) throws IOException {
        Elements counted = new Elements(false);
        reread(key, counted);
        if (counted.expiring) {
            refuse(key, "field expiry", RdbEncoding.HASH_EXPIRING);
        } else {
            begin(key, plain);
            out.writer().count(counted.count);
            reread(key, new Elements(true));
        }
    }

    /** The versions of a stream differ only in counters that were added, so the bytes between them are copied. */
    private void trimStream(RdbKey key, long end) throws IOException {
        if (version < RdbEncoding.STREAM.sinceVersion()) {
            refuse(key, "stream", RdbEncoding.STREAM);
            return;
        }
        begin(key, version < RdbEncoding.STREAM_2.sinceVersion() ? RdbEncoding.STREAM : RdbEncoding.STREAM_2);
        var trimmer = new RdbVisitor() {
            long copied = key.valueStart();

            @Override
            public void onStreamCounters(int sinceVersion, long countersStart, long countersEnd) throws IOException {
                if (sinceVersion > version) {
                    out.copy(file, copied, countersStart);
                    copied = countersEnd;
                }
            }
        };
        reread(key, trimmer);
        out.copy(file, trimmer.copied, end);
        trimmedStreams += trimmer.copied > key.valueStart() ? 1 : 0;
    }

    private void reread(RdbKey key, RdbVisitor visitor) throws IOException {
        rereader.seek(key.start(), key.database());
        rereader.next(visitor);
    }

    /** Counts a collection's elements, and may write them. */
    private final class Elements implements RdbVisitor {
        private final boolean writes;
        private long count;
        private boolean expiring;

        Elements(boolean writes) {
            this.writes = writes;
        }

        @Override
        public void onElement(Slice element) throws IOException {
            count++;
            if (writes) {
                out.writer().string(element);
            }
        }

        @Override
        public void onScored(Slice member, double score) throws IOException {
            onElement(member);
            if (writes && hasBinaryScores()) {
                out.writer().score(score);
            } else if (writes) {
                out.writer().textScore(score);
            }
        }

        @Override
        public void onField(Slice field, Slice value, long expiresAtMs) throws IOException {
            onElement(field);
            expiring |= expiresAtMs != Rdb.NONE;
            if (writes) {
                out.writer().string(value);
            }
        }
    }
}
