package dev.kermes.server.type.timeseries;

import dev.kermes.server.memory.Memory;
import java.util.ArrayDeque;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads the samples of a series within a range and its retention, in batches, from either end. */
final class SampleCursor {
    private final ChunkReader reader = new ChunkReader(ChunkReader.BATCH);

    /** The batch is from {@link #start} up to, but without, {@link #end}. The caller may overwrite it. */
    final long[] timestamps = reader.timestamps;

    final double[] values = reader.values;
    int start;
    int end;

    /** A chunk can only be decoded forwards, so a walk backwards first notes where its batches start. */
    private final ArrayDeque<ChunkReader.Mark> marks = new ArrayDeque<>();

    private @Nullable Series series;
    private long from;
    private long to;
    private boolean reverse;
    private int nextChunk;
    private boolean inChunk;

    /** Both ends belong to the range. */
    void open(Series series, long from, long to, boolean reverse) {
        this.from = Math.max(from, series.horizon());
        this.to = to;
        this.reverse = reverse;
        this.series = this.from > to ? null : series;
        nextChunk = series.chunks.indexFor(reverse ? to : this.from);
        inChunk = false;
        marks.clear();
        start = 0;
        end = 0;
    }

    /** Returns false at the end of the range. A batch is never empty. */
    boolean fill() {
        do {
            if (!(reverse ? fillBackwards() : fillForwards())) {
                series = null;
                end = start;
                return false;
            }
            start = timestamps[0] >= from ? 0 : firstFrom(from);
            end = reader.lastTimestamp() <= to ? reader.size : firstFrom(to + 1);
        } while (start == end);
        for (int low = start, high = end - 1; reverse && low < high; low++, high--) {
            long timestamp = timestamps[low];
            double value = values[low];
            timestamps[low] = timestamps[high];
            values[low] = values[high];
            timestamps[high] = timestamp;
            values[high] = value;
        }
        return true;
    }

    /** Takes the next sample that is not NaN, if there is one. */
    @Nullable
    Sample nextNumber() {
        for (; start < end || fill(); start++) {
            if (!Double.isNaN(values[start])) {
                return new Sample(timestamps[start], values[start++]);
            }
        }
        return null;
    }

    private boolean fillForwards() {
        inChunk = inChunk && reader.hasMore() && reader.lastTimestamp() < to;
        return (inChunk || openChunk()) && reader.fill();
    }

    private boolean fillBackwards() {
        if (!marks.isEmpty()) {
            reader.rewind(marks.pop());
            return reader.fill();
        }
        if (!openChunk()) {
            return false;
        }
        ChunkReader.Mark mark = reader.mark();
        while (reader.fill() && reader.hasMore() && reader.lastTimestamp() < to) {
            if (reader.lastTimestamp() >= from) {
                marks.push(mark);
            }
            mark = reader.mark();
        }
        return true;
    }

    /** Opens the next chunk that may have samples of the range, if there is one. */
    private boolean openChunk() {
        while (series != null && nextChunk >= 0 && nextChunk < series.chunks.count()) {
            Memory memory = series.chunks.memory;
            long chunk = series.chunks.get(nextChunk);
            nextChunk += reverse ? -1 : 1;
            boolean early = Chunk.lastTimestamp(memory, chunk) < from;
            boolean late = Chunk.firstTimestamp(memory, chunk) > to;
            if (reverse ? early : late) {
                break;
            }
            if (!early && !late) {
                reader.open(memory, chunk, series.isCompressed());
                inChunk = true;
                return true;
            }
        }
        return false;
    }

    private int firstFrom(long timestamp) {
        int found = Arrays.binarySearch(timestamps, 0, reader.size, timestamp);
        return found < 0 ? ~found : found;
    }
}
