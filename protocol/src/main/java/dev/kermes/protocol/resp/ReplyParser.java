package dev.kermes.protocol.resp;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses one stream of RESP2 or RESP3 replies as they arrive. The result does not depend on how the stream is split,
 * the time is linear in its length, and a length that is only announced reserves nothing. Attributes are dropped.
 */
public final class ReplyParser {
    /** How many aggregates may lie inside one another. It lets whoever walks a reply use recursion. */
    public static final int MAX_DEPTH = 1000;

    /** The longest string or line: about what one array can hold. */
    public static final int MAX_STRING_BYTES = 2_000_000_000;

    private static final int VERBATIM_FORMAT_BYTES = "txt:".length();

    /** An aggregate that still lacks items. Attributes have no type. */
    private record Open(Reply.@Nullable Type type, long count, List<Reply> items) {}

    private final List<Open> open = new ArrayList<>();
    private int position;
    /** How much of the reply earlier elements took, for the offset of a fault. */
    private long consumedBytes;
    /** How much of an unfinished line is known to hold no line feed. */
    private int checkedBytes;

    /** The offset after what {@link #parse} has used up. */
    public int position() {
        return position;
    }

    /**
     * Returns the next reply, or null if it has not arrived whole. Either way, go on with the bytes from {@link
     * #position}; they may have moved meanwhile.
     */
    public @Nullable Reply parse(byte[] bytes, int start, int end) throws ProtocolException {
        position = start;
        while (position < end) {
            int before = position;
            Reply reply = readElement(bytes, end);
            if (position == before) {
                break;
            }
            consumedBytes += position - before;
            while (reply != null && !open.isEmpty()) {
                open.get(open.size() - 1).items().add(reply);
                reply = closeIfFull();
            }
            if (reply != null) {
                consumedBytes = 0;
                return reply;
            }
        }
        return null;
    }

    /** Moves past one scalar or header if it is all there, and returns the reply that it makes, if any. */
    private @Nullable Reply readElement(byte[] bytes, int end) throws ProtocolException {
        int marker = bytes[position];
        Reply.Type type = typeOf(marker);
        int first = position + 1;
        int last = lineEnd(bytes, end);
        if (last < 0) {
            return null;
        }
        if (marker == '$' || marker == '=' || marker == '!') {
            return readString(type, bytes, length(bytes, first, last, MAX_STRING_BYTES), last + 2, end);
        }
        if (type == Reply.Type.ARRAY || type == Reply.Type.MAP || type == Reply.Type.SET || type == Reply.Type.PUSH) {
            long count = length(bytes, first, last, Integer.MAX_VALUE);
            if (open.size() == MAX_DEPTH) {
                throw fault("reply nested more than " + MAX_DEPTH + " deep");
            }
            position = last + 2;
            if (count < 0) {
                return Reply.empty(Reply.Type.NULL);
            }
            open.add(new Open(
                    marker == '|' ? null : type, type == Reply.Type.MAP ? 2 * count : count, new ArrayList<>()));
            return closeIfFull();
        }
        Reply scalar = scalar(type, bytes, first, last);
        if ((type == Reply.Type.INTEGER && !Integers.isInteger(scalar.text()))
                || (type == Reply.Type.BOOLEAN
                        && !scalar.text().is("T")
                        && !scalar.text().is("F"))
                || (type == Reply.Type.NULL && last > first)) {
            throw fault("invalid value after '" + (char) marker + "'");
        }
        position = last + 2;
        return scalar;
    }

    private @Nullable Reply readString(Reply.Type type, byte[] bytes, long length, int body, int end)
            throws ProtocolException {
        if (length < 0) {
            position = body;
            return Reply.empty(Reply.Type.NULL);
        }
        if (length > end - body - 2) {
            return null;
        }
        int last = body + (int) length;
        if (bytes[last] != '\r' || bytes[last + 1] != '\n') {
            throw fault("string longer than announced");
        }
        int skipped = type == Reply.Type.VERBATIM ? VERBATIM_FORMAT_BYTES : 0;
        if (length < skipped) {
            throw fault("verbatim string without a format");
        }
        position = last + 2;
        return scalar(type, bytes, body + skipped, last);
    }

    private @Nullable Reply closeIfFull() {
        Open top = open.get(open.size() - 1);
        if (top.items().size() < top.count()) {
            return null;
        }
        open.remove(open.size() - 1);
        return top.type() == null ? null : new Reply(top.type(), new Slice(), top.items());
    }

    /** The offset of the CRLF that ends the current line, or -1 if it has not come. */
    private int lineEnd(byte[] bytes, int end) throws ProtocolException {
        int at = position + checkedBytes;
        while (at < end && bytes[at] != '\n') {
            at++;
        }
        if (at - position > MAX_STRING_BYTES) {
            throw fault("line too long");
        }
        if (at == end) {
            checkedBytes = at - position;
            return -1;
        }
        if (bytes[at - 1] != '\r') {
            throw fault("line does not end in CRLF");
        }
        checkedBytes = 0;
        return at - 1;
    }

    private long length(byte[] bytes, int first, int last, long max) throws ProtocolException {
        long length = Integers.parse(bytes, first, last);
        if (length < -1 || length > max) {
            throw fault("invalid length");
        }
        return length;
    }

    private Reply.Type typeOf(int marker) throws ProtocolException {
        return switch (marker) {
            case '+' -> Reply.Type.STATUS;
            case '-', '!' -> Reply.Type.ERROR;
            case ':' -> Reply.Type.INTEGER;
            case '$' -> Reply.Type.STRING;
            case '_' -> Reply.Type.NULL;
            case ',' -> Reply.Type.DOUBLE;
            case '#' -> Reply.Type.BOOLEAN;
            case '(' -> Reply.Type.BIG_NUMBER;
            case '=' -> Reply.Type.VERBATIM;
            case '*' -> Reply.Type.ARRAY;
            case '%', '|' -> Reply.Type.MAP;
            case '~' -> Reply.Type.SET;
            case '>' -> Reply.Type.PUSH;
            default ->
                throw fault("got " + Quoting.quote(Slice.of(new byte[] {(byte) marker})) + " as reply type byte");
        };
    }

    private static Reply scalar(Reply.Type type, byte[] bytes, int first, int last) {
        return new Reply(type, Slice.of(Arrays.copyOfRange(bytes, first, last)), List.of());
    }

    private ProtocolException fault(String reason) {
        return new ProtocolException(reason, consumedBytes);
    }
}
