package dev.kermes.data.report;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.SeriesHeader;
import dev.kermes.protocol.rdb.timeseries.SeriesReader;
import dev.kermes.protocol.rdb.timeseries.StoredChunk;
import java.util.Objects;

/** Estimates what RedisTimeSeries takes for a series. Every chunk has its whole capacity, and there is at least one. */
final class SeriesModel {
    private static final int SERIES = 250;
    private static final long CHUNK = 200;
    private static final int RULE = 100;
    private static final int LABEL_WORD = 32;

    private boolean compressed;

    /** Takes the next part of the series, and returns its bytes. */
    long bytesOf(long cursor, Slice chunk) {
        if (cursor != SeriesReader.HEADER_CURSOR) {
            return CHUNK
                    + Objects.requireNonNull(StoredChunk.of(chunk, compressed)).capacity();
        }
        SeriesHeader header = Objects.requireNonNull(SeriesHeader.of(chunk));
        compressed = header.settings().compressed();
        return SERIES
                + (header.totals().chunks() == 0 ? CHUNK + header.settings().chunkBytes() : 0)
                + (long) RULE * header.rules().size()
                + header.labels().stream()
                        .mapToLong(word -> LABEL_WORD + word.length())
                        .sum();
    }
}
