package dev.kermes.server.config;

import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The value of {@code ts-compaction-policy}, such as {@code max:1M:1d;avg:1h:0:30M}. */
public final class CompactionPolicy {
    /** One rule, and the retention of its destination. */
    public record Part(String aggregator, long bucketMs, long retentionMs, long alignment) {}

    static final ValueFormat<List<Part>> FORMAT = ValueFormat.of(
            text -> Stream.of(text.split(";"))
                    .filter(part -> !part.isEmpty())
                    .map(part -> parse(part, text))
                    .toList(),
            parts -> parts.stream().map(CompactionPolicy::show).collect(Collectors.joining(";")));

    private static final Pattern AGGREGATOR =
            Pattern.compile("min|max|sum|avg|first|last|range|twa|count(nan|all)?|(std|var)\\.[ps]");
    private static final String UNITS = "dhMsm";
    private static final long[] UNIT_MS = {86_400_000, 3_600_000, 60_000, 1000, 1};
    private static final Pattern DURATION = Pattern.compile("(\\d{1,18})([" + UNITS + "])");

    private CompactionPolicy() {}

    private static Part parse(String text, String policy) {
        String[] fields = text.split(":", -1);
        String aggregator = fields[0].toLowerCase(Locale.ROOT);
        long[] times =
                Stream.of(fields).skip(1).mapToLong(CompactionPolicy::parseMs).toArray();
        if (!AGGREGATOR.matcher(aggregator).matches()
                || times.length < 2
                || times.length > 3
                || times[0] == 0
                || LongStream.of(times).anyMatch(ms -> ms < 0)) {
            throw new BadSetting("Invalid compaction policy: " + policy);
        }
        return new Part(aggregator, times[0], times[1], times.length == 3 ? times[2] : 0);
    }

    /** Negative for anything but a duration. Only 0 needs no unit. */
    private static long parseMs(String text) {
        Matcher duration = DURATION.matcher(text);
        if (!duration.matches()) {
            return text.matches("0+") ? 0 : -1;
        }
        long count = Long.parseLong(duration.group(1));
        long unitMs = UNIT_MS[UNITS.indexOf(duration.group(2))];
        return count > Long.MAX_VALUE / unitMs ? -1 : count * unitMs;
    }

    private static String show(Part part) {
        return part.aggregator + ":" + show(part.bucketMs) + ":" + show(part.retentionMs)
                + (part.alignment == 0 ? "" : ":" + show(part.alignment));
    }

    private static String show(long ms) {
        int unit = 0;
        while (ms % UNIT_MS[unit] != 0) {
            unit++;
        }
        return ms / UNIT_MS[unit] + UNITS.substring(unit, unit + 1);
    }
}
