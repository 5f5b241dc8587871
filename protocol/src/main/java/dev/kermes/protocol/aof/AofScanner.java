package dev.kermes.protocol.aof;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.resp.Request;
import java.io.IOException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Tells what stands at any offset of an AOF, one item at a time and in constant memory. It judges each item alone:
 * transactions and checksums are the business of {@link AofReader}. Zeros at the end count as absent.
 */
public final class AofScanner {
    static final String TIMESTAMP_PREFIX = "#TS:";

    private static final String BYTE_ORDER_MARK = "\357\273\277";
    private static final int MAX_COMMENT = 64 << 10;
    private static final int MAX_SHOWN_NAME = 64;

    public enum Item {
        /** One that the catalogue has, with a fitting number of arguments. */
        COMMAND,
        SELECT,
        MULTI,
        EXEC,
        /** Well formed, but not in the catalogue. */
        UNKNOWN_COMMAND,
        TIMESTAMP,
        CHECKPOINT,
        COMMENT,
        /** Well formed, but no server would have logged it: its arguments do not fit its name. */
        MISFIT,
        /** The file ends inside the item. */
        CUT,
        MALFORMED,
        END;

        /** Whether the item has an {@link #end}, where the next one starts. */
        public boolean isWhole() {
            return this != CUT && this != MALFORMED && this != END;
        }

        /** Whether it has arguments. */
        public boolean isCommand() {
            return isWhole() && this != TIMESTAMP && this != CHECKPOINT && this != COMMENT;
        }
    }

    private final FileWindow file;
    private final long dataEnd;
    private final CommandFrame frame;
    private final Catalogue catalogue = Catalogue.standard();
    private final Slice view = new Slice();

    private long start;
    private long end;
    private @Nullable CommandSpec spec;
    private long number;
    private Checkpoint checkpoint = Checkpoint.OPENING;
    private long faultOffset;
    private String faultReason = "";

    public AofScanner(FileWindow file) throws IOException {
        this.file = file;
        dataEnd = file.sizeWithoutZeroTail();
        frame = new CommandFrame(file, dataEnd);
    }

    /** The offset after the byte order mark that an editor may have put first. */
    public static int textStart(FileWindow file) throws IOException {
        return file.has(0, BYTE_ORDER_MARK) ? BYTE_ORDER_MARK.length() : 0;
    }

    public FileWindow file() {
        return file;
    }

    /** The size of the file without the zeros at its end. */
    public long dataEnd() {
        return dataEnd;
    }

    public Item scan(long offset) throws IOException {
        start = offset;
        end = offset;
        spec = null;
        if (offset >= dataEnd) {
            return Item.END;
        }
        int first = file.at(offset);
        if (first != '*') {
            return first == '#' ? scanLine() : scanBlank();
        }
        if (!frame.read(offset)) {
            return fail(frame.isCut() ? Item.CUT : Item.MALFORMED, frame.faultOffset(), frame.faultReason());
        }
        end = frame.end();
        return identify();
    }

    public long start() {
        return start;
    }

    public long end() {
        return end;
    }

    /** The number of a command's arguments, with its name. */
    public int count() {
        return frame.count();
    }

    /** Points {@code view} at an argument. Of one above {@link FileWindow#SPAN} bytes it may show only that many. */
    public Slice argument(int index, Slice view) throws IOException {
        return frame.argument(index, view);
    }

    /** The whole command. Unlike all else here, this takes memory for a large one. */
    public Request request() throws IOException {
        return frame.request();
    }

    /** Of a COMMAND or SELECT. */
    public CommandSpec spec() {
        return Objects.requireNonNull(spec);
    }

    /** Of a SELECT. */
    public int database() {
        return (int) number;
    }

    /** Of a TIMESTAMP, in Unix seconds. */
    public long timestamp() {
        return number;
    }

    public Checkpoint checkpoint() {
        return checkpoint;
    }

