package dev.kermes.server.commands;

import dev.kermes.protocol.Slice;

/**
 * Redis's patterns: {@code *}, {@code ?}, {@code [a-c]}, {@code [^a]} and {@code \}. Every other part matches exactly
 * one byte, so only the latest star ever needs to take more, and the time is at most the product of the two lengths.
 */
public final class Glob {
    private static final int NO_MATCH = -1;

    private Glob() {}

    public static boolean matches(Slice pattern, Slice text) {
        int at = 0;
        int afterStar = NO_MATCH;
        int starEnd = 0;
        for (int index = 0; index < text.length(); ) {
            if (at < pattern.length() && pattern.at(at) == '*') {
                afterStar = ++at;
                starEnd = index;
                if (at == pattern.length()) {
                    return true;
                }
                continue;
            }
            at = at < pattern.length() ? matchOne(pattern, at, text.at(index++)) : NO_MATCH;
            if (at == NO_MATCH) {
                if (afterStar == NO_MATCH) {
                    return false;
                }
                at = afterStar;
                index = ++starEnd;
            }
        }
        while (at < pattern.length() && pattern.at(at) == '*') {
            at++;
        }
        return at == pattern.length();
    }

    /** Returns where the next part of the pattern starts, if this part takes the byte. */
    private static int matchOne(Slice pattern, int at, byte b) {
        byte first = pattern.at(at);
        if (first == '[') {
            return matchClass(pattern, at + 1, b & 0xff);
        }
        if (first == '\\' && at + 1 < pattern.length()) {
            return pattern.at(at + 1) == b ? at + 2 : NO_MATCH;
        }
        return first == '?' || first == b ? at + 1 : NO_MATCH;
    }

    /** A class that is never closed runs to the end of the pattern. */
    private static int matchClass(Slice pattern, int start, int b) {
        boolean negated = start < pattern.length() && pattern.at(start) == '^';
        boolean found = false;
        int at = negated ? start + 1 : start;
        while (at < pattern.length() && pattern.at(at) != ']') {
            boolean escaped = pattern.at(at) == '\\' && at + 1 < pattern.length();
            boolean range = !escaped && at + 2 < pattern.length() && pattern.at(at + 1) == '-';
            int from = pattern.at(escaped ? at + 1 : at) & 0xff;
            int to = range ? pattern.at(at + 2) & 0xff : from;
            found |= b >= Math.min(from, to) && b <= Math.max(from, to);
            at += range ? 3 : escaped ? 2 : 1;
        }
        return found == negated ? NO_MATCH : Math.min(at + 1, pattern.length());
    }
}
