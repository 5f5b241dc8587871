package dev.kermes.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A directive whose lines add up, as those of {@code user} do. CONFIG GET and SET do not know it. */
public final class Repeated implements Directive {
    /**
     * One line, as it was read.
     *
     * @param words those after the directive's name, in which each char stands for one byte
     * @param place the file and line, and the directive
     */
    public record Line(List<String> words, String place) {
        /** The file that it stands in. Empty for an option. */
        public String file() {
            return place.substring(0, Math.max(0, place.lastIndexOf(", line ")));
        }

        /** The error that stops the start over this line. */
        public BadSetting refusal(String reason) {
            return new BadSetting(place + ": " + reason);
        }
    }

    private final String name;
    private final int minWords;
    private final int maxWords;
    private final String meaning;
    private final List<Line> lines = new ArrayList<>();
    private @Nullable Supplier<List<List<String>>> owner;
    private List<List<String>> atStart = List.of();

    Repeated(String name, int minWords, int maxWords, String meaning) {
        this.name = name;
        this.minWords = minWords;
        this.maxWords = maxWords;
        this.meaning = meaning;
    }

    @Override
    public List<String> names() {
        return List.of(name);
    }

    @Override
    public String meaning() {
        return meaning;
    }

    /** The lines that the server was started with, in their order. */
    public List<Line> lines() {
        return List.copyOf(lines);
    }

    /**
     * Has CONFIG REWRITE write these lines, each as its words after the name, in place of those that were read. Call it
     * once those have taken effect. A line's first word must name what it defines.
     */
    public void rewriteWith(Supplier<List<List<String>>> source) {
        owner = source;
        atStart = lines.isEmpty() ? List.of() : source.get();
    }

    /** The lines that its owner would have now. Null if it has none. */
    @Nullable
    List<List<String>> ownersLines() {
        return owner == null ? null : owner.get();
    }

    void add(Line line) {
        if (line.words.size() < minWords || line.words.size() > maxWords) {
            throw BadSetting.wrongCount();
        }
        lines.add(line);
    }

    /** The lines that a file should have in place of its own, given those in the files that it includes. */
    List<List<String>> linesToWrite(List<List<String>> own, List<Line> included) {
        if (owner == null) {
            Stream<List<String>> fromOptions = lines.stream()
                    .map(Line::words)
                    .filter(words ->
                            !own.contains(words) && included.stream().noneMatch(line -> line.words.equals(words)));
            return Stream.concat(own.stream(), fromOptions).toList();
        }
        List<List<String>> wanted = new ArrayList<>(owner.get());
        for (Line line : included) {
            List<List<String>> now = defining(line, wanted);
            if (!now.equals(defining(line, atStart))) {
                throw line.refusal("it has changed since, and an included file is never rewritten");
            }
            wanted.removeAll(now);
        }
        return wanted;
    }

    private static List<List<String>> defining(Line line, List<List<String>> all) {
        return all.stream()
                .filter(words -> words.get(0).equals(line.words.get(0)))
                .toList();
    }
}
