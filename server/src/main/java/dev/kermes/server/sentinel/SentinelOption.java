package dev.kermes.server.sentinel;

import java.util.Locale;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A setting that is an enum's constant, and is spelled as that is named. */
interface SentinelOption {
    String name();

    default String label() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    static <T extends SentinelOption> @Nullable T named(String word, T[] options) {
        return Stream.of(options)
                .filter(option -> option.label().equalsIgnoreCase(word))
                .findAny()
                .orElse(null);
    }
}
