package dev.kermes.shell.pipe;

import java.util.function.Consumer;

/** The replies and errors of a load. Only the thread that reads replies counts, so the progress line may lag. */
final class PipeCounters {
    final Consumer<String> warnings;
    long replies;
    long errors;

    PipeCounters(Consumer<String> warnings) {
        this.warnings = warnings;
    }

    void onError(String line) {
        errors++;
        warnings.accept(line);
    }
}
