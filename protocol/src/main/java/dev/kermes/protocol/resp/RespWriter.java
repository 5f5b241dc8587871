package dev.kermes.protocol.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * Encodes replies, and commands (an array of bulk strings). The caller says what it means, and gets the RESP2 or RESP3
 * form of it. In a {@code String}, each char stands for one byte, as in {@link Slice#toString}.
 */
public final class RespWriter {
    /** A type byte, a number and CRLF. */
    static final int MAX_HEADER = 1 + Integers.MAX_LENGTH + 2;

    private static final int SHORT_BYTES = 2 * Words.SHORT_BYTES;

    /** As the low bytes of a word. */
    private static final long CRLF = '\r' | '\n' << 8;

    private final ByteQueue out;
    private final Slice digits = Slice.of(new byte[Doubles.MAX_LENGTH]);
    private boolean resp3;

    public RespWriter(ByteQueue out) {
        this.out = out;
    }

    public ByteQueue queue() {
        return out;
    }

    public boolean isResp3() {
        return resp3;
    }

    public void setResp3(boolean resp3) {
        this.resp3 = resp3;
    }

    public void ok() {
        out.reserve(Long.BYTES);
        Words.put(out.tail, out.tailEnd, '+' | 'O' << 8 | 'K' << 16 | CRLF << 24);
        out.tailEnd += 5;
    }

    public void status(String text) {
        line('+', text);
    }

    /** For a short text that is known to have no line break. */
    public void status(Slice text) {
        out.reserve(text.length() + 3);
        out.tail[out.tailEnd] = '+';
        System.arraycopy(text.array(), text.offset(), out.tail, out.tailEnd + 1, text.length());
        out.tailEnd = endLine(out.tail, out.tailEnd + 1 + text.length());
    }

    /** The text starts with its code, such as {@code ERR}. */
    public void error(String text) {
        line('-', text);
    }

    public void integer(long number) {
        header(':', number);
    }

    /** The integer 1 or 0, in both versions. */
    public void integer(boolean truth) {
        header(':', truth ? 1 : 0);
    }

    public void bool(boolean truth) {
        if (resp3) {
            line('#', truth ? "t" : "f");
        } else {
            integer(truth);
        }
    }

    public void decimal(double number) {
        int length = Doubles.write(number, digits.array());
        if (resp3) {
            out.reserve(Doubles.MAX_LENGTH + 3);
            out.tail[out.tailEnd] = ',';
            System.arraycopy(digits.array(), 0, out.tail, out.tailEnd + 1, length);
            out.tailEnd = endLine(out.tail, out.tailEnd + 1 + length);
        } else {
            bulk(digits.array(), 0, length);
        }
    }

    /** A double that the caller has spelled. */
    public void decimal(String digits) {
        scalar(',', digits);
    }

    public void bigNumber(String digits) {
        scalar('(', digits);
    }

    public void bulk(Slice bytes) {
        bulk(bytes.array(), bytes.offset(), bytes.length());
    }

    private void bulk(byte[] bytes, int offset, int length) {
        byte[] to = out.tail;
        if (length > to.length - out.tailEnd - MAX_HEADER - Long.BYTES) {
            longBulk(bytes, offset, length);
            return;
        }
        int at = header('$', length, to, out.tailEnd);
        Words.copy(bytes, offset, to, at, length);
        Words.put(to, at + length, CRLF);
        out.tailEnd = at + length + 2;
    }

    private void longBulk(byte[] bytes, int offset, int length) {
        header('$', length);
        out.add(bytes, offset, length);
        endLine();
    }

    /** The buffer is in little-endian order. */
    public void bulk(ByteBuffer bytes, int offset, int length) {
        // A short string is copied in whole words, so there must be a word to spare on either side.
        if (length > SHORT_BYTES
                || out.tail.length - out.tailEnd < 2 * SHORT_BYTES
                || bytes.limit() - offset < length + Long.BYTES) {
            longBulk(bytes, offset, length);
            return;
        }
        byte[] to = out.tail;
        int at = header('$', length, to, out.tailEnd);
        Words.copyShort(bytes, offset, to, at, length);
        if (length > Words.SHORT_BYTES) {
            int done = Words.SHORT_BYTES;
            Words.copyShort(bytes, offset + done, to, at + done, length - done);
        }
        Words.put(to, at + length, CRLF);
        out.tailEnd = at + length + 2;
    }

    private void longBulk(ByteBuffer bytes, int offset, int length) {
        header('$', length);
        out.add(bytes, offset, length);
        endLine();
    }

    public void bulk(String text) {
        bulk(Slice.of(text));
    }

    /** The number in decimal, as a string. */
    public void bulk(long number) {
        bulk(digits.array(), 0, Integers.write(number, digits.array(), 0));
    }

    public void bulkOrNull(@Nullable Slice bytes) {
        if (bytes == null) {
            nullBulk();
        } else {
            bulk(bytes);
        }
    }

    /** Plain text that a shell shows without quotes. */
    public void verbatim(String text) {
        verbatim("txt", text);
    }

    /** The format has three letters. */
    public void verbatim(String format, String text) {
        Slice bytes = Slice.of(resp3 ? format + ":" + text : text);
        header(resp3 ? '=' : '$', bytes.length());
        out.add(bytes);
        endLine();
    }

    public void nullBulk() {
        nothing('$');
    }

    public void nullArray() {
        nothing('*');
    }

    public void array(long count) {
        header('*', count);
    }

    public void map(long pairs) {
        header(resp3 ? '%' : '*', resp3 ? pairs : 2 * pairs);
    }

    public void set(long count) {
        header(resp3 ? '~' : '*', count);
    }

    public void push(long count) {
        header(resp3 ? '>' : '*', count);
    }

    /** RESP3 only: pairs that describe the reply after them. */
    public void attributes(long pairs) {
        header('|', pairs);
    }

    /** Starts an aggregate whose size is known only once its items are written. */
    public OpenAggregate open() {
        return new OpenAggregate(out.leaveGap());
    }

    /** An aggregate that lacks its header. Call one method, once. */
    public final class OpenAggregate {
        private final Slice gap;

        private OpenAggregate(Slice gap) {
            this.gap = gap;
        }

        public void endArray(long count) {
            end('*', count);
        }

        public void endSet(long count) {
            end(resp3 ? '~' : '*', count);
        }

        /** A map, or in RESP2 an array in which the caller has made each pair an array. */
        public void endPairs(long pairs) {
            end(resp3 ? '%' : '*', pairs);
        }

        /** A string, whose bytes the caller has added to the queue. */
        public void endBulk(long length) {
            end('$', length);
            endLine();
        }

        /** The pair of a cursor and an array, with which SCAN answers. The cursor is not negative. */
        public void endScan(long cursor, long count) {
            byte[] bytes = new byte[4 * MAX_HEADER];
            int digitsAt = 3 * MAX_HEADER;
            int digits = Integers.write(cursor, bytes, digitsAt) - digitsAt;
            int at = header('$', digits, bytes, header('*', 2, bytes, 0));
            System.arraycopy(bytes, digitsAt, bytes, at, digits);
            out.fill(gap, bytes, header('*', count, bytes, endLine(bytes, at + digits)));
        }

        private void end(char type, long count) {
            byte[] bytes = new byte[MAX_HEADER];
            out.fill(gap, bytes, header(type, count, bytes, 0));
        }
    }

    /** There must be room for {@link #MAX_HEADER} bytes. */
    static int header(char type, long number, byte[] bytes, int at) {
        if (number >= 0 && number < 10) {
            Words.put(bytes, at, type | ('0' + number) << 8 | CRLF << 16);
            return at + 4;
        }
        if (number >= 10 && number < 100) {
            long tens = (number * 103) >>> 10;
            Words.put(bytes, at, type | ('0' + tens) << 8 | ('0' + number - 10 * tens) << 16 | CRLF << 24);
            return at + 5;
        }
        return longHeader(type, number, bytes, at);
    }

    private static int longHeader(char type, long number, byte[] bytes, int at) {
        bytes[at] = (byte) type;
        return endLine(bytes, Integers.write(number, bytes, at + 1));
    }

    static int endLine(byte[] bytes, int at) {
        bytes[at] = '\r';
        bytes[at + 1] = '\n';
        return at + 2;
    }

    private void header(char type, long number) {
        out.reserve(MAX_HEADER);
        out.tailEnd = header(type, number, out.tail, out.tailEnd);
    }

    private void endLine() {
        out.reserve(2);
        out.tailEnd = endLine(out.tail, out.tailEnd);
    }

    private void nothing(char resp2Type) {
        if (resp3) {
            out.reserve(3);
            out.tail[out.tailEnd] = '_';
            out.tailEnd = endLine(out.tail, out.tailEnd + 1);
        } else {
            header(resp2Type, -1);
        }
    }

    private void scalar(char resp3Type, String text) {
        if (resp3) {
            line(resp3Type, text);
        } else {
            bulk(text);
        }
    }

    /** Line breaks become spaces, so that a client's text cannot forge a reply. */
    private void line(char type, String text) {
        byte[] bytes = text.replace('\r', ' ').replace('\n', ' ').getBytes(ISO_8859_1);
        out.reserve(1);
        out.tail[out.tailEnd++] = (byte) type;
        out.add(bytes, 0, bytes.length);
        endLine();
    }
}
