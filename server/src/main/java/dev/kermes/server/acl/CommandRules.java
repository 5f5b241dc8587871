package dev.kermes.server.acl;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.protocol.resp.Request;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The commands that a selector allows, and the rules that say so. Commands go by their real names, renamed or not. */
final class CommandRules {
    private static final String CORE_CATEGORIES = """
            keyspace read write set sortedset list hash string array bitmap hyperloglog geo stream pubsub admin fast \
            slow blocking dangerous connection transaction scripting\
            """;

    /** In the order of ACL CAT, where those of modules come last. */
    static final List<String> CATEGORIES = Stream.concat(
                    Stream.of(CORE_CATEGORIES.split(" ")),
                    Catalogue.standard().all().stream().flatMap(spec -> spec.categories().stream()))
            .distinct()
            .toList();

    /** What only Redis's modules or Valkey have. A rule on one of these is kept, so that their ACL files load. */
    private static final Pattern ELSEWHERE = Pattern.compile("""
            @search
            | (_?ft|timeseries)\\.[\\w|]+
            | cluster\\|(flushslot|migrateslots|getslotmigrations|cancelslotmigrations|syncslots)
            | client\\|import-source | trimslots
            | debug\\|[\\w-]+ # Redis takes any word there.
            """, Pattern.COMMENTS);

    private final BitSet allowed = new BitSet();

    /** By command, where only some first arguments are allowed. They are in lower case. */
    private final Map<CommandSpec, Set<String>> firstArguments = new HashMap<>();

    /** The rules since the last one on {@code @all}, without those that a later one repeats: each name and its sign. */
    private final Map<String, Character> rules = new LinkedHashMap<>();

    private boolean startsWithAll;

    CommandRules copy() {
        CommandRules copy = new CommandRules();
        copy.allowed.or(allowed);
        firstArguments.forEach((spec, words) -> copy.firstArguments.put(spec, new HashSet<>(words)));
        copy.rules.putAll(rules);
        copy.startsWithAll = startsWithAll;
        return copy;
    }

    /** Takes {@code +} or {@code -}, then {@code @category}, {@code command} or {@code command|word}. */
    void apply(String rule) {
        boolean allow = rule.charAt(0) == '+';
        String name = RuleText.lower(rule.substring(1));
        if (name.equals("@all")) {
            allowed.set(0, Catalogue.standard().all().size(), allow);
            firstArguments.clear();
            rules.clear();
            startsWithAll = allow;
            return;
        }
        CommandSpec spec = find(name);
        if (name.startsWith("@") && CATEGORIES.contains(name.substring(1))) {
            inCategory(name.substring(1)).forEach(member -> set(member, allow));
        } else if (spec != null) {
            set(spec, allow);
        } else if (!(allow && allowFirstArgument(name))
                && !ELSEWHERE.matcher(name).matches()) {
            throw BadRule.unknownName(rule);
        }
        rules.remove(name);
        if (name.indexOf('|') < 0) {
            rules.keySet().removeIf(earlier -> earlier.startsWith(name + "|"));
        }
        rules.put(name, rule.charAt(0));
    }

    static List<CommandSpec> inCategory(String category) {
        return Catalogue.standard().all().stream()
                .filter(spec -> spec.categories().contains(category))
                .toList();
    }

    boolean allowsAll() {
        return allowed.cardinality() == Catalogue.standard().all().size();
    }

    /** Whether any command with the flag is allowed, with some first argument at least. */
    boolean allowsAny(Flag flag) {
        return Catalogue.standard().all().stream()
                .anyMatch(spec -> spec.has(flag) && (allowed.get(spec.id()) || firstArguments.containsKey(spec)));
    }

    boolean allows(CommandSpec spec, Request request) {
        if (allowed.get(spec.id())) {
            return true;
        }
        Set<String> words = firstArguments.get(spec);
        return words != null
                && request.count() > 1
                && words.contains(RuleText.lower(request.argument(1).toString()));
    }

    /** The rules that give the same again. */
    List<String> describe() {
        List<String> words = new ArrayList<>(List.of(startsWithAll ? "+@all" : "-@all"));
        rules.forEach((name, sign) -> words.add(sign + name));
        return words;
    }

    private void set(CommandSpec spec, boolean allow) {
        allowed.set(spec.id(), allow);
        firstArguments.remove(spec);
        spec.subcommands().forEach(subcommand -> allowed.set(subcommand.id(), allow));
    }

    /** Returns false if the name does not start with a command that takes plain arguments. */
    private boolean allowFirstArgument(String name) {
        int bar = name.lastIndexOf('|');
        CommandSpec spec = bar < 0 ? null : find(name.substring(0, bar));
        if (spec == null) {
            return false;
        }
        if (spec.isSubcommand()) {
            throw new BadRule("Allowing first-arg of a subcommand is not supported");
        }
        String argument = name.substring(bar + 1);
        if (argument.isEmpty() || !RuleText.isOneWord(argument)) {
            throw BadRule.syntax();
        }
        if (!spec.hasSubcommands()) {
            firstArguments.computeIfAbsent(spec, absent -> new HashSet<>()).add(argument);
        }
        return !spec.hasSubcommands();
    }

    private static @Nullable CommandSpec find(String label) {
        String[] words = label.split("\\|", 2);
        CommandSpec spec = Catalogue.standard().find(Slice.of(words[0]));
        return spec != null && words.length == 2 ? spec.subcommand(Slice.of(words[1])) : spec;
    }
}
