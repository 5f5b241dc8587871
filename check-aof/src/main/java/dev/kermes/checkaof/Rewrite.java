package dev.kermes.checkaof;

import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.aof.Verdict;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.repair.Progress;
import dev.kermes.repair.Refusal;
import dev.kermes.repair.Report;
import dev.kermes.repair.Text;
import dev.kermes.repair.snapshot.SnapshotCheck;
import dev.kermes.repair.snapshot.SnapshotSalvage;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Joins what is intact in the parts of an AOF into one file: the snapshot's keys, then the commands. */
final class Rewrite {
    private final OutputStream out;
    private final @Nullable Path spillFolder;
    private final Report report;
    private final PlainAof commands;
    private final Losses losses;
    private long keys;
    private long doubtfulKeys;
    private long lostSnapshotBytes;

    Rewrite(OutputStream out, @Nullable Path spillFolder, Set<String> unwanted, Report report) {
        this.out = out;
        this.spillFolder = spillFolder;
        this.report = report;
        commands = new PlainAof(out, unwanted, report);
        losses = new Losses(report);
    }

    /** What a salvage would give, without writing it. */
    static Rewrite trial(List<Part> parts, Progress progress) throws IOException {
        return new Rewrite(OutputStream.nullOutputStream(), null, Set.of(), Report.discarded()).run(parts, progress);
    }

    Rewrite run(List<Part> parts, Progress progress) throws IOException {
        for (Part part : parts) {
            if (part.isMissing()) {
                report.notice("all that " + part.path() + " held is lost");
                continue;
            }
            try (FileWindow file = progress.open(part.path())) {
                copy(part, file, part.equals(parts.get(0)));
            }
        }
        return this;
    }

    long keys() {
        return keys;
    }

    long doubtfulKeys() {
        return doubtfulKeys;
    }

    long keptCommands() {
        return commands.kept();
    }

    long droppedCommands() {
        return commands.dropped();
    }

    long lostBytes() {
        return lostSnapshotBytes + losses.bytes();
    }

    String describe() {
        return "keeps " + (keys > 0 ? Text.keys(keys, doubtfulKeys) + " and " : "")
                + Text.count(commands.kept(), "command") + ", and loses " + Text.count(lostBytes(), "byte");
    }

    private void copy(Part part, FileWindow file, boolean isFirst) throws IOException {
        Resync resync = new Resync(new AofScanner(file));
        SnapshotCheck snapshot = part.snapshot();
        if (snapshot != null && !isFirst) {
            throw new Refusal(part.path() + " is a snapshot, but only the first file of an AOF can be one");
        }
        if (snapshot == null && isFirst) {
            snapshot = headlessSnapshot(part, file, resync);
        }
        if (snapshot == null) {
            new LogCopy(file, commands, losses).run(0, false);
            return;
        }
        SnapshotSalvage.Result saved = SnapshotSalvage.run(file, snapshot, resync::logStart, out, spillFolder, report);
        keys = saved.keys();
        doubtfulKeys = saved.doubtful();
        lostSnapshotBytes = saved.lostBytes();
        new LogCopy(file, commands, losses).run(saved.end(), snapshot.end() < 0);
    }

    /** Damage at the very start may have taken a snapshot's header. Keys before the first command show that. */
    private static @Nullable SnapshotCheck headlessSnapshot(Part part, FileWindow file, Resync resync)
            throws IOException {
        Verdict verdict = part.verdict();
        if (verdict == null || verdict.kind() != Verdict.Kind.DAMAGED || verdict.offset() > 0 || file.at(0) == '*') {
            return null;
        }
        long firstCommand = resync.afterFault(0, -1);
        if (!SnapshotCheck.hasTraces(file, firstCommand)) {
            return null;
        }
        SnapshotCheck check = SnapshotCheck.of(file);
        OutputStream nowhere = OutputStream.nullOutputStream();
        return SnapshotSalvage.run(file, check, from -> firstCommand, nowhere, null, Report.discarded())
                                .keys()
                        > 0
                ? check
                : null;
    }
}
