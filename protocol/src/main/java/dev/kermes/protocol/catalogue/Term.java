package dev.kermes.protocol.catalogue;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** One part of a command's syntax: a word, or a group with a choice of sequences. */
public record Term(String word, List<List<Term>> choices, boolean optional, boolean repeats) {
    private static final Pattern TOKEN = Pattern.compile("[\\[\\]<>|]|[^\\[\\]<>|\\s]+");
    private static final int MAX_TOKENS = 1000;
    private static final Set<String> OTHER_NAMES_FOR_KEYS = Set.of("source", "destination", "src", "dst");

    /** Reads the catalogue's notation. It accepts anything, since a server may have written it. */
    public static List<Term> parse(String syntax) {
        Iterator<String> tokens = TOKEN.matcher(syntax)
                .results()
                .limit(MAX_TOKENS)
                .map(MatchResult::group)
                .iterator();
        return group(tokens, false).choices.get(0);
    }

    public static String spell(List<Term> terms) {
        return terms.stream().map(Term::toString).collect(Collectors.joining(" "));
    }

    public boolean isWord() {
        return choices.isEmpty();
    }

    /** Whether it is a word to be typed as it stands, or a group that such a word opens. */
    public boolean isKeyword() {
        return isWord()
                ? word.equals(word.toUpperCase(Locale.ROOT))
                : choices.stream()
                        .allMatch(choice -> !choice.isEmpty() && choice.get(0).isKeyword());
    }

    /** Whether it is a word that stands for a key. */
    public boolean isKey() {
        return (word.contains("key") && !word.startsWith("num")) || OTHER_NAMES_FOR_KEYS.contains(word);
    }

    @Override
    public String toString() {
        if (isWord()) {
            return word;
        }
        String inside = choices.stream().map(Term::spell).collect(Collectors.joining("|")) + (repeats ? " ..." : "");
        return optional ? "[" + inside + "]" : "<" + inside + ">";
    }

    private static Term group(Iterator<String> tokens, boolean optional) {
        List<List<Term>> choices = new ArrayList<>();
        List<Term> sequence = new ArrayList<>();
        choices.add(sequence);
        boolean repeats = false;
        for (boolean open = true; open && tokens.hasNext(); ) {
            String token = tokens.next();
            switch (token) {
                case "[", "<" -> sequence.add(group(tokens, token.equals("[")));
                case "]", ">" -> open = false;
                case "..." -> repeats = true;
                case "|" -> {
                    sequence = new ArrayList<>();
                    choices.add(sequence);
                }
                default -> sequence.add(new Term(token, List.of(), false, false));
            }
        }
        return new Term("", choices, optional, repeats);
    }
}
