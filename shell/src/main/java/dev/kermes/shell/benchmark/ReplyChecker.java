package dev.kermes.shell.benchmark;

import dev.kermes.protocol.Integers;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.ReplyParser;
import dev.kermes.shell.io.Failure;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Counts and checks one connection's replies where they lie. {@link ReplyParser} would build each of them, which costs
 * more than a fast server spends on it. Nesting needs no stack here: an aggregate only adds to the elements still owed.
 */
final class ReplyChecker {
    private static final int MAX_LINE_BYTES = 1 << 20;
    private static final int SHOWN_BYTES = 80;

    private final LoadTarget node;
    private byte[] bytes = new byte[256];
    private int size;

    private @Nullable PipelineBuffer batch;
    private Expectation expected = Expectation.ANYTHING;
    private long request;
    private int awaited;
    /** The elements that the current reply still lacks. */
    private long owed;
    /** Whether those belong to a push or an attribute, which answers no request. */
    private boolean aside;

    ReplyChecker(LoadTarget node) {
        this.node = node;
    }

    /** Awaits the replies to these requests. With no batch, any reply will do that is not an error. */
    void expect(@Nullable PipelineBuffer batch, long first, int count) {
        this.batch = batch;
        expected = batch == null ? Expectation.ANYTHING : batch.run().workload().expected();
        request = first;
        awaited = count;
    }

    boolean isSatisfied() {
        return awaited == 0;
    }

    /** Forgets what a closed connection left unfinished. */
    void reset() {
        size = 0;
        owed = 0;
    }

    /** Takes the first bytes of the buffer, and returns how many replies they complete. */
    int accept(ByteBuffer received, int count) {
        if (count > bytes.length - size) {
            bytes = Arrays.copyOf(bytes, (int) Math.min(2L * size + count, Integer.MAX_VALUE - 8));
        }
        received.get(0, bytes, size, count);
        size += count;
        int before = awaited;
        int at = 0;
        while (at < size) {
            int next = element(at);
            if (next < 0) {
                break;
            }
            at = next;
        }
        size -= at;
        if (at > 0 && size > 0) {
            System.arraycopy(bytes, at, bytes, 0, size);
        }
        return before - awaited;
    }

    /** Checks one scalar or header, and returns the offset after it, or -1 if it is not all there. */
    private int element(int start) {
        int feed = start + 1;
        while (feed < size && bytes[feed] != '\n') {
            feed++;
        }
        if (feed == size) {
            require(size - start <= MAX_LINE_BYTES, start);
            return -1;
        }
        require(bytes[feed - 1] == '\r', start);
        int marker = bytes[start];
        int text = start + 1;
        int end = feed - 1;
        long number = 0;
        long items = 0;
        switch (marker) {
            case '$', '=', '!' -> {
                number = Integers.parse(bytes, text, end);
                require(number >= -1 && number <= ReplyParser.MAX_STRING_BYTES, start);
                if (number >= 0) {
                    text = feed + 1;
                    if (number > size - text - 2) {
                        return -1;
                    }
                    end = text + (int) number;
                    require(bytes[end] == '\r' && bytes[end + 1] == '\n', start);
                }
            }
            case '*', '~', '>', '%', '|' -> {
                number = Integers.parse(bytes, text, end);
                require(number >= -1 && number <= Integer.MAX_VALUE, start);
                items = Math.max(number, 0) * (marker == '%' || marker == '|' ? 2 : 1);
            }
            case ':' -> {
                number = Integers.parse(bytes, text, end);
                require(number != Integers.INVALID || Integers.isInteger(part(text, end)), start);
            }
            case '_' -> {
                marker = '$';
                number = -1;
            }
            default ->
                require(marker == '+' || marker == '-' || marker == ',' || marker == '#' || marker == '(', start);
        }
        if (marker == '-' || marker == '!') {
            throw new Failure("Error from " + node.endpoint() + ": " + part(text, end));
        }
        if (owed > 0) {
            if (!aside && !expected.admitsItem(marker)) {
                throw wrong("an array with ", start, end);
            }
            owed += marker == '|' ? items : items - 1;
        } else {
            aside = marker == '>' || marker == '|';
            if (!aside && (awaited == 0 || !expected.admits(marker, number) || (number >= 0 && !isRight(text, end)))) {
                throw wrong("", start, end);
            }
            owed = items;
        }
        if (owed == 0 && !aside) {
            awaited--;
            request++;
        }
        return end + 2;
    }

    private boolean isRight(int text, int end) {
        return batch == null || expected.text() == null || batch.isExpectedText(node, request, bytes, text, end);
    }

    private void require(boolean isResp, int start) {
        if (!isResp) {
            throw new Failure("Protocol error from " + node.endpoint() + ", at " + shown(start, size));
        }
    }

    private Failure wrong(String context, int start, int end) {
        return new Failure("Wrong reply from " + node.endpoint() + ": expected "
                + (awaited == 0 ? "no more" : expected.wording()) + ", but got " + context + shown(start, end));
    }

    private String shown(int start, int end) {
        return end - start > SHOWN_BYTES
                ? Quoting.quote(part(start, start + SHOWN_BYTES)) + "..."
                : Quoting.quote(part(start, end));
    }

    private Slice part(int start, int end) {
        return Slice.of(bytes).part(start, end);
    }
}
