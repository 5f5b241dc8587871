package dev.kermes.server.type.timeseries;

import static dev.kermes.server.type.timeseries.TimeSeriesType.TIME_SERIES;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.HashSlot;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.Aggregator;
import dev.kermes.protocol.rdb.timeseries.DuplicatePolicy;
import dev.kermes.protocol.rdb.timeseries.Rule;
import dev.kermes.protocol.rdb.timeseries.SeriesSettings;
import dev.kermes.server.config.CompactionPolicy;
import dev.kermes.server.config.Config;
import dev.kermes.server.keyspace.Edit;
import dev.kermes.server.keyspace.Event;
import dev.kermes.server.keyspace.Keyspace;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;

/** Makes new series. Each is logged with all its settings, since the directives may be others where it is replayed. */
final class SeriesCreation {
    private final Config config;

    SeriesCreation(Config config) {
        this.config = config;
    }

    /** Only the destinations that the compaction policy makes follow {@code ts-encoding}, as in Redis. */
    SeriesSettings defaults() {
        return new SeriesSettings(
                config.tsRetentionPolicy.get(),
                config.tsChunkSizeBytes.get().intValue(),
                true,
                DuplicatePolicy.valueOf(config.tsDuplicatePolicy.get().toUpperCase(Locale.ROOT)),
                config.tsIgnoreMaxTimeDiff.get(),
                config.tsIgnoreMaxValDiff.get());
    }

    /** For a key that is absent. */
    static void create(Keyspace keys, Slice key, SeriesSettings settings, List<Slice> labels, Event event) {
        try (Edit<Series> edit = keys.editOrCreate(key, TIME_SERIES)) {
            edit.value().create(settings, labels);
            edit.changed(event);
        }
        if (keys.effects().isLogging()) {
            List<Slice> words = new ArrayList<>(List.of(key));
            Stream.of(
                            "RETENTION",
                            Long.toString(settings.retentionMs()),
                            "ENCODING",
                            settings.compressed() ? "COMPRESSED" : "UNCOMPRESSED",
                            "CHUNK_SIZE",
                            Integer.toString(settings.chunkBytes()),
                            "DUPLICATE_POLICY",
                            settings.policy().name(),
                            "IGNORE",
                            Long.toString(settings.ignoreMs()),
                            Doubles.format(settings.ignoreDifference()),
                            "LABELS")
                    .forEach(word -> words.add(Slice.of(word)));
            words.addAll(labels);
            keys.effects().log("TS.CREATE", words);
        }
    }

    /** Makes the series for a first sample, with the rules of the compaction policy. It logs several commands. */
    void createForSample(Keyspace keys, Slice key, Options options) {
        List<Slice> labels = SeriesOptions.labels(options);
        create(keys, key, SeriesOptions.settings(options, defaults()), labels, Event.UNANNOUNCED);
        for (CompactionPolicy.Part part : config.tsCompactionPolicy.get()) {
            String aggregator = part.aggregator().toUpperCase(Locale.ROOT);
            Slice name = Slice.of(key + "_" + aggregator + "_" + part.bucketMs()
                    + (part.alignment() == 0 ? "" : "_" + part.alignment()));
            if ((config.clusterEnabled.get() && HashSlot.of(name) != HashSlot.of(key))
                    || keys.findUnnamed(name) != null) {
                continue;
            }
            List<Slice> ownLabels = new ArrayList<>(labels);
            ownLabels.addAll(List.of(
                    Slice.of("aggregation"), Slice.of(aggregator), Slice.of("time_bucket"), Slice.of(part.bucketMs())));
            boolean compressed = config.tsEncoding.get().equals("compressed");
            create(
                    keys,
                    name,
                    new SeriesSettings(
                            part.retentionMs(),
                            defaults().chunkBytes(),
                            compressed,
                            defaults().policy(),
                            0,
                            0),
                    ownLabels,
                    Event.UNANNOUNCED);
            Rule rule = Compaction.newRule(
                    name,
                    Objects.requireNonNull(Aggregator.named(Slice.of(aggregator))),
                    new Buckets(part.bucketMs(), part.alignment()));
            RuleCommands.add(keys, key, rule, Event.UNANNOUNCED, Event.UNANNOUNCED);
            keys.effects()
                    .log(
                            "TS.CREATERULE",
                            key,
                            name,
                            Slice.of("AGGREGATION"),
                            Slice.of(aggregator),
                            Slice.of(part.bucketMs()),
                            Slice.of(part.alignment()));
        }
    }
}
