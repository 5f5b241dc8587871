package dev.kermes.server.type.cms;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.cms.CmsShape;
import dev.kermes.server.structure.Murmur;
import dev.kermes.server.type.sketch.PagedBytes;
import dev.kermes.server.type.sketch.Sketch;
import dev.kermes.server.value.Cell;
import java.util.Arrays;
import java.util.List;

/**
 * A count-min sketch. An item has one counter in each row, chosen by a hash whose seed is the row's number, and the least
 * of them is its estimate.
 */
public final class CountMinSketch extends Sketch {
    /** Where a counter stops. */
    static final long MAX_COUNTER = 0xffffffffL;

    private static final int WIDTH = 0;
    private static final int DEPTH = 8;
    private static final int COUNT = 16;
    private static final int FIELD_BYTES = 24;

    CountMinSketch(Cell cell) {
        super(cell, FIELD_BYTES, PagedBytes.HANDLE_BYTES);
    }

    @Override
    public CmsShape shape() {
        return new CmsShape(getLong(WIDTH), getLong(DEPTH), getLong(COUNT));
    }

    @Override
    protected void create(Slice header) {
        CmsShape shape = CmsShape.ofHeader(header);
        createFields();
        putLong(WIDTH, shape.width());
        putLong(DEPTH, shape.depth());
        putLong(COUNT, shape.count());
        addPart(shape.bytes(0));
        CmsType.COUNT_MIN_SKETCH.classify(cell, shape.bytes(0));
    }

    long estimate(Slice item) {
        PagedBytes counters = part(0);
        long width = getLong(WIDTH);
        long least = MAX_COUNTER;
        for (int row = (int) getLong(DEPTH) - 1; row >= 0; row--) {
            least = Math.min(least, Integer.toUnsignedLong(memory.getInt(counter(counters, width, row, item))));
        }
        return least;
    }

    /** Returns the new estimate. */
    long increment(Slice item, long increment) {
        cell.assertWritable();
        PagedBytes counters = part(0);
        long width = getLong(WIDTH);
        long step = Math.min(increment, MAX_COUNTER);
        long least = MAX_COUNTER;
        for (int row = (int) getLong(DEPTH) - 1; row >= 0; row--) {
            long counter = counter(counters, width, row, item);
            long sum = Math.min(Integer.toUnsignedLong(memory.getInt(counter)) + step, MAX_COUNTER);
            memory.putInt(counter, (int) sum);
            least = Math.min(least, sum);
        }
        putLong(COUNT, getLong(COUNT) + increment);
        return least;
    }

    /**
     * Becomes the weighted sum of sketches of its size, of which it may be one. Returns false, with nothing changed, if
     * a sum is out of range.
     */
    boolean setToSum(List<CountMinSketch> sources, long[] weights) {
        cell.assertWritable();
        PagedBytes counters = part(0);
        long[] sums = new long[counters.restOfPage(0) / Integer.BYTES];
        long count = 0;
        try {
            for (int i = 0; i < weights.length; i++) {
                count = Math.addExact(count, Math.multiplyExact(sources.get(i).getLong(COUNT), weights[i]));
            }
            for (long offset = 0; offset < counters.length(); offset += PagedBytes.PAGE_BYTES) {
                if (count < 0 || !sumPage(sources, weights, offset, sums)) {
                    return false;
                }
            }
        } catch (ArithmeticException overflow) {
            return false;
        }
        for (long offset = 0; offset < counters.length(); offset += PagedBytes.PAGE_BYTES) {
            if (counters.length() > PagedBytes.PAGE_BYTES) {
                sumPage(sources, weights, offset, sums);
            }
            long page = counters.addressOf(offset);
            for (int i = counters.restOfPage(offset) / Integer.BYTES - 1; i >= 0; i--) {
                memory.putInt(page + (long) i * Integer.BYTES, (int) sums[i]);
            }
        }
        putLong(COUNT, count);
        return true;
    }

    /** Returns whether all the sums fit a counter. */
    private boolean sumPage(List<CountMinSketch> sources, long[] weights, long offset, long[] sums) {
        int count = part(0).restOfPage(offset) / Integer.BYTES;
        Arrays.fill(sums, 0);
        for (int source = 0; source < weights.length; source++) {
            long page = sources.get(source).part(0).addressOf(offset);
            for (int i = 0; i < count; i++) {
                long counter = Integer.toUnsignedLong(memory.getInt(page, i * Integer.BYTES));
                sums[i] = Math.addExact(sums[i], Math.multiplyExact(counter, weights[source]));
            }
        }
        long allBits = 0;
        for (long sum : sums) {
            allBits |= sum;
        }
        return (allBits & ~MAX_COUNTER) == 0;
    }

    private static long counter(PagedBytes counters, long width, int row, Slice item) {
        return counters.addressOf((row * width + Murmur.hash32(item, row) % width) * Integer.BYTES);
    }
}
