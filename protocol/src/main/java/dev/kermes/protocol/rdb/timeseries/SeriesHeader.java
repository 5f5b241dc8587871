package dev.kermes.protocol.rdb.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.module.ModuleInput;
import dev.kermes.protocol.rdb.module.ModuleOutput;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * All of a series that a file holds before its chunks.
 *
 * @param key the name of its own key, which Redis takes from here
 * @param labels names and values in turn
 * @param source the series that has a rule to this one
 */
public record SeriesHeader(
        Slice key,
        SeriesSettings settings,
        Totals totals,
        List<Slice> labels,
        @Nullable Slice source,
        List<Rule> rules) {
    /** What follows from the samples. No chunk that counts here is empty. */
    public record Totals(long chunks, long samples, long lastTimestamp, double lastValue) {}

    static final int VERSION = 9;
    static final int FIRST_WITH_CHUNKS = 2;

    private static final int FIRST_WITH_OPTIONS = 1;
    private static final int FIRST_WITH_POLICY = 3;
    private static final int FIRST_WITH_IGNORE = 8;
    private static final int UNCOMPRESSED = 1;
    private static final int COMPRESSED = 2;

    /** Null if the chunk is no header. */
    public static @Nullable SeriesHeader of(Slice chunk) {
        return Items.unpack(chunk, in -> read(in, VERSION));
    }

    public Slice toChunk() {
        return Items.pack(out -> write(out, totals.chunks));
    }

    public SeriesHeader withKey(Slice otherKey) {
        return new SeriesHeader(otherKey, settings, totals, labels, source, rules);
    }

    public SeriesHeader withoutRules() {
        return new SeriesHeader(key, settings, totals, labels, null, List.of());
    }

    public SeriesHeader withTotals(Totals counted) {
        return new SeriesHeader(key, settings, counted, labels, source, rules);
    }

    /** Before there were chunks, it takes each sample for one. Returns null for what no known release writes. */
    static @Nullable SeriesHeader read(ModuleInput in, int version) throws IOException {
        boolean chunked = version >= FIRST_WITH_CHUNKS;
        Slice key = Items.whole(in);
        long retentionMs = in.unsigned();
        long chunkBytes = in.unsigned() * (chunked ? 1 : StoredChunk.SAMPLE_BYTES);
        long options = version >= FIRST_WITH_OPTIONS ? in.unsigned() : UNCOMPRESSED;
        long lastTimestamp = chunked ? in.unsigned() : 0;
        double lastValue = chunked ? in.decimal() : 0;
        long samples = chunked ? in.unsigned() : 0;
        long policy = version >= FIRST_WITH_POLICY ? in.unsigned() : 0;
        Slice source = chunked && in.unsigned() != 0 ? Items.whole(in) : null;
        long ignoreMs = version >= FIRST_WITH_IGNORE ? in.unsigned() : 0;
        double ignoreDifference = version >= FIRST_WITH_IGNORE ? in.decimal() : 0;
        in.check(
                retentionMs >= 0 && chunkBytes > 0 && policy >= 0 && ignoreMs >= 0 && ignoreDifference >= 0,
                "has impossible options");
        if (chunkBytes > StoredChunk.MAX_BYTES / 2 || policy >= DuplicatePolicy.ALL.size()) {
            return null;
        }
        List<Slice> labels = new ArrayList<>();
        for (long left = count(in); left > 0; left--) {
            labels.add(Items.whole(in));
            labels.add(Items.whole(in));
        }
        List<Rule> rules = new ArrayList<>();
        for (long left = count(in); left > 0; left--) {
            Rule rule = Rule.read(in, version);
            if (rule == null) {
                return null;
            }
            rules.add(rule);
        }
        SeriesSettings settings = new SeriesSettings(
                retentionMs,
                (int) chunkBytes,
                (options & UNCOMPRESSED) == 0,
                DuplicatePolicy.numbered((int) policy),
                ignoreMs,
                ignoreDifference);
        return new SeriesHeader(
                key, settings, new Totals(count(in), samples, lastTimestamp, lastValue), labels, source, rules);
    }

    void write(ModuleOutput out, long chunks) {
        Items.write(key, out);
        out.unsignedItem(settings.retentionMs());
        out.unsignedItem(settings.chunkBytes());
        out.unsignedItem(settings.compressed() ? COMPRESSED : UNCOMPRESSED);
        out.unsignedItem(totals.lastTimestamp);
        out.decimalItem(totals.lastValue);
        out.unsignedItem(totals.samples);
        out.unsignedItem(settings.policy().number());
        out.unsignedItem(source == null ? 0 : 1);
        if (source != null) {
            Items.write(source, out);
        }
        out.unsignedItem(settings.ignoreMs());
        out.decimalItem(settings.ignoreDifference());
        out.unsignedItem(labels.size() / 2);
        labels.forEach(word -> Items.write(word, out));
        out.unsignedItem(rules.size());
        rules.forEach(rule -> rule.write(out));
        out.unsignedItem(chunks);
    }

    private static long count(ModuleInput in) throws IOException {
        long count = in.unsigned();
        in.check(count >= 0, "has an impossible count");
        return count;
    }
}
