package dev.kermes.server.type.topk;

/**
 * How an item wears down a bucket that another holds: each unit of its increment takes one off the count with the chance
 * {@code rate} to the power of that count. The same seed gives the same result on every machine.
 */
/*
 * An increment can be 100,000, so the units are not tried one by one. The number that fail before the next success is
 * geometric, and one draw gives it. With a rate near 1 even the successes are many, so after every few draws the count
 * falls at once by as much as the remaining units are expected to take: from c down by m, that needs the sum of
 * rate^-j over those m counts, which is rate^-c * (1 - rate^m) / (1 - rate).
 */
final class Decay {
    private static final int DRAWS_BETWEEN_LEAPS = 16;

    /** No draw can tell a smaller chance from none. */
    private static final double LEAST_CHANCE = 0x1p-80;

    private Decay() {}

    /** Returns what is left of the count, or, negated, the units with which the item takes the bucket over. */
    static long apply(double rate, long oldCount, long increment, long seed) {
        long count = oldCount;
        long units = increment;
        for (int draw = 1; units > 0; draw++) {
            double chance = power(rate, count);
            if (draw % DRAWS_BETWEEN_LEAPS == 0) {
                long fall = Math.min(expectedFall(rate, chance, units), count - 1);
                units -= rate == 1 ? fall : Math.round((1 - power(rate, fall)) / (1 - rate) / chance);
                count -= fall;
                continue;
            }
            double random = random(seed, draw);
            if (random >= chance) {
                if (units == 1 || chance == 0) {
                    break;
                }
                units -= Math.max((long) (StrictMath.log1p(-random) / StrictMath.log1p(-chance)), 1);
            }
            if (units > 0 && --count == 0) {
                return -units;
            }
            units--;
        }
        return count;
    }

    private static long expectedFall(double rate, double chance, long units) {
        double spent = (double) units * chance * (1 - rate);
        return rate == 1 || spent >= 1 ? units : (long) (StrictMath.log1p(-spent) / StrictMath.log(rate));
    }

    /** By squaring, which is quicker than the one library function that is the same everywhere. */
    private static double power(double base, long exponent) {
        double result = 1;
        double square = base;
        for (long rest = exponent; rest > 0; rest >>= 1, square *= square) {
            if (square < LEAST_CHANCE) {
                return 0;
            }
            result *= (rest & 1) == 0 ? 1 : square;
        }
        return result;
    }

    /** SplitMix64. Logs are replayed with these numbers, so they cannot be left to a library that may change them. */
    private static double random(long seed, int draw) {
        long bits = seed * 0xd1342543de82ef95L + draw * 0x9e3779b97f4a7c15L;
        bits = (bits ^ (bits >>> 30)) * 0xbf58476d1ce4e5b9L;
        bits = (bits ^ (bits >>> 27)) * 0x94d049bb133111ebL;
        return (double) ((bits ^ (bits >>> 31)) >>> 11) * 0x1p-53;
    }
}
