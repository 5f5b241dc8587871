package dev.kermes.protocol.aof;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.files.FileFault;
import dev.kermes.protocol.files.FileWindow;
import dev.kermes.protocol.resp.ProtocolException;
import dev.kermes.protocol.resp.Request;
import dev.kermes.protocol.resp.RequestParser;
import java.io.IOException;

/**
 * Finds the extent and the arguments of one command in a file. A command that fits the window is parsed there. Any
 * other is walked from header to header, so that no length takes memory before the command has proved whole.
 */
final class CommandFrame {
    private static final int MAX_DIGITS = 10;
    private static final int MAX_ARRAY = Integer.MAX_VALUE - 8;
    private static final long FAILED = -1;

    private final FileWindow file;
    private final long dataEnd;
    private final RequestParser parser = new RequestParser();
    private final Request request = new Request();

    private long start;
    private long end;
    private int count;
    private boolean parsed;

    /** The number in the header that was walked last. */
    private long announced;

    private boolean cut;
    private long brokenValueStart;
    private long faultOffset;
    private String faultReason = "";

    CommandFrame(FileWindow file, long dataEnd) {
        this.file = file;
        this.dataEnd = dataEnd;
        parser.setMaxBulkBytes(Long.MAX_VALUE);
    }

    static String unexpected(String expected, int found) {
        return "expected " + expected + ", found " + Quoting.quote(Slice.of(new byte[] {(byte) found}));
    }

    /** Returns whether a whole command starts at this offset, where there is a {@code *}. */
    boolean read(long offset) throws IOException {
        start = offset;
        int index = file.load(offset, 4096);
        parsed = parse(file.array(), index, file.limit());
        if (parsed) {
            count = request.count();
            end = offset + request.size();
            return true;
        }
        cut = false;
        brokenValueStart = -1;
        end = header(offset, '*');
        if (end != FAILED && (announced == 0 || announced > Integer.MAX_VALUE)) {
            end = fail(offset, "a command with " + announced + " arguments");
        }
        count = (int) announced;
        for (int i = 0; i < count && end != FAILED; i++) {
            end = skipArgument(end);
        }
        return end != FAILED;
    }

    long end() {
        return end;
    }

    int count() {
        return count;
    }

    Slice argument(int index, Slice view) throws IOException {
        if (parsed) {
            return request.argument(index, view);
        }
        long at = header(start, '*');
        for (int i = 0; i < index; i++) {
            at = skipArgument(at);
        }
        long body = header(at, '$');
        return file.slice(body, (int) Math.min(announced, FileWindow.SPAN), view);
    }

    Request request() throws IOException {
        if (!parsed && end - start <= MAX_ARRAY) {
            request.clear(); // The heap may have no room for two large commands.
            byte[] bytes = new byte[(int) (end - start)];
            file.read(start, bytes, bytes.length);
            parsed = parse(bytes, 0, bytes.length);
        }
        if (!parsed) {
            throw new FileFault(file.name(), start, "a command is too large to load");
        }
        return request;
    }

    /** The length of the argument that was skipped last. */
    long announced() {
        return announced;
    }

    boolean isCut() {
        return cut;
    }

    /** After a failure: the start of the value that does not end where its header says, or -1 for another fault. */
    long brokenValueStart() {
        return brokenValueStart;
    }

    long brokenValueEnd() {
        return brokenValueStart + announced;
    }

    long faultOffset() {
        return faultOffset;
    }

    String faultReason() {
        return faultReason;
    }

    /** Returns the offset after the argument whose header is at {@code offset}, or a negative number. */
    long skipArgument(long offset) throws IOException {
        brokenValueStart = -1;
        long body = header(offset, '$');
        if (body == FAILED) {
            return FAILED;
        }
        if (file.has(body + announced, "\r\n")) {
            return body + announced + 2;
        }
        brokenValueStart = body;
        return body + announced + 2 > dataEnd
                ? cutShort()
                : fail(offset, "an argument does not end after the " + announced + " bytes that it announces");
    }

    private boolean parse(byte[] bytes, int from, int to) {
        parser.reset();
        try {
            return parser.parse(bytes, from, to, request) != RequestParser.INCOMPLETE && request.count() > 0;
        } catch (ProtocolException e) {
            return false; // The walk finds the same fault, and describes it for a file.
        }
    }

    private long header(long offset, char type) throws IOException {
        long at = offset;
        if (!expect(at++, type, "an argument")) {
            return FAILED;
        }
        announced = 0;
        for (int b = file.at(at); b >= '0' && b <= '9'; b = file.at(++at)) {
            if (at - offset > MAX_DIGITS || (at > offset + 1 && announced == 0)) {
                return fail(offset, "an impossible length");
            }
            announced = announced * 10 + b - '0';
        }
        // With no digit yet, whatever stands here is not one, and fails.
        boolean whole = (at > offset + 1 || expect(at, '0', "a length"))
                && expect(at, '\r', "the end of a length")
                && expect(at + 1, '\n', "the end of a length");
        return whole ? at + 2 : FAILED;
    }

    private boolean expect(long offset, char wanted, String what) throws IOException {
        if (offset >= dataEnd) {
            cutShort();
            return false;
        }
        int found = file.at(offset);
        if (found != wanted) {
            fail(offset, unexpected(what, found));
        }
        return found == wanted;
    }

    private long cutShort() {
        cut = true;
        return fail(start, "the file ends inside a command");
    }

    private long fail(long offset, String reason) {
        faultOffset = offset;
        faultReason = reason;
        return FAILED;
    }
}
