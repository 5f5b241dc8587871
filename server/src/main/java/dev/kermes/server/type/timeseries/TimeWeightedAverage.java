package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.rdb.timeseries.Aggregator;
import java.util.Arrays;

/**
 * TWA: the mean height of the line through the samples. The line reaches an edge of the bucket if there is a sample
 * beyond that, and otherwise ends at the last one within.
 */
final class TimeWeightedAverage extends Accumulator {
    // The words of the state, in a file's order.
    private static final int AREA = 0;
    private static final int PREVIOUS_TIMESTAMP = 1;
    private static final int PREVIOUS_VALUE = 2;
    private static final int ENTRY = 3;
    private static final int EXIT = 4;
    private static final int LINE_START = 5;
    private static final int LINE_END = 6;
    private static final int NOTHING_PRECEDES = 7;
    private static final int SAMPLES = 8;

    private final long[] state = new long[Aggregator.TWA.stateWords()];

    TimeWeightedAverage() {
        super(Aggregator.TWA);
        state[NOTHING_PRECEDES] = 1;
    }

    /** The height of the line through two samples, of which the first is the earlier. */
    static double heightAt(long timestamp, long earlier, double earlierValue, long later, double laterValue) {
        return earlierValue + (double) (timestamp - earlier) * (laterValue - earlierValue) / (double) (later - earlier);
    }

    @Override
    void begin(long entry, long exit) {
        long timestamp = state[PREVIOUS_TIMESTAMP];
        double value = number(PREVIOUS_VALUE);
        Arrays.fill(state, 0);
        state[ENTRY] = entry;
        state[EXIT] = exit;
        state[NOTHING_PRECEDES] = 1;
        if (filled) {
            precede(timestamp, value);
        }
        filled = false;
    }

    @Override
    void precede(long timestamp, double value) {
        setPrevious(timestamp, value);
        state[NOTHING_PRECEDES] = 0;
    }

    @Override
    void add(long timestamp, double value) {
        if (Double.isNaN(value)) {
            return;
        }
        if (state[SAMPLES]++ > 0) {
            addArea(number(PREVIOUS_VALUE), value, timestamp - state[PREVIOUS_TIMESTAMP]);
        } else if (state[NOTHING_PRECEDES] != 0) {
            state[LINE_START] = timestamp;
        } else {
            state[LINE_START] = state[ENTRY];
            addArea(heightAt(state[ENTRY], timestamp, value), value, timestamp - state[ENTRY]);
        }
        state[LINE_END] = timestamp;
        setPrevious(timestamp, value);
        filled = true;
    }

    @Override
    void follow(long timestamp, double value) {
        if (filled && !Double.isNaN(value)) {
            addArea(
                    heightAt(state[EXIT], timestamp, value),
                    number(PREVIOUS_VALUE),
                    state[EXIT] - state[PREVIOUS_TIMESTAMP]);
            state[LINE_END] = state[EXIT];
        }
    }

    @Override
    double result() {
        long lengthMs = Math.abs(state[LINE_END] - state[LINE_START]);
        return !filled ? Double.NaN : lengthMs == 0 ? number(PREVIOUS_VALUE) : number(AREA) / (double) lengthMs;
    }

    @Override
    long word(int index) {
        return state[index];
    }

    @Override
    void setWord(int index, long word) {
        state[index] = word;
    }

    /** Between the previous sample and another. */
    private double heightAt(long edge, long timestamp, double value) {
        long previous = state[PREVIOUS_TIMESTAMP];
        return previous < timestamp
                ? heightAt(edge, previous, number(PREVIOUS_VALUE), timestamp, value)
                : heightAt(edge, timestamp, value, previous, number(PREVIOUS_VALUE));
    }

    private void addArea(double height, double otherHeight, long widthMs) {
        state[AREA] = Double.doubleToLongBits(number(AREA) + (height + otherHeight) * (double) Math.abs(widthMs) / 2);
    }

    private void setPrevious(long timestamp, double value) {
        state[PREVIOUS_TIMESTAMP] = timestamp;
        state[PREVIOUS_VALUE] = Double.doubleToLongBits(value);
    }

    private double number(int word) {
        return Double.longBitsToDouble(state[word]);
    }
}
