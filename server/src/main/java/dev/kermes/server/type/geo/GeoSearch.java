package dev.kermes.server.type.geo;

import static dev.kermes.server.type.geo.GeoPoint.GRID_BITS;
import static dev.kermes.server.type.geo.GeoPoint.MAX_LATITUDE;
import static dev.kermes.server.type.geo.GeoPoint.MAX_LONGITUDE;

import dev.kermes.protocol.Slice;
import dev.kermes.server.type.zset.ZSetValue;
import dev.kermes.server.value.Elements;
import java.nio.DoubleBuffer;
import java.util.Arrays;

/**
 * Finds the members of a sorted set that lie in a region.
 *
 * <p>The region's bounds are covered with squares of about its own size. Each is a range of scores, and so of ranks. A
 * range with many members is halved, which halves its area, and a half outside the bounds is dropped unread. The work
 * thus follows the members in or near the region, not the set.
 *
 * <p>Clients see the order of an unsorted search, and with ANY it decides the result. So the squares have the size that
 * Redis gives them, and come in its order: the centre's, then its eight neighbours. Redis stops there, and so misses
 * members when a region is near a pole. Here the remaining squares follow.
 */
final class GeoSearch implements Elements {
    /** Takes the members in the region. */
    interface Finds {
        /** The slice is valid only during the call. */
        void add(Slice member, double score, double metres);
    }

    private static final long LINES = 1L << GRID_BITS;
    private static final double HALF_EQUATOR_METRES = 20037726.37;

    /** The steps east and north to the first nine squares. */
    private static final int[][] NEAREST = {{0, 0}, {0, 1}, {0, -1}, {1, 0}, {-1, 0}, {1, 1}, {-1, 1}, {1, -1}, {-1, -1}
    };

    /** Reading so many members costs about as much as halving their range. */
    private static final int FEW = 32;

    private final ZSetValue set;
    private final GeoShape region;
    private final Finds finds;
    private long wanted;

    // The bounds in the grid, inclusive. Columns beyond either end wrap around.
    private final long west;
    private final long east;
    private final long south;
    private final long north;

    /** Of the members that one selection has found, and how many of those have been passed on. */
    private final DoubleBuffer distances = DoubleBuffer.allocate(FEW);

    private int passed;

    private long[] visited = new long[NEAREST.length];
    private int visitedCount;

    private GeoSearch(ZSetValue set, GeoShape region, long wanted, Finds finds) {
        this.set = set;
        this.region = region;
        this.wanted = wanted;
        this.finds = finds;
        GeoPoint centre = region.centre();
        double across = region.longitudeReach();
        // One more line on each side allows for rounding.
        west = GeoPoint.line(centre.longitude() - across, MAX_LONGITUDE) - 1;
        east = GeoPoint.line(centre.longitude() + across, MAX_LONGITUDE) + 1;
        south = Math.max(GeoPoint.line(centre.latitude() - region.latitudeReach(), MAX_LATITUDE) - 1, 0);
        north = GeoPoint.line(centre.latitude() + region.latitudeReach(), MAX_LATITUDE) + 1;
    }

    /** Stops after {@code wanted} members. */
    static void run(ZSetValue set, GeoShape region, long wanted, Finds finds) {
        new GeoSearch(set, region, wanted, finds).run();
    }

    private void run() {
        long column = GeoPoint.line(region.centre().longitude(), MAX_LONGITUDE);
        long row = GeoPoint.line(region.centre().latitude(), MAX_LATITUDE);
        int sideBits = sideBits(column, row);
        for (int[] step : NEAREST) {
            searchSquare((column >> sideBits) + step[0], (row >> sideBits) + step[1], sideBits);
        }
        for (long y = south >> sideBits; y <= Math.min(north, LINES - 1) >> sideBits; y++) {
            for (long x = west >> sideBits; x <= east >> sideBits; x++) {
                searchSquare(x, y, sideBits);
            }
        }
        if (west <= 0 || east >= LINES || north >= LINES) {
            // Places on the very edge of the map have scores beyond the grid's.
            for (long beyond = 1; beyond <= 3; beyond++) {
                search(beyond << (2 * GRID_BITS), 2 * GRID_BITS);
            }
        }
    }

    /** A square's side is 2 to this power, in lines of the grid. */
    private int sideBits(long column, long row) {
        int bits = GRID_BITS + 1;
        for (double reach = region.reach(); reach < HALF_EQUATOR_METRES && bits > -2; reach *= 2) {
            bits--;
        }
        double latitude = Math.abs(region.centre().latitude());
        bits += latitude > 80 ? 2 : latitude > 66 ? 1 : 0;
        bits = Math.max(0, Math.min(bits, GRID_BITS - 1));
        boolean snug = isWithinNeighbours(column, west + 1, east - 1, bits)
                && isWithinNeighbours(row, south + 1, north - 1, bits);
        return snug ? bits : Math.min(bits + 1, GRID_BITS - 1);
    }

    private static boolean isWithinNeighbours(long centre, long low, long high, int bits) {
        long square = centre >> bits;
        return square > 0 && square + 1 < LINES >> bits && low >> bits >= square - 1 && high >> bits <= square + 1;
    }

    private void searchSquare(long x, long y, int sideBits) {
        long first = GeoPoint.cell((x << sideBits) & (LINES - 1), (y << sideBits) & (LINES - 1));
        for (int i = 0; i < visitedCount; i++) {
            if (visited[i] == first) {
                return;
            }
        }
        if (visitedCount == visited.length) {
            visited = Arrays.copyOf(visited, 2 * visitedCount);
        }
        visited[visitedCount++] = first;
        search(first, 2 * sideBits);
    }

    /** Searches the 2^bits scores from {@code first} on. */
    private void search(long first, int bits) {
        if (wanted > 0 && touchesBounds(first, bits)) {
            search(first, bits, rankOf(first), rankOf(first + (1L << bits)));
        }
    }

    private void search(long first, int bits, long firstRank, long endRank) {
        if (wanted == 0 || !touchesBounds(first, bits)) {
            return;
        }
        if (endRank - firstRank > FEW && bits > 0) {
            long middle = first + (1L << (bits - 1));
            long middleRank = rankOf(middle);
            search(first, bits - 1, firstRank, middleRank);
            search(middle, bits - 1, middleRank, endRank);
            return;
        }
        for (long rank = firstRank; rank < endRank && wanted > 0; rank += FEW) {
            distances.clear();
            passed = 0;
            set.select(rank, (int) Math.min(FEW, endRank - rank), this::isWanted, this);
        }
    }

    private boolean isWanted(double score) {
        double metres = wanted > 0 && touchesBounds((long) score, 0) ? region.locate(GeoPoint.of(score)) : Double.NaN;
        if (Double.isNaN(metres)) {
            return false;
        }
        wanted--;
        distances.put(metres);
        return true;
    }

    @Override
    public void scored(Slice member, double score) {
        finds.add(member, score, distances.get(passed++));
    }

    private boolean touchesBounds(long first, int bits) {
        long column = Math.min(GeoPoint.column(first), LINES);
        long row = Math.min(GeoPoint.row(first), LINES);
        long columns = 1L << (bits / 2);
        long rows = 1L << ((bits + 1) / 2);
        long pastWest = (column + columns - 1 - west) & (LINES - 1);
        return row <= north && row + rows > south && pastWest < east - west + columns;
    }

    private long rankOf(long score) {
        return set.countBelow((double) score, false);
    }
}
