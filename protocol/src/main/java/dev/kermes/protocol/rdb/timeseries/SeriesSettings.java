package dev.kermes.protocol.rdb.timeseries;

/**
 * The options of a series.
 *
 * @param retentionMs how far before its last sample a series keeps others, or 0 for ever
 * @param ignoreMs with {@code ignoreDifference}, how close to the last sample a new one is dropped
 */
public record SeriesSettings(
        long retentionMs,
        int chunkBytes,
        boolean compressed,
        DuplicatePolicy policy,
        long ignoreMs,
        double ignoreDifference) {}