    /** What is wrong with an UNKNOWN_COMMAND, or an item that is MISFIT, CUT or MALFORMED. */
    public FileFault fault() {
        return new FileFault(file.name(), faultOffset, faultReason);
    }

    CommandFrame frame() {
        return frame;
    }

    private Item identify() throws IOException {
        Slice name = frame.argument(0, view);
        if (name.is("MULTI") || name.is("EXEC")) {
            return frame.count() > 1 ? misfit(name.toString()) : name.is("EXEC") ? Item.EXEC : Item.MULTI;
        }
        boolean isSelect = name.is("SELECT");
        CommandSpec found = catalogue.find(name);
        if (found != null && found.hasSubcommands() && frame.count() > 1) {
            found = found.subcommand(frame.argument(1, view));
        }
        if (found == null) {
            name = frame.argument(0, view);
            String shown = Quoting.quote(name.part(0, Math.min(name.length(), MAX_SHOWN_NAME)));
            return fail(Item.UNKNOWN_COMMAND, start, "unknown command " + shown);
        }
        if (!found.accepts(frame.count())) {
            return misfit(found.name());
        }
        spec = found;
        if (!isSelect) {
            return Item.COMMAND;
        }
        number = Integers.parse(frame.argument(1, view));
        return number >= 0 && number <= Integer.MAX_VALUE
                ? Item.SELECT
                : fail(Item.MISFIT, start, "SELECT names no database");
    }

    private Item misfit(String name) {
        return fail(Item.MISFIT, start, "wrong number of arguments for " + name);
    }

    private Item scanLine() throws IOException {
        Slice text = file.slice(start, (int) Math.min(MAX_COMMENT, dataEnd - start), view);
        int length = 0;
        for (; length < text.length() && text.at(length) != '\n'; length++) {
            if (text.at(length) == 0) {
                return fail(Item.MALFORMED, start + length, "a zero byte in a # line");
            }
        }
        if (length == text.length()) {
            return start + length == dataEnd
                    ? fail(Item.CUT, start, "the file ends inside a # line")
                    : fail(Item.MALFORMED, start, "a # line has no end");
        }
        end = start + length + 1;
        return identifyLine(text.part(0, text.at(length - 1) == '\r' ? length - 1 : length));
    }

    private Item identifyLine(Slice line) {
        if (startsWith(line, Checkpoint.PREFIX)) {
            Checkpoint parsed = Checkpoint.parse(line);
            if (parsed == null) {
                return fail(Item.MALFORMED, start, "a malformed checkpoint");
            }
            checkpoint = parsed;
            return Item.CHECKPOINT;
        }
        if (startsWith(line, TIMESTAMP_PREFIX)) {
            number = Integers.parse(line.part(TIMESTAMP_PREFIX.length(), line.length()));
            return number >= 0 ? Item.TIMESTAMP : fail(Item.MALFORMED, start, "a malformed timestamp");
        }
        return Item.COMMENT;
    }

    /**
     * An editor may leave blank lines. But so does a damaged length that ends a value early, so they pass only where
     * nothing follows, or a checkpoint that can tell the two apart.
     */
    private Item scanBlank() throws IOException {
        long at = start;
        while (file.at(at) == '\r' || file.at(at) == '\n') {
            at++;
        }
        if (at == dataEnd) {
            return fail(Item.CUT, start, "the file ends in blank lines");
        }
        if (at > start && file.has(at, Checkpoint.PREFIX)) {
            end = at;
            return Item.COMMENT;
        }
        return fail(Item.MALFORMED, start, CommandFrame.unexpected("a command", file.at(start)));
    }

    private Item fail(Item item, long offset, String reason) {
        faultOffset = offset;
        faultReason = reason;
        return item;
    }

    private static boolean startsWith(Slice line, String prefix) {
        return line.length() >= prefix.length() && line.part(0, prefix.length()).is(prefix);
    }
}
