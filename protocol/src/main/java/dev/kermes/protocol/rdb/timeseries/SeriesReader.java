package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleInput;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Reads RedisTimeSeries's module data of any version. It passes on a {@link SeriesHeader} and then each {@link
 * StoredChunk} that has samples. A first pass checks every sample, and counts them.
 */
public final class SeriesReader implements ModuleFormat.Contents {
    public static final ModuleFormat FORMAT = new ModuleFormat(
            "TSDB-TYPE", "a time series", null, "TS.INFO", SeriesReader::read, out -> new SeriesWriter(out, true));

    /** The cursor of the header. The chunks have those after it. */
    public static final long HEADER_CURSOR = 0;

    private interface ChunkVisitor {
        void take(StoredChunk chunk) throws IOException;
    }

    private final ModuleInput in;
    private final int version;
    private final SeriesHeader stored;
    private final long chunksPosition;
    private final SampleSurvey survey = new SampleSurvey();
    private long cursor = HEADER_CURSOR;

    private SeriesReader(ModuleInput in, int version, SeriesHeader stored) {
        this.in = in;
        this.version = version;
        this.stored = stored;
        chunksPosition = in.position();
    }

    @Override
    public long elements() {
        return survey.totals().samples();
    }

    @Override
    public void passTo(ModuleFormat.Chunks chunks) throws IOException {
        chunks.take(HEADER_CURSOR, stored.withTotals(survey.totals()).toChunk());
        in.seek(chunksPosition);
        readChunks(chunk -> chunks.take(++cursor, chunk.toChunk()));
    }

    /** Redis can be led to store samples out of order, and loads them again. Such a series is kept as it is. */
    private static @Nullable SeriesReader read(ModuleInput in, int version) throws IOException {
        SeriesHeader header = version > SeriesHeader.VERSION ? null : SeriesHeader.read(in, version);
        if (header == null) {
            return null;
        }
        SeriesReader reader = new SeriesReader(in, version, header);
        boolean known =
                reader.readChunks(chunk -> in.check(reader.survey.add(chunk), "has a chunk that cannot be decoded"));
        return known && reader.survey.isOrdered() ? reader : null;
    }

    /** Returns false if their layout is not a known one. */
    private boolean readChunks(ChunkVisitor visitor) throws IOException {
        SeriesSettings settings = stored.settings();
        for (long left = stored.totals().chunks(); left > 0; ) {
            StoredChunk chunk;
            if (version >= SeriesHeader.FIRST_WITH_CHUNKS) {
                chunk = StoredChunk.read(in, settings.compressed(), true);
                left--;
            } else {
                chunk = new StoredChunk(settings.compressed(), settings.chunkBytes());
                do {
                    chunk.add(in.unsigned(), Double.doubleToLongBits(in.decimal()));
                } while (--left > 0 && !chunk.isFull());
            }
            if (chunk == null) {
                return false;
            }
            if (chunk.count() > 0) {
                visitor.take(chunk);
            }
        }
        in.end();
        return true;
    }
}
