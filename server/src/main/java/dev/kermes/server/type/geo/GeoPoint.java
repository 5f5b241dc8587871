package dev.kermes.server.type.geo;

/**
 * A point on the Earth, in degrees. As the score of a member it is a cell in a grid of 2^26 columns and rows, with the
 * bits of the two numbers interleaved, so that each square of the grid is one range of scores. The constants, and the
 * order of the arithmetic, give Redis's digits.
 */
record GeoPoint(double longitude, double latitude) {
    static final int GRID_BITS = 26;
    static final double MAX_LONGITUDE = 180;

    /** Where the Web Mercator map ends. */
    static final double MAX_LATITUDE = 85.05112878;

    static final double EARTH_RADIUS_METRES = 6372797.560856;
    static final double RADIANS = Math.PI / 180;

    private static final String GEOHASH_DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";

    /** Each keeps groups of 1, 2, 4 ... 32 bits, with gaps as wide between them. */
    private static final long[] GROUPS = {
        0x5555555555555555L,
        0x3333333333333333L,
        0x0f0f0f0f0f0f0f0fL,
        0x00ff00ff00ff00ffL,
        0x0000ffff0000ffffL,
        0x00000000ffffffffL
    };

    /** The middle of the score's cell. Any score gives some place. */
    static GeoPoint of(double score) {
        long cell = (long) Math.max(score, 0);
        return new GeoPoint(middle(column(cell), MAX_LONGITUDE), middle(row(cell), MAX_LATITUDE));
    }

    boolean isOnMap() {
        return Math.abs(longitude) <= MAX_LONGITUDE && Math.abs(latitude) <= MAX_LATITUDE;
    }

    /** A place on the eastern or northern edge of the map gets a column or row just beyond the grid. */
    long score() {
        return cell(line(longitude, MAX_LONGITUDE), line(latitude, MAX_LATITUDE));
    }

    /** The standard geohash, whose grid reaches the poles. The 52 bits fill ten of its eleven digits. */
    String geohash() {
        long cell = cell(line(longitude, MAX_LONGITUDE), line(latitude, 90));
        StringBuilder digits = new StringBuilder();
        for (int shift = 2 * GRID_BITS - 5; shift >= 0; shift -= 5) {
            digits.append(GEOHASH_DIGITS.charAt((int) (cell >> shift) & 31));
        }
        return digits.append('0').toString();
    }

    /** Along a great circle, by the haversine formula. */
    double metresTo(GeoPoint other) {
        double across = Math.sin((other.longitude * RADIANS - longitude * RADIANS) / 2);
        if (across == 0) {
            return metresToLatitudeOf(other);
        }
        double up = Math.sin((other.latitude * RADIANS - latitude * RADIANS) / 2);
        double haversine =
                up * up + Math.cos(latitude * RADIANS) * Math.cos(other.latitude * RADIANS) * across * across;
        return 2 * EARTH_RADIUS_METRES * arcsine(Math.min(Math.sqrt(haversine), 1));
    }

    /** Java 17 leaves the JVM for this, which would be much of a search's time. Up to 200 km, five terms are exact. */
    private static double arcsine(double x) {
        double square = x * x;
        return x > 1.0 / 64
                ? Math.asin(x)
                : x + x * square * (1.0 / 6 + square * (3.0 / 40 + square * (5.0 / 112 + square * (35.0 / 1152))));
    }

    double metresToLatitudeOf(GeoPoint other) {
        return EARTH_RADIUS_METRES * Math.abs(other.latitude * RADIANS - latitude * RADIANS);
    }

    /** The column or row in which so many degrees lie, on an axis from {@code -max} to {@code max}. */
    static long line(double degrees, double max) {
        return (long) Math.floor((degrees + max) / (2 * max) * (1 << GRID_BITS));
    }

    static long cell(long column, long row) {
        return spread(column) << 1 | spread(row);
    }

    static long column(long cell) {
        return row(cell >>> 1);
    }

    static long row(long cell) {
        long bits = cell & GROUPS[0];
        for (int i = 1; i < GROUPS.length; i++) {
            bits = (bits | bits >>> (1 << (i - 1))) & GROUPS[i];
        }
        return bits;
    }

    private static long spread(long line) {
        long bits = line;
        for (int i = GROUPS.length - 2; i >= 0; i--) {
            bits = (bits | bits << (1 << i)) & GROUPS[i];
        }
        return bits;
    }

    private static double middle(long line, double max) {
        return Math.min((edge(line, max) + edge(line + 1, max)) / 2, max);
    }

    private static double edge(long line, double max) {
        return -max + (double) line / (1 << GRID_BITS) * (2 * max);
    }
}
