package dev.kermes.server.keyspace;

import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import java.util.BitSet;

/**
 * One of Redis's patterns: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]} and {@code \}. Matching takes time linear in
 * the text, however long the pattern is.
 */
/*
 * Stars cut the pattern into runs, whose parts match one byte each. The first run must start the text and the last must
 * end it. Each run between is taken at its earliest place, which leaves the most for the others. A run of plain bytes is
 * found as Knuth, Morris and Pratt do. One with wildcards is tried at every place, so its length is limited.
 */
public final class Glob {
    static final int MAX_BYTES = 256 << 10;
    static final int MAX_WILD_RUN = 128;

    // A part is a byte's value, one of these, or a class's number from FIRST_CLASS on.
    private static final int STAR = -1;
    private static final int ANY = 256;
    private static final int FIRST_CLASS = 257;

    private static final int WILD = -1;
    private static final int NOT_FOUND = -1;

    private final int[] parts;

    /** For a plain run: the longest proper prefix that also ends at each part. A run with wildcards starts with WILD. */
    private final int[] borders;

    /** The members of each class in turn, in 256 bits. */
    private final BitSet classes = new BitSet(0);

    private int classCount;
    private int count;
    private int leastLength;
    private int firstStar = NOT_FOUND;
    private int lastStar = NOT_FOUND;

    /** Refuses a pattern that is past the limits. */
    public Glob(Slice pattern) {
        if (pattern.length() > MAX_BYTES) {
            throw new CommandException("ERR pattern is longer than " + MAX_BYTES + " bytes");
        }
        parts = new int[pattern.length()];
        borders = new int[pattern.length()];
        for (int at = 0; at < pattern.length(); ) {
            if (pattern.at(at) == '*') {
                addStar();
                at++;
            } else {
                at = addPart(pattern, at);
                leastLength++;
            }
        }
    }

    public boolean matches(Slice text) {
        if (firstStar == NOT_FOUND) {
            return text.length() == count && matchesAt(0, count, text, 0);
        }
        int end = text.length() - (count - lastStar - 1);
        if (text.length() < leastLength
                || !matchesAt(0, firstStar, text, 0)
                || !matchesAt(lastStar + 1, count, text, end)) {
            return false;
        }
        int from = firstStar;
        for (int star = firstStar; star < lastStar && from != NOT_FOUND; ) {
            int first = star + 1;
            do {
                star++;
            } while (parts[star] != STAR);
            from = borders[first] == WILD
                    ? findWild(first, star, text, from, end)
                    : findPlain(first, star, text, from, end);
        }
        return from != NOT_FOUND;
    }

    /** The cluster slot of all that it matches, if a whole hash tag comes before any wildcard. Otherwise -1. */
    public int slot() {
        StringBuilder start = new StringBuilder();
        for (int i = 0; i < count && parts[i] != STAR && parts[i] < ANY; i++) {
            start.append((char) parts[i]);
        }
        return HashSlot.ofAllStartingWith(Slice.of(start.toString()));
    }

    /** About the bytes that it holds. */
    public long footprint() {
        return 160 + 2L * Integer.BYTES * parts.length + classes.size() / Byte.SIZE;
    }

    private boolean matchesAt(int first, int stop, Slice text, int from) {
        for (int i = first; i < stop; i++) {
            int part = parts[i];
            int b = text.at(from + i - first) & 0xff;
            if (part < ANY ? part != b : part != ANY && !classes.get((part - FIRST_CLASS) * 256 + b)) {
                return false;
            }
        }
        return true;
    }

    /** Returns where the run's earliest match ends. */
    private int findWild(int first, int stop, Slice text, int from, int end) {
        for (int at = from; at <= end - (stop - first); at++) {
            if (matchesAt(first, stop, text, at)) {
                return at + stop - first;
            }
        }
        return NOT_FOUND;
    }

    private int findPlain(int first, int stop, Slice text, int from, int end) {
        int matched = 0;
        for (int at = from; at < end; at++) {
            matched = extend(first, matched, text.at(at) & 0xff);
            if (matched == stop - first) {
                return at + 1;
            }
        }
        return NOT_FOUND;
    }

    /** How much of a plain run is matched after one more byte. */
    private int extend(int first, int matched, int b) {
        int length = matched;
        while (length > 0 && parts[first + length] != b) {
            length = borders[first + length - 1];
        }
        return parts[first + length] == b ? length + 1 : 0;
    }

    private void addStar() {
        if (firstStar == NOT_FOUND) {
            firstStar = count;
        } else if (lastStar == count - 1) {
            return;
        } else {
            prepareRun(lastStar + 1, count);
        }
        lastStar = count;
        parts[count++] = STAR;
    }

    private void prepareRun(int first, int stop) {
        boolean wild = parts[first] >= ANY;
        for (int i = first + 1; i < stop; i++) {
            wild |= parts[i] >= ANY;
            borders[i] = extend(first, borders[i - 1], parts[i]);
        }
        if (wild && stop - first > MAX_WILD_RUN) {
            throw new CommandException("ERR pattern has more than " + MAX_WILD_RUN
                    + " characters between two stars, with ? or [ among them");
        }
        borders[first] = wild ? WILD : 0;
    }

    /** Returns where the next part starts. */
    private int addPart(Slice pattern, int at) {
        byte first = pattern.at(at);
        if (first == '[') {
            return addClass(pattern, at + 1);
        }
        boolean escaped = first == '\\' && at + 1 < pattern.length();
        parts[count++] = first == '?' ? ANY : pattern.at(escaped ? at + 1 : at) & 0xff;
        return escaped ? at + 2 : at + 1;
    }

    /** A class that is never closed runs to the end of the pattern. */
    private int addClass(Slice pattern, int start) {
        int base = classCount * 256;
        parts[count++] = FIRST_CLASS + classCount++;
        boolean negated = start < pattern.length() && pattern.at(start) == '^';
        int at = negated ? start + 1 : start;
        while (at < pattern.length() && pattern.at(at) != ']') {
            boolean escaped = pattern.at(at) == '\\' && at + 1 < pattern.length();
            boolean range = !escaped && at + 2 < pattern.length() && pattern.at(at + 1) == '-';
            int from = pattern.at(escaped ? at + 1 : at) & 0xff;
            int to = range ? pattern.at(at + 2) & 0xff : from;
            classes.set(base + Math.min(from, to), base + Math.max(from, to) + 1);
            at += range ? 3 : escaped ? 2 : 1;
        }
        if (negated) {
            classes.flip(base, base + 256);
        }
        return at + 1;
    }
}
