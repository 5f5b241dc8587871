package dev.kermes.protocol.rdb;

import dev.kermes.protocol.rdb.bloom.BloomReader;
import dev.kermes.protocol.rdb.cms.CmsShape;
import dev.kermes.protocol.rdb.cuckoo.CuckooShape;
import dev.kermes.protocol.rdb.json.DocumentReader;
import dev.kermes.protocol.rdb.module.ModuleFormat;
import dev.kermes.protocol.rdb.tdigest.TDigestShape;
import dev.kermes.protocol.rdb.timeseries.SeriesReader;
import dev.kermes.protocol.rdb.topk.TopKReader;
import dev.kermes.protocol.rdb.vectorset.VectorSetReader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The types of modules whose values can be read. A new one adds its line here. */
public final class ModuleFormats {
    private static final List<ModuleFormat> ALL = List.of(
            BloomReader.FORMAT,
            CuckooShape.FORMAT,
            CmsShape.FORMAT,
            TopKReader.FORMAT,
            TDigestShape.FORMAT,
            DocumentReader.FORMAT,
            SeriesReader.FORMAT,
            VectorSetReader.FORMAT);

    private ModuleFormats() {}

    public static @Nullable ModuleFormat named(String name) {
        return ALL.stream()
                .filter(format -> format.name().equals(name))
                .findAny()
                .orElse(null);
    }
}
