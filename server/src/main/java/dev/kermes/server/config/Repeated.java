package dev.kermes.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/** A directive whose lines add up, as those of {@code user} do. CONFIG GET and SET do not know it. */
public final class Repeated {
    /**
     * One line, as it was read.
     *
     * @param words those after the directive's name, in which each char stands for one byte
     * @param place the file and line, and the directive
     */
    public record Line(List<String> words, String place) {
        /** The error that stops the start over this line. */
        public BadSetting refusal(String reason) {
            return new BadSetting(place + ": " + reason);
        }
    }

    private final int minWords;
    private final int maxWords;
    private final List<Line> lines = new ArrayList<>();
    private Supplier<List<List<String>>> present =
            () -> lines.stream().map(Line::words).toList();

    Repeated(int minWords, int maxWords) {
        this.minWords = minWords;
        this.maxWords = maxWords;
    }

    /** The lines that the server was started with, in their order. */
    public List<Line> lines() {
        return List.copyOf(lines);
    }

    /** Has CONFIG REWRITE write these lines, each as its words after the name, in place of those that were read. */
    public void rewriteWith(Supplier<List<List<String>>> source) {
        present = source;
    }

    List<List<String>> present() {
        return present.get();
    }

    void add(Line line) {
        if (line.words.size() < minWords || line.words.size() > maxWords) {
            throw new BadSetting("wrong number of arguments");
        }
        lines.add(line);
    }
}
