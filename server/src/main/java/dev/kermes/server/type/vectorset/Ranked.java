package dev.kermes.server.type.vectorset;

/** A node's number and its distance from something, packed into a long that sorts by the distance. */
final class Ranked {
    private Ranked() {}

    /** The distance must not be negative. */
    static long of(float distance, int number) {
        return (long) Float.floatToRawIntBits(distance) << Integer.SIZE | number;
    }

    static float distance(long ranked) {
        return Float.intBitsToFloat((int) (ranked >>> Integer.SIZE));
    }

    static int number(long ranked) {
        return (int) ranked;
    }
}
