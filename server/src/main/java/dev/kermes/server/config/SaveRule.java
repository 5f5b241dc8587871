package dev.kermes.server.config;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;

/** One pair of the {@code save} directive: save after so many seconds, if there were at least so many changes. */
public record SaveRule(long seconds, long changes) {
    static final ValueFormat<List<SaveRule>> FORMAT = ValueFormat.ofWords(
            SaveRule::parse,
            rules -> rules.stream()
                    .map(rule -> rule.seconds + " " + rule.changes)
                    .collect(Collectors.joining(" ")));

    private static List<SaveRule> parse(List<String> words) {
        if (words.size() % 2 != 0 || !words.stream().allMatch(word -> word.matches("\\d{1,15}"))) {
            throw new BadSetting("Invalid save parameters");
        }
        List<SaveRule> rules = new ArrayList<>();
        for (int i = 0; i < words.size(); i += 2) {
            rules.add(new SaveRule(Long.parseLong(words.get(i)), Long.parseLong(words.get(i + 1))));
        }
        if (rules.stream().anyMatch(rule -> rule.seconds == 0)) {
            throw new BadSetting("Invalid save parameters");
        }
        return List.copyOf(rules);
    }
}
