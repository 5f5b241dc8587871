package dev.kermes.server.type.json;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.Words;
import dev.kermes.protocol.json.Bytes;
import java.util.Arrays;
import java.util.List;

/**
 * The packed form of a value, which is never much longer than its text. The first byte has the kind in its top three bits
 * and the length of the content in the others; from 29 on, the length follows in one, two or four bytes. An array's
 * content is its items, and an object's has a string before each. Content beyond {@link #LONGEST} moves to a
 * {@link ChunkTree}, and the item of a long kind only refers to that.
 */
final class Item {
    /** A word or a digit, whose number stands in place of the length. */
    static final int CONSTANT = 0;

    /** Its text, so that neither a reply nor a file has to spell it. */
    static final int NUMBER = 1;

    static final int STRING = 2;
    static final int ARRAY = 3;
    static final int OBJECT = 4;

    /** Added to one of the last three kinds. */
    static final int LONG = 3;

    static final int LONGEST = 512;

    private static final int KIND_SHIFT = 5;
    private static final int LENGTH_MASK = 31;
    private static final int FIRST_WIDE = 29;
    private static final int DIGITS = 10;
    private static final List<Slice> CONSTANTS = Arrays.stream("0 1 2 3 4 5 6 7 8 9 null true false".split(" "))
            .map(Slice::of)
            .toList();

    private Item() {}

    static int kind(byte[] bytes, int at) {
        return (bytes[at] & 0xff) >>> KIND_SHIFT;
    }

    /** Where the content starts. */
    static int start(byte[] bytes, int at) {
        int low = bytes[at] & LENGTH_MASK;
        return at + 1 + (low < FIRST_WIDE ? 0 : 1 << (low - FIRST_WIDE));
    }

    static int end(byte[] bytes, int at) {
        int low = bytes[at] & LENGTH_MASK;
        if (low < FIRST_WIDE) {
            return at + 1 + (kind(bytes, at) == CONSTANT ? 0 : low);
        }
        int width = 1 << (low - FIRST_WIDE);
        return at + 1 + width + (int) Words.getPart(bytes, at + 1, width);
    }

    /** The offset after so many items. */
    static int skip(byte[] bytes, int at, int items) {
        for (int i = 0; i < items; i++) {
            at = end(bytes, at);
        }
        return at;
    }

    static int count(byte[] bytes, int start, int end) {
        int count = 0;
        for (int at = start; at < end; at = end(bytes, at)) {
            count++;
        }
        return count;
    }

    /** The offset of the first of these members that has the name, or -1. */
    static int findName(byte[] bytes, int start, int end, Slice name) {
        int length = name.length();
        for (int at = start; at < end; ) {
            int value = end(bytes, at);
            if (value - start(bytes, at) == length
                    && (length == 0 || bytes[value - 1] == name.at(length - 1))
                    && Arrays.equals(
                            bytes, value - length, value, name.array(), name.offset(), name.offset() + length)) {
                return at;
            }
            at = end(bytes, value);
        }
        return -1;
    }

    /** The content, or a constant's text. The view may be used for it. */
    static Slice content(byte[] bytes, int at, Slice view) {
        if (kind(bytes, at) == CONSTANT) {
            return CONSTANTS.get(bytes[at]);
        }
        int start = start(bytes, at);
        return view.set(bytes, start, end(bytes, at) - start);
    }

    static void addLiteral(Bytes to, Slice text) {
        switch (text.at(0)) {
            case 'n' -> to.add(DIGITS);
            case 't' -> to.add(DIGITS + 1);
            case 'f' -> to.add(DIGITS + 2);
            default -> {
                if (text.length() == 1) {
                    to.add(text.at(0) - '0');
                } else {
                    add(to, NUMBER, text);
                }
            }
        }
    }

    static void add(Bytes to, int kind, Slice content) {
        int at = to.length();
        to.setLength(at + 1L + width(content.length()));
        putHeader(to.array(), at, kind, content.length());
        to.add(content);
    }

    static byte[] of(int kind, Slice content) {
        Bytes item = new Bytes(1 + width(content.length()) + content.length());
        add(item, kind, content);
        return item.toArray();
    }

    /** Completes the last item, which so far is one spare byte and its content. */
    static void close(Bytes to, int at, int kind) {
        int length = to.length() - at - 1;
        int width = width(length);
        if (width > 0) {
            to.setLength((long) to.length() + width);
            System.arraycopy(to.array(), at + 1, to.array(), at + 1 + width, length);
        }
        putHeader(to.array(), at, kind, length);
    }

    /** A copy of some bytes, with others in place of those from {@code from} up to {@code to}. */
    static byte[] splice(byte[] bytes, int start, int from, int to, int end, Slice added) {
        Bytes spliced = new Bytes(from - start + added.length() + end - to);
        spliced.add(bytes, start, from);
        spliced.add(added);
        spliced.add(bytes, to, end);
        return spliced.toArray();
    }

    private static int width(int length) {
        return length < FIRST_WIDE ? 0 : length < 1 << 8 ? 1 : length < 1 << 16 ? 2 : 4;
    }

    private static void putHeader(byte[] bytes, int at, int kind, int length) {
        int width = width(length);
        bytes[at] = (byte) (kind << KIND_SHIFT | (width == 0 ? length : FIRST_WIDE + width / 2));
        for (int i = 0; i < width; i++) {
            bytes[at + 1 + i] = (byte) (length >>> (Byte.SIZE * i));
        }
    }
}
