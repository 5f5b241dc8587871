package dev.kermes.server.differential;

import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.catalogue.Term;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Random;

/** Makes random commands from the catalogue's syntax, and spoils some of them. */
final class Generator {
    /** Every command that reads or changes data. */
    static final List<CommandSpec> DATA_COMMANDS = Catalogue.standard().all().stream()
            .filter(spec -> (spec.has(Flag.WRITE) || spec.has(Flag.READONLY)) && !spec.has(Flag.ADMIN))
            .filter(spec -> !spec.group().matches("scripting|cluster")
                    && !spec.name().equals("TRIMSLOTS")
                    && !spec.name().equals("LOLWUT"))
            .filter(spec -> !spec.name().equals("MIGRATE")) // It would connect to whatever it was given.
            .filter(spec -> !spec.name().equals("RESTORE-ASKING")) // It is RESTORE.
            .filter(spec -> !spec.has(Flag.MODULE))
            .toList();

    /** These come more often, since so many other commands remove data. */
    private static final List<CommandSpec> FILLERS = DATA_COMMANDS.stream()
            .filter(spec ->
                    List.of("SET", "RPUSH", "HSET", "ARSET", "SADD", "ZADD").contains(spec.name()))
            .toList();

    /** Groups and pending entries take many steps to build up, so streams get rounds of their own. */
    private static final List<CommandSpec> STREAM_COMMANDS =
            DATA_COMMANDS.stream().filter(spec -> spec.group().equals("stream")).toList();

    private static final List<CommandSpec> STREAM_FILLERS = STREAM_COMMANDS.stream()
            .filter(spec -> List.of("XADD", "XGROUP CREATE", "XREADGROUP").contains(spec.name()))
            .toList();

    private final Random random;
    private final Vocabulary vocabulary;

    Generator(Random random, Vocabulary vocabulary) {
        this.random = random;
        this.vocabulary = vocabulary;
    }

    Call next(boolean mostlyStreams) {
        CommandSpec spec = mostlyStreams && random.nextInt(10) > 0
                ? vocabulary.oneOf(random.nextBoolean() ? STREAM_FILLERS : STREAM_COMMANDS)
                : vocabulary.oneOf(random.nextInt(4) == 0 ? FILLERS : DATA_COMMANDS);
        List<String> arguments = new ArrayList<>();
        expand(spec, Term.parse(spec.syntax()), arguments);
        while (random.nextInt(5) == 0) {
            spoil(arguments);
        }
        List<String> words = new ArrayList<>(List.of(anyCase(spec.name()).split(" ", -1)));
        words.addAll(arguments);
        return new Call(spec.name(), words);
    }

    private void expand(CommandSpec spec, List<Term> terms, List<String> words) {
        List<Term> order = shuffleOptions(terms);
        int countAt = -1;
        for (Term term : order) {
            if (term.word().matches("num(keys|fields|ids|vertices)")) {
                countAt = words.size();
                words.add("1");
            } else if (term.word().equals("STREAMS")) {
                words.add(anyCase(term.word()));
                int streams = 1 + random.nextInt(2);
                for (int i = 0; i < 2 * streams; i++) {
                    words.add(i < streams ? vocabulary.key(spec.group()) : vocabulary.value(spec, "id"));
                }
                return;
            } else if (term.word().equals("*") && !isIdempotent(words) && random.nextInt(8) > 0) {
                words.add(vocabulary.value(spec, "id")); // What the clock gives can be compared only in some rounds.
            } else if (term.isWord()) {
                words.add(word(spec, term));
            } else {
                for (int times = times(term); times > 0; times--) {
                    expand(spec, vocabulary.oneOf(term.choices()), words);
                }
                if (term.repeats() && countAt >= 0) {
                    int width = term.choices().get(0).size();
                    words.set(countAt, "" + (words.size() - countAt - 1) / width);
                    countAt = -1;
                }
            }
        }
    }

    private static boolean isIdempotent(List<String> words) {
        return words.stream().anyMatch(word -> word.matches("(?i)IDMP(AUTO)?"));
    }

    private String word(CommandSpec spec, Term term) {
        if (term.isKeyword()) {
            return anyCase(term.word());
        }
        return term.isKey() ? vocabulary.key(spec.group()) : vocabulary.value(spec, term.word());
    }

    private int times(Term group) {
        if (group.repeats()) {
            return random.nextInt(random.nextInt(4) == 0 ? 9 : 3);
        }
        return !group.optional() || random.nextInt(group.isKeyword() ? 3 : 2) == 0 ? 1 : 0;
    }

    private List<Term> shuffleOptions(List<Term> terms) {
        List<Term> order = new ArrayList<>(terms);
        int start = 0;
        for (int end = 0; end <= order.size(); end++) {
            if (end == order.size()
                    || !(order.get(end).optional() && order.get(end).isKeyword())) {
                Collections.shuffle(order.subList(start, end), random);
                start = end + 1;
            }
        }
        return order;
    }

    private void spoil(List<String> words) {
        int at = random.nextInt(words.size() + 1);
        if (at == words.size()) {
            words.add(vocabulary.oddity());
            return;
        }
        switch (random.nextInt(8)) {
            case 0 -> words.remove(at);
            case 1 -> words.addAll(List.copyOf(words.subList(at, words.size())));
            case 2 -> Collections.swap(words, at, random.nextInt(words.size()));
            default -> words.set(at, vocabulary.oddity());
        }
    }

    private String anyCase(String keyword) {
        return switch (random.nextInt(4)) {
            case 0 -> keyword.toLowerCase(Locale.ROOT);
            case 1 -> keyword.charAt(0) + keyword.substring(1).toLowerCase(Locale.ROOT);
            default -> keyword;
        };
    }
}
