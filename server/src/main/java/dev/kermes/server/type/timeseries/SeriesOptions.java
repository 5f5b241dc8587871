package dev.kermes.server.type.timeseries;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.timeseries.DuplicatePolicy;
import dev.kermes.protocol.rdb.timeseries.SeriesSettings;
import dev.kermes.server.keyspace.CommandException;
import java.util.List;

/** Reads the options that describe a series. */
final class SeriesOptions {
    private static final int SMALLEST_CHUNK = 48;
    private static final int LARGEST_CHUNK = 1 << 20;

    private SeriesOptions() {}

    /** What the options do not name stays as it is given. */
    static SeriesSettings settings(Options options, SeriesSettings given) {
        long retentionMs = retentionMs(options, given.retentionMs());
        int chunkBytes = chunkBytes(options, given.chunkBytes());
        boolean compressed = isCompressed(options, given.compressed());
        DuplicatePolicy policy = policy(options, "DUPLICATE_POLICY", given.policy());
        int at = options.find("IGNORE");
        String error = "ERR TSDB: Couldn't parse IGNORE";
        long ignoreMs = at == Options.ABSENT ? given.ignoreMs() : options.integer(at + 1, error);
        double ignoreDifference = at == Options.ABSENT ? given.ignoreDifference() : options.decimal(at + 2, error);
        if (ignoreMs < 0 || ignoreDifference < 0) {
            throw new CommandException("ERR TSDB: IGNORE arguments cannot be negative");
        }
        return new SeriesSettings(retentionMs, chunkBytes, compressed, policy, ignoreMs, ignoreDifference);
    }

    /** Names and values in turn. A value has none of the signs that make a list in a filter. */
    static List<Slice> labels(Options options) {
        int at = options.find("LABELS");
        List<Slice> labels = at == Options.ABSENT
                ? List.of()
                : options.args().range(at + 1, options.end() - (options.end() - at - 1) % 2);
        for (int i = 0; i < labels.size(); i++) {
            if (labels.get(i).length() == 0
                    || (i % 2 == 1
                            && labels.get(i)
                                    .toString()
                                    .chars()
                                    .anyMatch(sign -> sign == '(' || sign == ')' || sign == ','))) {
                throw new CommandException("ERR TSDB: Couldn't parse LABELS");
            }
        }
        return labels;
    }

    static DuplicatePolicy policy(Options options, String keyword, DuplicatePolicy given) {
        int at = options.find(keyword);
        DuplicatePolicy policy = at == Options.ABSENT
                ? given
                : DuplicatePolicy.named(options.word(at + 1, "ERR TSDB: Couldn't parse DUPLICATE_POLICY"));
        if (policy == null) {
            throw new CommandException("ERR TSDB: Unknown DUPLICATE_POLICY");
        }
        return policy;
    }

    private static long retentionMs(Options options, long given) {
        int at = options.find("RETENTION");
        long retentionMs = at == Options.ABSENT ? given : options.integer(at + 1, "ERR TSDB: Couldn't parse RETENTION");
        if (retentionMs < 0) {
            throw new CommandException("TSDB: Couldn't parse RETENTION");
        }
        return retentionMs;
    }

    private static int chunkBytes(Options options, int given) {
        int at = options.find("CHUNK_SIZE");
        if (at == Options.ABSENT) {
            return given;
        }
        long bytes = options.integer(at + 1, "ERR TSDB: Couldn't parse CHUNK_SIZE");
        if (bytes < SMALLEST_CHUNK || bytes > LARGEST_CHUNK || bytes % 8 != 0) {
            throw new CommandException(
                    "ERR TSDB: CHUNK_SIZE value must be a multiple of 8 in the range [48 .. 1048576]");
        }
        return (int) bytes;
    }

    /** Old clients leave out the word ENCODING. */
    private static boolean isCompressed(Options options, boolean given) {
        int at = options.find("ENCODING");
        if (at == Options.ABSENT) {
            return options.has("COMPRESSED") || (given && !options.has("UNCOMPRESSED"));
        }
        return switch (options.choiceAfter(at)) {
            case "COMPRESSED" -> true;
            case "UNCOMPRESSED" -> false;
            default -> throw new CommandException("ERR TSDB: unknown ENCODING parameter");
        };
    }
}
