package dev.kermes.protocol.rdb.timeseries;

/** Counts the samples of a series, and notes whether they are in order. */
final class SampleSurvey implements StoredChunk.Samples {
    private long chunks;
    private long samples;
    private long lastTimestamp = -1;
    private long lastValue;
    private boolean ordered = true;

    /** Returns false if its bits make no sense. */
    boolean add(StoredChunk chunk) {
        chunks++;
        return chunk.passTo(this);
    }

    @Override
    public void take(long timestamp, long value) {
        ordered &= timestamp > lastTimestamp;
        samples++;
        lastTimestamp = timestamp;
        lastValue = value;
    }

    boolean isOrdered() {
        return ordered;
    }

    SeriesHeader.Totals totals() {
        return new SeriesHeader.Totals(chunks, samples, Math.max(lastTimestamp, 0), Double.longBitsToDouble(lastValue));
    }
}
