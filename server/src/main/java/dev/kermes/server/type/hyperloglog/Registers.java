package dev.kermes.server.type.hyperloglog;

/** A HyperLogLog's registers, one to a byte: the form in which several are united, and from which counts are estimated. */
final class Registers {
    static final int INDEX_BITS = 14;
    static final int COUNT = 1 << INDEX_BITS;

    /** The bits of a hash that are left for a register's value. */
    static final int RANK_BITS = Long.SIZE - INDEX_BITS;

    /** Six bits hold a value. */
    static final int VALUES = 64;

    /** 1 / (2 ln 2). */
    private static final double ALPHA = 0.7213475204444817;

    final byte[] values = new byte[COUNT];

    /** Whether a dense HyperLogLog went into these. */
    boolean fromDense;

    int get(int index) {
        return values[index];
    }

    long estimate() {
        return estimate(values);
    }

    static long estimate(byte[] values) {
        // Neighbours are often equal, and with one histogram each increment would wait for the last.
        int[] tally = new int[4 * VALUES];
        for (int i = 0; i < COUNT; i += 4) {
            tally[values[i] & (VALUES - 1)]++;
            tally[VALUES + (values[i + 1] & (VALUES - 1))]++;
            tally[2 * VALUES + (values[i + 2] & (VALUES - 1))]++;
            tally[3 * VALUES + (values[i + 3] & (VALUES - 1))]++;
        }
        for (int i = VALUES; i < tally.length; i++) {
            tally[i % VALUES] += tally[i];
        }
        return estimate(tally);
    }

    /**
     * From how many registers hold each value, by the improved estimator of Otmar Ertl's "New cardinality estimation
     * algorithms for HyperLogLog sketches". The order of the operations decides the rounding, so keep it.
     */
    static long estimate(int[] tally) {
        double m = COUNT;
        double z = m * tau((m - tally[RANK_BITS + 1]) / m);
        for (int value = RANK_BITS; value > 0; value--) {
            z = 0.5 * (z + tally[value]);
        }
        return Math.round(ALPHA * m * m / (z + m * sigma(tally[0] / m)));
    }

    /** x + the sum over k from 1 of x^(2^k) * 2^(k-1). */
    private static double sigma(double x) {
        double sum = x;
        double power = x * x;
        for (double weight = 1; sum + power * weight != sum; weight *= 2) {
            sum += power * weight;
            power *= power;
        }
        return sum;
    }

    /** A third of: 1 - x - the sum over k from 1 of (1 - x^(2^-k))^2 * 2^-k. */
    private static double tau(double x) {
        double sum = 1 - x;
        double root = Math.sqrt(x);
        for (double weight = 0.5; sum - (1 - root) * (1 - root) * weight != sum; weight /= 2) {
            sum -= (1 - root) * (1 - root) * weight;
            root = Math.sqrt(root);
        }
        return sum / 3;
    }
}
