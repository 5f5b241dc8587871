package dev.kermes.server.type.common;

/** The part of a collection that a start and a stop index pick: both included, and from the end if negative. */
public record IndexRange(long first, long count) {
    public static IndexRange of(long start, long stop, long size) {
        long first = start < 0 ? Math.max(start + size, 0) : start;
        long last = stop < 0 ? stop + size : Math.min(stop, size - 1);
        return first > last ? new IndexRange(0, 0) : new IndexRange(first, last - first + 1);
    }

    /** Strings differ: a stop before the beginning counts as the beginning, unless the start is also after it. */
    public static IndexRange ofString(long start, long stop, long size) {
        return start < 0 && stop < 0 && start > stop ? new IndexRange(0, 0) : clamped(start, stop, size);
    }

    /** A stop before the beginning always counts as the beginning. */
    public static IndexRange clamped(long start, long stop, long size) {
        return of(start, Math.max(stop, -size), size);
    }

    /** The index after the last. */
    public long end() {
        return first + count;
    }

    /** The same part in units that are so many times smaller. */
    public IndexRange times(int factor) {
        return new IndexRange(first * factor, count * factor);
    }
}
