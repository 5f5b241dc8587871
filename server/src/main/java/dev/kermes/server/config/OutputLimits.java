package dev.kermes.server.config;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The value of {@code client-output-buffer-limit}: how many unread bytes each class of client may have. */
public record OutputLimits(Limit normal, Limit replica, Limit pubsub) {
    /** A client is closed above the hard limit, or above the soft one for longer than the seconds. 0 is no limit. */
    public record Limit(long hardBytes, long softBytes, long softSeconds) {
        @Override
        public String toString() {
            return hardBytes + " " + softBytes + " " + softSeconds;
        }
    }

    private static final Limit NONE = new Limit(0, 0, 0);

    static final ValueFormat<OutputLimits> FORMAT = new ValueFormat<>(
            OutputLimits::parse,
            limits -> "normal " + limits.normal + " slave " + limits.replica + " pubsub " + limits.pubsub,
            true);

    private static OutputLimits parse(String text, @Nullable OutputLimits present) {
        List<String> words = ValueFormat.words(text);
        if (words.size() % 4 != 0) {
            throw new BadSetting("Wrong number of arguments in buffer limit configuration.");
        }
        OutputLimits limits = present == null ? new OutputLimits(NONE, NONE, NONE) : present;
        for (int i = 0; i < words.size(); i += 4) {
            Limit limit = limit(words.subList(i + 1, i + 4));
            limits = switch (words.get(i).toLowerCase(Locale.ROOT)) {
                case "normal" -> new OutputLimits(limit, limits.replica, limits.pubsub);
                case "replica", "slave" -> new OutputLimits(limits.normal, limit, limits.pubsub);
                case "pubsub" -> new OutputLimits(limits.normal, limits.replica, limit);
                default -> throw new BadSetting("Invalid client class specified in buffer limit configuration.");
            };
        }
        return limits;
    }

    private static Limit limit(List<String> words) {
        try {
            long seconds = ValueFormat.COUNT.parser().parse(words.get(2), null);
            return new Limit(ValueFormat.bytes(words.get(0)), ValueFormat.bytes(words.get(1)), seconds);
        } catch (BadSetting e) {
            throw new BadSetting("Error in hard, soft or soft_seconds setting in buffer limit configuration.");
        }
    }
}
