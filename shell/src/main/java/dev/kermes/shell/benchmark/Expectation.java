package dev.kermes.shell.benchmark;

import dev.kermes.protocol.Slice;
import org.jspecify.annotations.Nullable;

/**
 * What each reply of a test must be. An error never is.
 *
 * @param wording for the message when a reply is something else
 * @param marker the reply's first byte, or 0 for any. A null counts as a string of length -1
 * @param min the least that an integer, the length of a string or the size of an array may be
 * @param text the text of a status or a string, if it is known
 * @param numbered whether the request's number replaces the start of that text
 */
record Expectation(
        String wording,
        char marker,
        long min,
        long max,
        @Nullable Slice text,
        boolean numbered) {
    static final Expectation ANYTHING = new Expectation("anything", '\0', 0, 0, null, false);
    static final Expectation INTEGER = between("an integer", ':', Long.MIN_VALUE, Long.MAX_VALUE);
    static final Expectation LENGTH = between("a length", ':', 1, Long.MAX_VALUE);
    static final Expectation ZERO_OR_ONE = between("0 or 1", ':', 0, 1);
    static final Expectation STRING = between("a string", '$', 0, Long.MAX_VALUE);
    static final Expectation STRING_OR_NULL = between("a string or null", '$', -1, Long.MAX_VALUE);

    static Expectation status(String text) {
        return new Expectation("+" + text, '+', 0, 0, Slice.of(text), false);
    }

    static Expectation strings(int min, int max) {
        return between("an array of " + min + " to " + max + " strings", '*', min, max);
    }

    static Expectation value(String value, boolean numbered, boolean mayBeGone) {
        String wording = "the " + value.length() + " bytes that SET writes to that key";
        return new Expectation(wording, '$', mayBeGone ? -1 : 0, value.length(), Slice.of(value), numbered);
    }

    private static Expectation between(String wording, char marker, long min, long max) {
        return new Expectation(wording, marker, min, max, null, false);
    }

    boolean admits(int replyMarker, long number) {
        return marker == 0 || (marker == replyMarker && number >= min && number <= max);
    }

    /** RESP3 has a type of its own for a score. */
    boolean admitsItem(int itemMarker) {
        return marker == 0 || itemMarker == '$' || itemMarker == ',';
    }
}
