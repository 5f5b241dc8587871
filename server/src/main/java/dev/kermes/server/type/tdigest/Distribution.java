package dev.kermes.server.type.tdigest;

/**
 * The estimates that merged centroids give, by the interpolation of Dunning's merging digest. A centroid's weight is
 * spread to both sides of its mean, but one observation lies exactly at its value, and so do the two extremes.
 */
final class Distribution {
    private final double[] means;
    private final double[] weights;
    private final double total;
    private final double min;
    private final double max;
    private final int last;

    /** For each centroid, the weight before it and half its own. */
    private final double[] centres;

    Distribution(Centroids centroids) {
        means = centroids.means;
        weights = centroids.weights;
        total = centroids.total;
        min = centroids.min;
        max = centroids.max;
        last = means.length - 1;
        centres = new double[means.length];
        double before = 0;
        for (int i = 0; i < means.length; i++) {
            centres[i] = before + weights[i] / 2;
            before += weights[i];
        }
    }

    double quantile(double share) {
        if (last <= 0) {
            return last < 0 ? Double.NaN : means[0];
        }
        double rank = share * total;
        if (rank < 1) {
            return min;
        }
        if (rank < centres[0]) {
            return min + (rank - 1) / (centres[0] - 1) * (means[0] - min);
        }
        if (rank >= total - 1 && (rank > total - 1 || weights[last] > 1)) {
            return max;
        }
        if (weights[last] > 1 && total - rank <= weights[last] / 2) {
            return max - (total - rank - 1) / (weights[last] / 2 - 1) * (max - means[last]);
        }
        int right = countUpTo(centres, rank);
        return right > last ? max : between(right - 1, right, rank);
    }

    private double between(int left, int right, double rank) {
        double pastLeft = rank - centres[left] - exactHalf(left);
        double beforeRight = centres[right] - rank - exactHalf(right);
        if (pastLeft < 0 || beforeRight <= 0) {
            return means[pastLeft < 0 ? left : right];
        }
        double value = (means[left] * beforeRight + means[right] * pastLeft) / (pastLeft + beforeRight);
        return Double.isFinite(value)
                ? Math.max(means[left], Math.min(value, means[right]))
                : Centroids.towards(means[left], means[right], pastLeft, pastLeft + beforeRight);
    }

    /** The share of the observations below a value, with half of those that equal it. */
    double cdf(double value) {
        if (last < 0 || value < min || value > max) {
            return last < 0 ? Double.NaN : value < min ? 0 : 1;
        }
        if (last == 0) {
            return 0.5;
        }
        if (value < means[0]) {
            return tail(value - min, means[0] - min, 0);
        }
        if (value > means[last]) {
            return 1 - tail(max - value, max - means[last], last);
        }
        int first = countUpTo(means, Math.nextDown(value));
        if (means[first] == value) {
            int end = countUpTo(means, value) - 1;
            double below = centres[first] - weights[first] / 2;
            return first == last ? 1 - 0.5 / total : (below + centres[end] + weights[end] / 2) / 2 / total;
        }
        int left = first - 1;
        double start = centres[left] + exactHalf(left);
        double spread = centres[first] - exactHalf(first) - start;
        double passed = spread * (value - means[left]) / (means[first] - means[left]);
        if (!Double.isFinite(passed) || !Double.isFinite(means[first] - means[left])) {
            passed = spread * ((value / 2 - means[left] / 2) / (means[first] / 2 - means[left] / 2));
        }
        return (start + passed) / total;
    }

    /** The share beyond a value that lies between an extreme and the outermost mean. */
    private double tail(double distance, double width, int outermost) {
        return (distance == 0 ? 0.5 : 1 + distance / width * (weights[outermost] / 2 - 1)) / total;
    }

    /** How many observations are below a value, or if {@code reversed} above it. It is -1 beyond them, and -2 if none. */
    long rank(double value, boolean reversed) {
        if (last < 0) {
            return -2;
        }
        if (value < min || value > max) {
            return (value < min) == reversed ? (long) total : -1;
        }
        double below = cdf(value) * total;
        return reversed ? (long) total - Math.round(below) : -Math.round(-below);
    }

    double valueAt(long rank, boolean reversed) {
        if (last < 0) {
            return Double.NaN;
        }
        if (rank == 0) {
            return reversed ? max : min;
        }
        if ((double) rank >= total) {
            return reversed ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
        }
        return quantile((reversed ? total - (double) rank - 1 : (double) rank) / total);
    }

    /** The mean of the observations between two quantiles. */
    double trimmedMean(double low, double high) {
        double start = Math.floor(total * low);
        double end = Math.ceil(total * high);
        double sum = 0;
        double count = 0;
        for (int i = 0; i <= last; i++) {
            double before = centres[i] - weights[i] / 2;
            // As in RedisBloom, a centroid that both cuts pass through counts up to the second cut from its start.
            double taken = Math.max(Math.min(weights[i] - Math.max(start - before, 0), end - before), 0);
            sum += means[i] * taken;
            count += taken;
        }
        return sum / count;
    }

    /** The weight on either side of a centroid's mean that is not spread. */
    private double exactHalf(int index) {
        return weights[index] == 1 ? 0.5 : 0;
    }

    /** How many of some ascending numbers are at most the bound. */
    private static int countUpTo(double[] numbers, double bound) {
        int low = 0;
        int high = numbers.length;
        while (low < high) {
            int middle = (low + high) >>> 1;
            if (numbers[middle] <= bound) {
                low = middle + 1;
            } else {
                high = middle;
            }
        }
        return low;
    }
}
