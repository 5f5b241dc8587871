package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.rdb.timeseries.DuplicatePolicy;
import dev.kermes.server.keyspace.CommandException;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;

/** Adds and removes the samples of any series. A change that is not at the end encodes the rest of one chunk again. */
final class SampleWriter {
    /** Late samples may make a chunk so much larger than the series's chunk size, before it is split. */
    private static final double TOLERANCE = 1.2;

    private final ChunkBuilder builder = new ChunkBuilder();
    private final ChunkReader reader = new ChunkReader(ChunkReader.BATCH);

    /** The next sample of the reader's batch. */
    private int next;

    /** Returns whether the sample is later than all others. The policy may refuse it, and then nothing has changed. */
    boolean put(Series series, long timestamp, double value, DuplicatePolicy policy) {
        series.assertWritable();
        ChunkList chunks = series.chunks;
        if (timestamp > chunks.lastTimestamp() || chunks.isEmpty()) {
            append(series, timestamp, value);
            return true;
        }
        int index = chunks.indexFor(timestamp);
        copyBefore(series, index, timestamp);
        boolean duplicate = hasNext() && reader.timestamps[next] == timestamp;
        builder.add(timestamp, duplicate ? resolve(reader.values[next++], value, policy) : value);
        copyRest(chunks, index);
        if (builder.storedBits() > TOLERANCE * series.chunkBytes() * Byte.SIZE && builder.count() > 1) {
            split(series, index);
        }
        return false;
    }

    /** Removes a range with both its ends, and returns how many samples it had. */
    long remove(Series series, long from, long to) {
        series.assertWritable();
        ChunkList chunks = series.chunks;
        long before = chunks.samples();
        if (before > 0 && from <= to) {
            int first = chunks.indexFor(from);
            int last = chunks.indexFor(to);
            int end = cut(series, last, from, to) ? last : last + 1;
            chunks.remove(first < last && cut(series, first, from, to) ? first + 1 : first, end);
        }
        return before - chunks.samples();
    }

    private void append(Series series, long timestamp, double value) {
        ChunkList chunks = series.chunks;
        if (!chunks.isEmpty()) {
            builder.resume(chunks.memory, chunks.get(chunks.count() - 1), series.isCompressed());
            builder.add(timestamp, value);
            if (!builder.isOverfull()) {
                chunks.extend(builder, timestamp, value);
                return;
            }
        }
        beginChunk(series, timestamp, value);
    }

    /** This is when the chunks that are past the retention go. */
    private void beginChunk(Series series, long timestamp, double value) {
        ChunkList chunks = series.chunks;
        long horizon = series.horizon();
        builder.start(series.isCompressed(), series.chunkBytes());
        builder.add(timestamp, value);
        chunks.makeRoom();
        chunks.insert(chunks.count(), builder.toNewBlock(chunks.memory));
        int old = 0;
        while (Chunk.lastTimestamp(chunks.memory, chunks.get(old)) < horizon) {
            old++;
        }
        chunks.remove(0, old);
    }

    /** Takes a range out of a chunk that has other samples too, and returns whether it is such a one. */
    private boolean cut(Series series, int index, long from, long to) {
        ChunkList chunks = series.chunks;
        long first = Chunk.firstTimestamp(chunks.memory, chunks.get(index));
        long last = Chunk.lastTimestamp(chunks.memory, chunks.get(index));
        boolean stays = first < from || last > to;
        if (stays && first <= to && last >= from) {
            copyBefore(series, index, from);
            while (hasNext() && reader.timestamps[next] <= to) {
                next++;
            }
            copyRest(chunks, index);
        }
        return stays;
    }

    /** Halves the chunk that has just been built. */
    private void split(Series series, int index) {
        ChunkList chunks = series.chunks;
        Memory memory = chunks.memory;
        int halfBits = builder.storedBits() / 2;
        int most = builder.count() - 1;
        chunks.makeRoom();
        reader.open(memory, chunks.get(index), series.isCompressed());
        next = 0;
        builder.start(series.isCompressed(), series.chunkBytes());
        while (builder.storedBits() < halfBits && builder.count() < most && hasNext()) {
            copyNext();
        }
        long earlier = builder.toNewBlock(memory);
        builder.start(series.isCompressed(), series.chunkBytes());
        try {
            copyRest(chunks, index);
        } catch (OutOfSpace e) {
            memory.free(earlier);
            throw e;
        }
        chunks.insert(index, earlier);
    }

    /** Starts a new version of a chunk, with its samples before a timestamp. */
    private void copyBefore(Series series, int index, long timestamp) {
        Memory memory = series.chunks.memory;
        long chunk = series.chunks.get(index);
        reader.open(memory, chunk, series.isCompressed());
        builder.start(series.isCompressed(), Chunk.capacity(memory, chunk));
        builder.takeBefore(timestamp, reader);
        for (next = 0; next < reader.size && reader.timestamps[next] < timestamp; ) {
            copyNext();
        }
    }

    private void copyRest(ChunkList chunks, int index) {
        while (hasNext()) {
            copyNext();
        }
        chunks.replace(index, builder.toNewBlock(chunks.memory));
    }

    private void copyNext() {
        builder.add(reader.timestamps[next], reader.values[next]);
        next++;
    }

    private boolean hasNext() {
        if (next < reader.size) {
            return true;
        }
        next = 0;
        return reader.fill();
    }

    /** A number wins over NaN, but the two cannot be compared or added. */
    private static double resolve(double old, double given, DuplicatePolicy policy) {
        boolean chooses = policy == DuplicatePolicy.FIRST || policy == DuplicatePolicy.LAST;
        if (policy == DuplicatePolicy.BLOCK || (!chooses && Double.isNaN(old) != Double.isNaN(given))) {
            throw new CommandException(
                    "ERR TSDB: Error at upsert, update is not supported when DUPLICATE_POLICY is set to BLOCK mode,"
                            + " or either current or new value is NaN and DUPLICATE_POLICY is MAX/MIN/SUM");
        }
        return switch (policy) {
            case FIRST -> Double.isNaN(old) ? given : old;
            case MIN -> old < given ? old : given;
            case MAX -> old > given ? old : given;
            case SUM -> old + given;
            default -> Double.isNaN(given) ? old : given;
        };
    }
}
