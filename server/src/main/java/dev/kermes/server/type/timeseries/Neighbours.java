package dev.kermes.server.type.timeseries;

import org.jspecify.annotations.Nullable;

/**
 * The two samples on either side of a time, without NaNs, which TWA needs beyond a bucket. The time moves one way, so
 * no sample is read twice. One at the very time counts as after it.
 */
final class Neighbours {
    private final SampleCursor cursor = new SampleCursor();
    private boolean reverse;

    // In the direction in which the time moves.
    private @Nullable Sample farBehind;
    private @Nullable Sample behind;
    private @Nullable Sample ahead;
    private @Nullable Sample farAhead;

    void open(Series series, long timestamp, boolean reverse) {
        this.reverse = reverse;
        openSide(series, timestamp, !reverse);
        behind = cursor.nextNumber();
        farBehind = cursor.nextNumber();
        openSide(series, timestamp, reverse);
        ahead = cursor.nextNumber();
        farAhead = cursor.nextNumber();
    }

    void moveTo(long timestamp) {
        while (ahead != null && reverse == (ahead.timestamp() >= timestamp)) {
            farBehind = behind;
            behind = ahead;
            ahead = farAhead;
            farAhead = cursor.nextNumber();
        }
    }

    boolean areOnBothSides() {
        return behind != null && ahead != null;
    }

    /** For a bucket that is entered here. */
    void precede(Accumulator bucket) {
        if (behind != null) {
            bucket.precede(behind.timestamp(), behind.value());
        }
    }

    /** For a bucket that is left here. */
    void follow(Accumulator bucket) {
        if (ahead != null) {
            bucket.follow(ahead.timestamp(), ahead.value());
        }
    }

    /** The TWA of a span with no samples. Beyond the last one, its value holds for half the interval before it. */
    double averageOver(long start, long end) {
        Sample before = reverse ? ahead : behind;
        Sample after = reverse ? behind : ahead;
        if (before != null && after != null) {
            return (heightAt(start, before, after) + heightAt(end, before, after)) / 2;
        }
        Sample near = behind != null ? behind : ahead;
        Sample far = behind != null ? farBehind : farAhead;
        if (near == null || far == null) {
            return Double.NaN;
        }
        long distanceMs = before != null ? start - near.timestamp() : near.timestamp() - end;
        return distanceMs < Math.abs(near.timestamp() - far.timestamp()) / 2 ? near.value() : Double.NaN;
    }

    private void openSide(Series series, long timestamp, boolean earlier) {
        cursor.open(series, earlier ? 0 : timestamp, earlier ? timestamp - 1 : Long.MAX_VALUE, earlier);
    }

    private static double heightAt(long timestamp, Sample before, Sample after) {
        return TimeWeightedAverage.heightAt(
                timestamp, before.timestamp(), before.value(), after.timestamp(), after.value());
    }
}
