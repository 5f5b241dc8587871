package dev.kermes.checkaof;

import dev.kermes.checkaof.IntactRange.Gap;
import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.aof.AofScanner.Item;
import dev.kermes.protocol.files.FileWindow;
import java.io.IOException;

/** Copies the good commands of one file, each to its database, and of a transaction all or none. */
final class CommandCopier {
    private static final String BROKEN_TRANSACTION = "part of a transaction that is not whole";

    private final FileWindow file;
    private final AofScanner scanner;
    private final IntactRanges runs;
    private final PlainAof out;
    private final LostRanges losses;

    private int database;
    /** The start of a gap that may have held a SELECT, until the database is known again; else -1. */
    private long doubtfulSince = -1;
    /** Whether the last run ended inside a transaction. */
    private boolean open;
    /** Up to here, it is known whether an EXEC closes that transaction. */
    private long searchedTo = -1;

    private boolean execAhead;

    CommandCopier(FileWindow file, PlainAof out, LostRanges losses) throws IOException {
        this.file = file;
        this.scanner = new AofScanner(file);
        this.runs = new IntactRanges(file);
        this.out = out;
        this.losses = losses;
    }

    /** {@code afterGap} says that the commands before {@code logStart} were lost with the end of a snapshot. */
    void run(long logStart, boolean afterGap) throws IOException {
        doubtfulSince = afterGap ? logStart : -1;
        boolean first = !afterGap;
        IntactRange unmarked = null;
        for (IntactRange run = runs.first(logStart); run != null; run = runs.after(run)) {
            if (run.database() != IntactRange.UNKNOWN) {
                database = run.database() == IntactRange.SELECTS ? database : run.database();
                doubtfulSince = -1;
            }
            if (unmarked != null && run.orphanEnd() >= 0) {
                doubtTransaction(unmarked);
            }
            long start = first ? run.start() : dropRestOfTransaction(run);
            unmarked = first || run.isMarked() || start == run.end() ? null : run;
            copy(start, run.end());
            Gap gap = run.gap();
            if (gap != null) {
                losses.add(file.name(), run.end(), gap.end(), gap.reason());
                doubtfulSince = gap.mayHideSelect() && doubtfulSince < 0 ? run.end() : doubtfulSince;
            }
            first = false;
        }
    }

    /** After a gap, drops what belongs to a transaction that began before the run. Returns where to go on. */
    private long dropRestOfTransaction(IntactRange run) throws IOException {
        if (open && !run.isMarked() && isClosedLater(run)) {
            return drop(run.start(), run.end());
        }
        if (open && !run.isMarked() && run.end() > run.start()) {
            doubtTransaction(run);
        }
        open = false;
        return run.orphanEnd() < 0 ? run.start() : drop(run.start(), run.orphanEnd());
    }

    private boolean isClosedLater(IntactRange run) throws IOException {
        if (run.start() > searchedTo) {
            IntactRange later = run;
            while (later != null && !later.isMarked()) {
                later = runs.after(later);
            }
            searchedTo = later == null ? file.size() : later.start();
            execAhead = later != null && later.orphanEnd() >= 0;
        }
        return execAhead;
    }

    private void doubtTransaction(IntactRange run) {
        losses.notice(file.name() + ": it cannot be ruled out that the commands from offset " + run.start()
                + " on belong to a transaction that the damage has broken; they are kept");
    }

    private void copy(long start, long end) throws IOException {
        long transactionEnd = -1;
        for (long at = start; at < end; ) {
            Item item = scanner.scan(at);
            long next = scanner.end();
            switch (item) {
                case SELECT -> onSelect();
                case COMMAND, UNKNOWN_COMMAND -> {
                    warnOfDatabase();
                    String fault = out.command(item, scanner, database);
                    if (fault != null) {
                        losses.add(file.name(), at, next, fault);
                    }
                }
                case MULTI -> {
                    transactionEnd = endOfTransaction(next, end);
                    if (transactionEnd < 0) {
                        open = -transactionEnd == end;
                        next = drop(at, -transactionEnd);
                    } else {
                        out.copy(file, at, next);
                    }
                }
                case EXEC -> {
                    if (next == transactionEnd) {
                        out.copy(file, at, next);
                    } else {
                        losses.add(file.name(), at, next, "EXEC without MULTI");
                    }
                }
                case TIMESTAMP -> out.copy(file, at, next);
                default -> {} // Checkpoints would not match the new file.
            }
            at = next;
        }
    }

    /** The offset after the EXEC; or if there is none, the negated offset at which the transaction breaks off. */
    private long endOfTransaction(long from, long end) throws IOException {
        for (long at = from; at < end; at = scanner.end()) {
            Item item = scanner.scan(at);
            if (item == Item.EXEC || item == Item.MULTI || item == Item.CHECKPOINT) {
                return item == Item.EXEC ? scanner.end() : -at;
            }
        }
        return -end;
    }

    /** A SELECT among dropped commands still counts for those after them. */
    private long drop(long start, long end) throws IOException {
        for (long at = start; at < end; at = scanner.end()) {
            if (scanner.scan(at) == Item.SELECT) {
                onSelect();
            }
        }
        losses.add(file.name(), start, end, BROKEN_TRANSACTION);
        return end;
    }

    private void onSelect() {
        database = scanner.database();
        doubtfulSince = -1;
    }

    private void warnOfDatabase() {
        if (doubtfulSince >= 0) {
            losses.notice(file.name() + ": a lost SELECT after offset " + doubtfulSince
                    + " cannot be ruled out; the commands that follow go to database " + database);
            doubtfulSince = -1;
        }
    }
}
