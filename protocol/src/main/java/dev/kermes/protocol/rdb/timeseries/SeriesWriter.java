package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import org.jspecify.annotations.Nullable;

/** Writes one series as RedisTimeSeries's module data, from the chunks that {@link SeriesReader} describes. */
public final class SeriesWriter implements ModuleFormat.Assembler {
    private final ModuleOutput out;
    private final @Nullable SampleSurvey survey;
    private @Nullable SeriesHeader header;
    private long missingChunks;

    /** A series from the server's own memory need not have its samples {@code checked}. */
    public SeriesWriter(ModuleOutput out, boolean checked) {
        this.out = out;
        survey = checked ? new SampleSurvey() : null;
    }

    @Override
    public boolean add(Slice chunk) {
        if (header == null) {
            SeriesHeader parsed = SeriesHeader.of(chunk);
            if (parsed != null) {
                begin(parsed);
            }
            return parsed != null;
        }
        StoredChunk samples = StoredChunk.of(chunk, header.settings().compressed());
        if (samples == null
                || samples.count() == 0
                || missingChunks == 0
                || (survey != null && !(survey.add(samples) && survey.isOrdered()))) {
            return false;
        }
        write(samples);
        return true;
    }

    @Override
    public boolean isWhole() {
        return header != null
                && missingChunks == 0
                && (survey == null || survey.totals().equals(header.totals()));
    }

    /** Redis wants a chunk even in a series with no samples. */
    private void begin(SeriesHeader parsed) {
        header = parsed;
        missingChunks = Math.max(parsed.totals().chunks(), 1);
        out.beginModuleValue(SeriesReader.FORMAT, SeriesHeader.VERSION);
        parsed.write(out, missingChunks);
        if (parsed.totals().chunks() == 0) {
            write(new StoredChunk(
                    parsed.settings().compressed(), parsed.settings().chunkBytes()));
        }
    }

    private void write(StoredChunk chunk) {
        chunk.write(out);
        if (--missingChunks == 0) {
            out.endModuleValue();
        }
    }
}
