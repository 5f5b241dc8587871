package dev.kermes.protocol.resp;

import dev.kermes.protocol.Integers;
import java.nio.ByteBuffer;

/**
 * Finds where one RESP array ends, from pieces that it does not keep. That is for a request which is too large to
 * collect side by side as it comes, or to keep at all. What the arguments are is left to {@link RequestParser}.
 */
public final class RequestFramer {
    private final long maxBulkBytes;
    private final byte[] header = new byte[RespWriter.MAX_HEADER];
    private int headerLength;
    private long count = -1;
    private long headersLeft = 1;

    /** What is left of the current argument, with its line end. */
    private long bodyLeft;

    private long size;

    public RequestFramer(long maxBulkBytes) {
        this.maxBulkBytes = maxBulkBytes;
    }

    /** Takes the next bytes, and returns how many of them belong to the request. */
    public int take(ByteBuffer bytes, int offset, int length) throws ProtocolException {
        int taken = 0;
        while (taken < length && !isComplete()) {
            if (bodyLeft > 0) {
                int step = (int) Math.min(bodyLeft, length - taken);
                bodyLeft -= step;
                taken += step;
            } else {
                takeOfHeader(bytes.get(offset + taken++));
            }
        }
        size += taken;
        return taken;
    }

    public boolean isComplete() {
        return headersLeft == 0 && bodyLeft == 0;
    }

    /** The bytes taken so far. */
    public long size() {
        return size;
    }

    /** The bytes up to the end of the current argument, which the whole request has at least. */
    public long announcedSize() {
        return size + bodyLeft;
    }

    /** The number of arguments that have begun. */
    public long arguments() {
        return Math.max(0, count - headersLeft);
    }

    private void takeOfHeader(byte next) throws ProtocolException {
        boolean isFirst = count < 0;
        if (headerLength == 0 && !isFirst && next != '$') {
            throw RequestParser.notBulk(next, size);
        }
        header[headerLength++] = next;
        if (next != '\n' && headerLength < header.length) {
            return;
        }
        boolean ended = next == '\n' && header[headerLength - 2] == '\r';
        long number = ended ? Integers.parse(header, 1, headerLength - 2) : Integers.INVALID;
        if (number < 0 || number > (isFirst ? RequestParser.MAX_ARGUMENTS : maxBulkBytes)) {
            throw RequestParser.invalidLength(isFirst, size);
        }
        headerLength = 0;
        if (isFirst) {
            count = number;
            headersLeft = number;
        } else {
            headersLeft--;
            bodyLeft = Math.min(number, Integer.MAX_VALUE) + 2;
        }
    }
}
