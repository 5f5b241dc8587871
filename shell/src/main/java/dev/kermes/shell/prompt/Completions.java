package dev.kermes.shell.prompt;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.resp.Reply;
import dev.kermes.shell.client.Requests;
import dev.kermes.shell.client.ServerConnection;
import dev.kermes.shell.client.SideQuery;
import dev.kermes.shell.client.Target;
import dev.kermes.shell.help.CommandHelp;
import dev.kermes.shell.help.HelpText;
import dev.kermes.shell.help.Manual;
import dev.kermes.shell.help.SyntaxMatcher;
import dev.kermes.shell.io.SafeText;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;

/** What Tab offers: commands, subcommands, keywords, the names of settings, and keys. */
final class Completions implements Completer {
    private static final long TIMEOUT_MS = 2000;
    private static final int MAX_SCANS = 20;
    private static final int KEYS_PER_SCAN = 1000;
    private static final int MAX_KEYS = 100;

    private final Manual manual;
    private final Supplier<Target> target;

    Completions(Manual manual, Supplier<Target> target) {
        this.manual = manual;
        this.target = target;
    }

    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        List<String> before = line.words().subList(0, line.wordIndex());
        String typed = line.word();
        List<String> names = new ArrayList<>();
        if (!before.isEmpty() && before.get(0).equalsIgnoreCase("HELP")) {
            names.addAll(before.size() == 1 ? HelpText.groups(manual) : List.of());
            names.addAll(commands(before.subList(1, before.size())));
        } else {
            names.addAll(commands(before));
            CommandHelp page = manual.find(before);
            if (page != null && names.isEmpty()) {
                completeArgument(page, before.subList(page.length(), before.size()), typed, names, candidates);
            }
        }
        // A name follows the letter case that is being typed.
        String sample = typed.isEmpty() ? String.join("", before.subList(0, Math.min(1, before.size()))) : typed;
        boolean lower = !sample.equals(sample.toUpperCase(Locale.ROOT));
        for (String name : names) {
            if (name.regionMatches(true, 0, typed, 0, typed.length())) {
                String rest = name.substring(typed.length());
                candidates.add(new Candidate(typed + (lower ? rest.toLowerCase(Locale.ROOT) : rest)));
            }
        }
    }

    /** The commands, or the subcommands, that can follow these words. */
    private List<String> commands(List<String> before) {
        CommandHelp parent = before.size() == 1 ? manual.find(before) : null;
        Collection<CommandHelp> pages =
                before.isEmpty() ? manual.commands() : parent == null ? List.of() : manual.subcommands(parent);
        return pages.stream().map(CommandHelp::lastWord).toList();
    }

    private void completeArgument(
            CommandHelp page, List<String> arguments, String typed, List<String> names, List<Candidate> candidates) {
        SyntaxMatcher syntax = SyntaxMatcher.of(page);
        for (String argument : arguments) {
            syntax = syntax.after(argument);
        }
        names.addAll(syntax.nextKeywords());
        if (page.name().equals("CONFIG GET") || (page.name().equals("CONFIG SET") && arguments.size() % 2 == 0)) {
            names.addAll(SideQuery.run(target.get(), TIMEOUT_MS, Completions::settings)
                    .orElse(List.of()));
        } else if (syntax.expectsKey()) {
            candidates.addAll(SideQuery.run(target.get(), TIMEOUT_MS, connection -> keys(connection, typed))
                    .orElse(List.of()));
        }
    }

    private static List<String> settings(ServerConnection connection) throws IOException {
        Reply pairs = connection.require(Requests.of("CONFIG", "GET", "*"));
        return IntStream.range(0, pairs.items().size() / 2)
                .mapToObj(i -> TypedWord.spell(pairs.item(2 * i).text()))
                .toList();
    }

    /** Looks at a bounded part of the database, in steps that hold no other client up. */
    private static List<Candidate> keys(ServerConnection connection, String typed) throws IOException {
        String pattern = SafeText.encode(typed.replaceAll("[*?\\[\\]\\\\]", "\\\\$0") + "*")
                .toString();
        Set<Slice> keys = new HashSet<>();
        String cursor = "0";
        int scans = 0;
        do {
            Reply step = connection.require(Requests.of("SCAN", cursor, "MATCH", pattern, "COUNT", "" + KEYS_PER_SCAN));
            cursor = step.item(0).string();
            step.item(1).items().forEach(key -> keys.add(key.text()));
        } while (!cursor.equals("0") && ++scans < MAX_SCANS && keys.size() < MAX_KEYS);
        Stream<Candidate> found = keys.stream()
                .sorted()
                .limit(MAX_KEYS)
                .map(key -> new Candidate(SafeText.decode(key), TypedWord.spell(key), null, null, null, null, true));
        // Tab fills in what all candidates share. When some keys went unseen, this one keeps it from guessing.
        boolean partial = !cursor.equals("0") || keys.size() > MAX_KEYS;
        return partial && !keys.isEmpty()
                ? Stream.concat(found, Stream.of(new Candidate(typed, "…", null, null, null, null, false)))
                        .toList()
                : found.toList();
    }
}
