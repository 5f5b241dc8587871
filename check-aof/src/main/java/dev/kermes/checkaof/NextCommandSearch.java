package dev.kermes.checkaof;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.aof.AofScanner;
import dev.kermes.protocol.aof.AofScanner.Item;
import dev.kermes.protocol.aof.AofSearch;
import dev.kermes.protocol.files.FileWindow;
import java.io.IOException;

/**
 * Finds where a log goes on after damage.
 *
 * <p>A value may hold commands, and damage may have taken the header that says so. Such commands cannot be told from
 * true ones by how they begin, only by how they end. So each stretch of commands is followed to its end first. The log's
 * own stretches end with the file, or in more damage. One inside a value ends within the length that the value announced,
 * or in the line break that closes the value, or in the value's other text, just where a command should start.
 */
final class NextCommandSearch {
    /** A stretch that ends in something unclear counts as a part of a value only if it is shorter than this. */
    private static final int DOUBTFUL_STRETCH = 256 << 10;

    /** A gap of this size was a block of the disk, and may have held a value's header. */
    private static final int SECTOR = 512;

    /** After a snapshot, a shorter stretch of commands is more likely one of its values. */
    private static final int CONVINCING_LOG = 4096;

    private final AofScanner scanner;
    private final AofSearch search;
    private final FileWindow file;

    /** Of the stretch that {@link #next} found. */
    private long stretchEnd;

    private boolean reachesTail;

    NextCommandSearch(AofScanner scanner) {
        this.scanner = scanner;
        this.search = new AofSearch(scanner);
        this.file = scanner.file();
    }

    /** The offset of the first true item after the broken one at {@code fault}, or the size of the file. */
    long afterFault(long fault, long blockStart) throws IOException {
        boolean torn = scanner.scan(fault) == Item.CUT && !search.logGoesOnInside(fault, blockStart);
        return torn ? file.size() : next(fault + 1);
    }

    /** The offset of the first true item inside a whole command that has a false length, or -1 if it has none. */
    long swallowedBy(long start, long end) throws IOException {
        return search.nextItem(start + 1, end) < end ? next(start + 1) : -1;
    }

    /** Where the commands begin after a snapshot that is damaged at {@code from}, or the size of the file. */
    long logStart(long from) throws IOException {
        long start = next(from);
        while (start < file.size() && !reachesTail && stretchEnd - start < CONVINCING_LOG) {
            start = next(stretchEnd);
        }
        return start;
    }

    private long next(long from) throws IOException {
        long valuesEnd = -1;
        for (long start = search.nextItem(from); start < scanner.dataEnd(); start = search.nextItem(stretchEnd)) {
            long valueStart = search.brokenValueStart();
            long announcedEnd = search.brokenValueEnd();
            Item last = scanner.scan(start);
            while (last.isWhole() && (last != Item.COMMENT || file.at(scanner.start()) == '#')) {
                last = scanner.scan(scanner.end());
            }
            stretchEnd = scanner.start();
            reachesTail = last != Item.MALFORMED;
            boolean opensValue = start == valueStart;
            if (stretchEnd <= announcedEnd && announcedEnd <= file.size()) {
                announcedEnd = search.swallowsLog(valueStart, announcedEnd) ? -1 : announcedEnd;
                valuesEnd = Math.max(valuesEnd, announcedEnd);
                scanner.scan(stretchEnd);
            }
            boolean announced = stretchEnd <= valuesEnd || (opensValue && stretchEnd <= announcedEnd);
            if (!announced && !endsLikeValue(start, last, start - from >= SECTOR)) {
                return start;
            }
        }
        return file.size();
    }

    private boolean endsLikeValue(long start, Item last, boolean afterWideGap) throws IOException {
        if (file.has(stretchEnd, "\r\n")) {
            return true;
        }
        if (last != Item.MALFORMED || stretchEnd - start >= DOUBTFUL_STRETCH || file.at(stretchEnd) == 0) {
            return false;
        }
        if (file.at(stretchEnd) != '*' && file.at(stretchEnd) != '#') {
            return !lacksOnlyItsFirstByte(stretchEnd);
        }
        return afterWideGap && isCutByLineBreak(scanner.fault().offset());
    }

    private boolean lacksOnlyItsFirstByte(long item) throws IOException {
        String rest = file.slice(item + 1, 16, new Slice()).toString();
        return rest.matches("(?s)(\\d+\r\n\\$|CP:|TS:|\\d*\0{4}).*");
    }

    /** Whether the command at the stretch's end is good up to a line break after which the log goes on. */
    private boolean isCutByLineBreak(long fault) throws IOException {
        long next = search.nextItem(stretchEnd + 1);
        if (next - stretchEnd >= SECTOR || !file.has(next - 2, "\r\n")) {
            return false;
        }
        return fault >= next - 2 || search.brokenValueEnd() > next - 2;
    }
}
