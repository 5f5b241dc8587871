package dev.kermes.protocol.resp;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Parses one stream of requests, RESP arrays or inline lines, in place and as they arrive. The result does not depend
 * on how the stream is split, the time is linear in its length, and a length that is only announced reserves nothing.
 */
public final class RequestParser {
    /** What {@link #parse} returns when the request has not arrived whole. */
    public static final int INCOMPLETE = -1;

    public static final int DEFAULT_MAX_BULK_BYTES = 512 << 20;
    public static final int MAX_INLINE_BYTES = 64 << 10;
    public static final int MAX_ARGUMENTS = 1 << 24;

    private static final int STRANGER_ARGUMENTS = 10;
    private static final int STRANGER_BULK_BYTES = 16 << 10;

    private long maxBulkBytes = DEFAULT_MAX_BULK_BYTES;
    private int maxArguments = MAX_ARGUMENTS;

    // How much of an incomplete request has been checked, so that the next call need not start over.
    private int checkedBytes;
    private int uncheckedArguments;

    /** The number in the header that was read last. */
    private long announced;

    public void setMaxBulkBytes(long maxBulkBytes) {
        this.maxBulkBytes = maxBulkBytes;
        maxArguments = MAX_ARGUMENTS;
    }

    /** Allows only what a client needs to authenticate, until the next {@link #setMaxBulkBytes}. */
    public void limitToStranger() {
        maxBulkBytes = STRANGER_BULK_BYTES;
        maxArguments = STRANGER_ARGUMENTS;
    }

    /**
     * Parses the request that begins at {@code start} into {@code request}, and returns the offset after it. After
     * {@link #INCOMPLETE}, call again with the same bytes and more; they may have moved meanwhile.
     */
    public int parse(byte[] bytes, int start, int end, Request request) throws ProtocolException {
        if (start == end) {
            return INCOMPLETE;
        }
        if (bytes[start] != '*') {
            return parseInline(bytes, start, end, request);
        }
        if (checkedBytes > 0
                && readArguments(bytes, start, start + checkedBytes, end, uncheckedArguments, null) == INCOMPLETE) {
            return INCOMPLETE;
        }
        int at = readHeader(bytes, start, start, end);
        if (at == INCOMPLETE) {
            return INCOMPLETE;
        }
        if (announced > maxArguments) {
            throw outOfBounds(start, start);
        }
        int count = (int) Math.max(announced, 0);
        at = readArguments(bytes, start, at, end, count, request);
        if (at != INCOMPLETE) {
            checkedBytes = 0;
            request.set(bytes, start, at, count);
        }
        return at;
    }

    /** Forgets an incomplete request, so that parsing can begin somewhere else. */
    public void reset() {
        checkedBytes = 0;
    }

    private int readArguments(byte[] bytes, int start, int from, int end, int count, @Nullable Request request)
            throws ProtocolException {
        int at = from;
        for (int index = 0; index < count; index++) {
            if (at < end && bytes[at] != '$') {
                throw notBulk(bytes[at], at - start);
            }
            int body = readHeader(bytes, start, at, end);
            if (body != INCOMPLETE && (announced < 0 || announced > maxBulkBytes)) {
                throw outOfBounds(start, at);
            }
            if (body == INCOMPLETE || announced > end - body - 2) {
                checkedBytes = at - start;
                uncheckedArguments = count - index;
                return INCOMPLETE;
            }
            at = body + (int) announced;
            if (bytes[at] != '\r' || bytes[at + 1] != '\n') {
                throw new ProtocolException("invalid CRLF in request", at - start);
            }
            if (request != null) {
                request.setArgument(index, body, at - body);
            }
            at += 2;
        }
        return at;
    }

    /** Reads the line at {@code header} into {@link #announced}, and returns the offset after it. */
    private int readHeader(byte[] bytes, int start, int header, int end) throws ProtocolException {
        // Nearly every length has one digit or two.
        if (end - header > 4) {
            int first = bytes[header + 1] - '0';
            int second = bytes[header + 2] - '0';
            if (first > 0 && first <= 9) {
                if (second == '\r' - '0' && bytes[header + 3] == '\n') {
                    announced = first;
                    return header + 4;
                }
                if (second >= 0 && second <= 9 && bytes[header + 3] == '\r' && bytes[header + 4] == '\n') {
                    announced = first * 10L + second;
                    return header + 5;
                }
            }
        }
        return readAnyHeader(bytes, start, header, end);
    }

    private int readAnyHeader(byte[] bytes, int start, int header, int end) throws ProtocolException {
        int at = header + 1;
        for (; at < end && bytes[at] != '\r'; at++) {
            if (at - header > Integers.MAX_LENGTH || (bytes[at] != '-' && (bytes[at] < '0' || bytes[at] > '9'))) {
                throw invalidLength(start, header);
            }
        }
        if (at >= end - 1) {
            return INCOMPLETE;
        }
        announced = Integers.parse(bytes, header + 1, at);
        if (announced == Integers.INVALID || bytes[at + 1] != '\n') {
            throw invalidLength(start, header);
        }
        return at + 2;
    }

    private ProtocolException outOfBounds(int start, int header) {
        if (maxArguments != STRANGER_ARGUMENTS || announced < 0) {
            return invalidLength(start, header);
        }
        return new ProtocolException(
                header == start ? "unauthenticated multibulk length" : "unauthenticated bulk length", header - start);
    }

    private static ProtocolException invalidLength(int start, int header) {
        return invalidLength(header == start, header - start);
    }

    static ProtocolException invalidLength(boolean ofArray, long offset) {
        return new ProtocolException(ofArray ? "invalid multibulk length" : "invalid bulk length", offset);
    }

    static ProtocolException notBulk(byte type, long offset) {
        return new ProtocolException("expected '$', got '" + (char) (type & 0xff) + "'", offset);
    }

    private int parseInline(byte[] bytes, int start, int end, Request request) throws ProtocolException {
        int at = start + checkedBytes;
        for (; at < end && bytes[at] != '\n'; at++) {
            if (at - start == MAX_INLINE_BYTES) {
                throw new ProtocolException("too big inline request", at - start);
            }
            if (bytes[at] == 0) {
                throw new ProtocolException("unexpected NUL in inline request", at - start);
            }
        }
        if (at == end) {
            checkedBytes = at - start;
            return INCOMPLETE;
        }
        checkedBytes = 0;
        List<byte[]> words = Quoting.split(new Slice().set(bytes, start, at - start));
        if (words == null) {
            throw new ProtocolException("unbalanced quotes in request", 0);
        }
        request.encode(words);
        return at + 1;
    }
}
