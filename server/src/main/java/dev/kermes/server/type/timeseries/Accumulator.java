package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.rdb.timeseries.Aggregator;

/**
 * Sums up the samples of one bucket after another. Its state is what files hold of a rule's open bucket:
 *
 * <pre>
 *                    first        second           tally
 * MIN, MAX, RANGE    greatest     least
 * SUM, LAST, counts  the result
 * FIRST              the result                    1 until there is one
 * AVG                the sum      the count        1 once the sum has overflowed, and the mean has taken its place
 * STD and VAR        the sum      that of squares  the count
 * </pre>
 */
class Accumulator {
    final Aggregator aggregator;

    /** Whether the bucket has a sample that counts. NaN does so only for COUNTNAN and COUNTALL. */
    boolean filled;

    private double first = Double.NaN;
    private double second;
    private long tally;

    Accumulator(Aggregator aggregator) {
        this.aggregator = aggregator;
        clear();
    }

    static Accumulator of(Aggregator aggregator) {
        return aggregator == Aggregator.TWA ? new TimeWeightedAverage() : new Accumulator(aggregator);
    }

    /** Goes on to the next bucket, whose samples will come from one edge towards the other. */
    void begin(long entry, long exit) {
        clear();
    }

    /** Shows the nearest sample before the bucket's first, in the order in which they come. */
    void precede(long timestamp, double value) {}

    /** Shows the nearest sample after its last. */
    void follow(long timestamp, double value) {}

    void add(long timestamp, double value) {
        if (Double.isNaN(value)
                ? aggregator != Aggregator.COUNT_NAN && aggregator != Aggregator.COUNT_ALL
                : aggregator == Aggregator.COUNT_NAN) {
            return;
        }
        filled = true;
        switch (aggregator) {
            case MAX -> first = value > first ? value : first;
            case MIN -> second = value < second ? value : second;
            case RANGE -> {
                first = value > first ? value : first;
                second = value < second ? value : second;
            }
            case SUM -> first += value;
            case COUNT, COUNT_NAN, COUNT_ALL -> first++;
            case LAST -> first = value;
            case FIRST -> {
                first = tally != 0 ? value : first;
                tally = 0;
            }
            case AVG -> addToMean(value);
            default -> {
                first += value;
                second += value * value;
                tally++;
            }
        }
    }

    void addAll(long[] timestamps, double[] values, int start, int end) {
        if (aggregator == Aggregator.MAX && filled) {
            double greatest = first;
            for (int i = start; i < end; i++) {
                greatest = values[i] > greatest ? values[i] : greatest;
            }
            first = greatest;
            return;
        }
        for (int i = start; i < end; i++) {
            add(timestamps[i], values[i]);
        }
    }

    double result() {
        return filled ? resultOfSamples() : resultOfEmpty();
    }

    /** For LAST it is the last value of any bucket so far. */
    final double resultOfEmpty() {
        return aggregator == Aggregator.LAST
                ? first
                : aggregator == Aggregator.SUM || aggregator.isCount() ? 0 : Double.NaN;
    }

    /** Files have the greatest doubles in place of infinities. */
    long word(int index) {
        if (!aggregator.isDouble(index)) {
            return tally;
        }
        double number = index == 0 ? first : second;
        boolean unset = isExtreme() && number == (index == 0 ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY);
        return Double.doubleToLongBits(unset ? Math.copySign(Double.MAX_VALUE, number) : number);
    }

    void setWord(int index, long word) {
        if (!aggregator.isDouble(index)) {
            tally = word;
        } else if (index == 0) {
            first = Double.longBitsToDouble(word);
        } else {
            second = Double.longBitsToDouble(word);
        }
    }

    private void clear() {
        filled = false;
        first = isExtreme() ? Double.NEGATIVE_INFINITY : aggregator == Aggregator.LAST ? first : 0;
        second = isExtreme() ? Double.POSITIVE_INFINITY : 0;
        tally = aggregator == Aggregator.FIRST ? 1 : 0;
    }

    private boolean isExtreme() {
        return aggregator == Aggregator.MIN || aggregator == Aggregator.MAX || aggregator == Aggregator.RANGE;
    }

    private void addToMean(double value) {
        second++;
        double sum = first + value;
        if (tally == 0 && !Double.isInfinite(sum)) {
            first = sum;
            return;
        }
        double mean = tally == 0 ? first / Math.max(second - 1, 1) : first;
        first = Double.isInfinite(mean) ? mean + value : mean + (value / second - mean / second);
        tally = 1;
    }

    private double resultOfSamples() {
        return switch (aggregator) {
            case MIN -> second;
            case RANGE -> first - second;
            case AVG -> tally != 0 ? first : first / second;
            case VAR_P -> variance();
            case VAR_S -> sampleVariance();
            case STD_P -> Math.sqrt(variance());
            case STD_S -> Math.sqrt(sampleVariance());
            default -> first;
        };
    }

    /** The terms are in the order that rounds as Redis does. Rounding must not make it negative. */
    private double variance() {
        double count = (double) tally;
        double mean = first / count;
        return Math.max((second - 2 * first * first / count + mean * mean * count) / count, 0);
    }

    private double sampleVariance() {
        return tally == 1 ? 0 : variance() * (double) tally / (double) (tally - 1);
    }
}
