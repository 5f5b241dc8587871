package dev.kermes.protocol.aof;

import dev.kermes.protocol.aof.AofScanner.Item;
import dev.kermes.protocol.files.FileWindow;
import java.io.IOException;

/** Looks for the log's structure in bytes that cannot be read in order. It moves the scanner that it is given. */
public final class AofSearch {
    /** So many bytes of commands in a row are more likely the log itself than a part of some text. */
    private static final int CONVINCING_BYTES = 4096;

    private static final int LONG_VALUE_BYTES = 256 << 10;

    private final AofScanner scanner;
    private final FileWindow file;
    private long brokenValueStart;
    private long brokenValueEnd;

    public AofSearch(AofScanner scanner) {
        this.scanner = scanner;
        this.file = scanner.file();
    }

    /**
     * The first offset from {@code start} on with a command, timestamp or checkpoint, or the end of the data. An
     * argument whose header survives is passed over whole, since a value may hold anything, unless its length is false.
     */
    public long nextItem(long start) throws IOException {
        return nextItem(start, scanner.dataEnd());
    }

    /** As {@link #nextItem(long)}, but gives up at {@code limit} and returns that. */
    public long nextItem(long start, long limit) throws IOException {
        brokenValueStart = -1;
        brokenValueEnd = -1;
        for (long at = start; at < limit; at++) {
            if (file.at(at) == '$') {
                at = passArgument(at) - 1;
            } else if (startsItem(at)) {
                return at;
            }
        }
        return limit;
    }

    /** Of the last argument that {@link #nextItem} found not to end where its header says: its start, or -1. */
    public long brokenValueStart() {
        return brokenValueStart;
    }

    /** Where the header says that it ends, which may be past the end of the file. */
    public long brokenValueEnd() {
        return brokenValueEnd;
    }

    /**
     * Whether the CUT command at {@code start} only seems cut, because a damaged length reaches past the end of the
     * file while the log goes on. Where that cannot be told from a torn value that is itself a log, a value that starts
     * with a command counts as torn, and any other as damaged: a refused start loses nothing.
     *
     * @param blockStart the offset after the last checkpoint, or -1 if there has been none
     */
    public boolean logGoesOnInside(long start, long blockStart) throws IOException {
        scanner.scan(start);
        long value = file.at(start) == '*' ? scanner.frame().brokenValueStart() : -1;
        if (value < 0) {
            return false;
        }
        if (blockStart >= 0 && hasCheckpointFor(blockStart, value)) {
            return true;
        }
        long first = nextItem(value);
        if (first == scanner.dataEnd()) {
            return false;
        }
        long stop = first;
        Item item = scanner.scan(stop);
        for (; item.isWhole(); item = scanner.scan(stop)) {
            stop = scanner.end();
        }
        if (file.has(stop, "\r\n") && scanner.scan(stop + 2).isWhole()) {
            return true; // The value held commands and ended here.
        }
        return first > value
                && file.has(first - 2, "\r\n")
                && (item != Item.MALFORMED || stop - first >= CONVINCING_BYTES);
    }

    /**
     * Whether a value's length is false, and takes in commands of the log. Those that a value holds stop where it ends,
     * while the log's own lead across that place. If they end just with the value's line break, it is as with a torn
     * value: one that starts with a command counts as a value, unless it is very long.
     */
    public boolean swallowsLog(long valueStart, long valueEnd) throws IOException {
        long after = valueEnd + 2;
        boolean startsWithItem = false;
        for (long at = valueStart; at < Math.min(valueEnd, scanner.dataEnd()); at++) {
            if (!startsItem(at)) {
                continue;
            }
            startsWithItem |= at == valueStart;
            long stop = scanner.end();
            while (stop < after && startsItem(stop)) {
                stop = scanner.end();
            }
            if (stop == after) {
                return !startsWithItem || stop - at >= LONG_VALUE_BYTES;
            }
            if (stop > after) {
                return stop >= scanner.dataEnd() || startsItem(stop);
            }
            at = stop - 1;
        }
        return false;
    }

    private boolean startsItem(long at) throws IOException {
        int first = file.at(at);
        return (first == '*' || (first == '#' && isAnnotation(at)))
                && scanner.scan(at).isWhole();
    }

    private long passArgument(long header) throws IOException {
        CommandFrame frame = scanner.frame();
        long end = frame.skipArgument(header);
        if (frame.brokenValueStart() >= 0) {
            brokenValueStart = frame.brokenValueStart();
            brokenValueEnd = frame.brokenValueEnd();
        }
        return end < 0 || swallowsLog(end - 2 - frame.announced(), end - 2) ? header + 1 : end;
    }

    /** Whether a checkpoint stands exactly as far from the previous one as it says. */
    private boolean hasCheckpointFor(long blockStart, long from) throws IOException {
        for (long at = from; at < scanner.dataEnd(); at++) {
            if (file.at(at) == '#'
                    && file.has(at, Checkpoint.PREFIX)
                    && scanner.scan(at) == Item.CHECKPOINT
                    && scanner.checkpoint().length() == at - blockStart) {
                return true;
            }
        }
        return false;
    }

    private boolean isAnnotation(long at) throws IOException {
        return file.has(at, Checkpoint.PREFIX) || file.has(at, AofScanner.TIMESTAMP_PREFIX);
    }
}
