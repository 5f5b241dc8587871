package dev.kermes.server.type.timeseries;

/** Time cut into buckets of one length, one of which starts at the alignment. Each method takes a time in a bucket. */
record Buckets(long lengthMs, long alignment) {
    /** The first bucket is cut off at 0. */
    long start(long timestamp) {
        return Math.max(uncutStart(timestamp), 0);
    }

    long uncutStart(long timestamp) {
        return timestamp - Math.floorMod(timestamp - alignment, lengthMs);
    }

    /** The last time that belongs to the bucket. */
    long last(long timestamp) {
        return after(uncutStart(timestamp), lengthMs - 1);
    }

    /** Where the next one starts. */
    long end(long timestamp) {
        return after(uncutStart(timestamp), lengthMs);
    }

    /** How many buckets lie from one to another, with both. */
    long span(long timestamp, long other) {
        long distance = uncutStart(Math.max(timestamp, other)) - uncutStart(Math.min(timestamp, other));
        return after(Long.divideUnsigned(distance, lengthMs), 1);
    }

    /** A sum that stops at the last time there is. */
    static long after(long timestamp, long ms) {
        return timestamp > Long.MAX_VALUE - ms ? Long.MAX_VALUE : timestamp + ms;
    }
}
