package dev.kermes.server.admin;

import static dev.kermes.server.admin.CommandReplies.number;
import static dev.kermes.server.admin.CommandReplies.text;

import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Term;
import dev.kermes.protocol.resp.RespWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A command's syntax as the {@code arguments} of COMMAND DOCS, from which redis-cli makes its hints. */
final class ArgumentDocs {
    private static final String PURE_TOKEN = "pure-token";

    /** The token, if there is one, is a keyword that comes before the value. */
    private record Argument(String name, String type, String token, List<String> flags, List<Argument> parts) {
        Argument(String name, String type, List<Argument> parts) {
            this(name, type, "", List.of(), parts);
        }

        Argument after(String keyword) {
            return new Argument(name, type, keyword, flags, parts);
        }

        Argument with(String flag) {
            List<String> more = new ArrayList<>(flags);
            more.add(flag);
            return new Argument(name, type, token, more, parts);
        }

        /** Several times, and the token with it. */
        Argument repeated() {
            return token.isEmpty() ? with("multiple") : with("multiple").with("multiple_token");
        }
    }

    private final int keySpecs;
    private final RespWriter reply;
    private int keysWritten;

    private ArgumentDocs(int keySpecs, RespWriter reply) {
        this.keySpecs = keySpecs;
        this.reply = reply;
    }

    /** Writes one pair of a map. */
    static void write(CommandSpec spec, RespWriter reply) {
        new ArgumentDocs(spec.keys().size(), reply).write(sequence(Term.parse(spec.syntax())));
    }

    private static List<Argument> sequence(List<Term> terms) {
        List<Argument> arguments = new ArrayList<>();
        for (int i = 0; i < terms.size(); i++) {
            int length = repeatedLength(terms, i);
            if (length > 0) {
                arguments.add(single(terms.subList(i, i + length)).repeated());
                i += length;
            } else {
                arguments.add(argument(terms.get(i)));
            }
        }
        return arguments;
    }

    /** The number of terms in {@code a b} if {@code a b [a b ...]} starts here, or else 0. */
    private static int repeatedLength(List<Term> terms, int start) {
        for (int end = start + 1; end < terms.size(); end++) {
            if (terms.get(end).repeats() && terms.get(end).choices().equals(List.of(terms.subList(start, end)))) {
                return end - start;
            }
        }
        return 0;
    }

    private static Argument argument(Term term) {
        if (term.isWord()) {
            return term.isKeyword()
                    ? new Argument(term.word().toLowerCase(Locale.ROOT), PURE_TOKEN, List.of()).after(term.word())
                    : new Argument(term.word(), term.isKey() ? "key" : "string", List.of());
        }
        List<Argument> choices =
                term.choices().stream().map(ArgumentDocs::single).toList();
        Argument once = choices.size() == 1 ? choices.get(0) : group("oneof", "-or-", choices);
        Argument all = term.repeats() ? once.repeated() : once;
        return term.optional() ? all.with("optional") : all;
    }

    private static Argument single(List<Term> terms) {
        List<Argument> parts = sequence(terms);
        Argument first = parts.get(0);
        Argument last = parts.get(parts.size() - 1);
        if (parts.size() == 1) {
            return first;
        }
        boolean keywordAndValue = parts.size() == 2
                && first.type.equals(PURE_TOKEN)
                && first.flags.isEmpty()
                && last.token.isEmpty()
                && !last.flags.contains("optional");
        return keywordAndValue ? last.after(first.token) : group("block", "-", parts);
    }

    private static Argument group(String type, String joint, List<Argument> parts) {
        return new Argument(
                String.join(joint, parts.stream().map(Argument::name).toList()), type, parts);
    }

    private void write(List<Argument> arguments) {
        reply.bulk("arguments");
        reply.array(arguments.size());
        arguments.forEach(this::write);
    }

    private void write(Argument argument) {
        boolean isKey = argument.type.equals("key") && keySpecs > 0;
        boolean hasToken = !argument.token.isEmpty();
        boolean hasFlags = !argument.flags.isEmpty();
        boolean hasParts = !argument.parts.isEmpty();
        reply.map(2 + (isKey ? 1 : 0) + (hasToken ? 1 : 0) + (hasFlags ? 1 : 0) + (hasParts ? 1 : 0));
        text("name", argument.name, reply);
        text("type", argument.type, reply);
        if (isKey) {
            // Key specifications are in the order of the arguments, and the last may cover several.
            number("key_spec_index", Math.min(keysWritten++, keySpecs - 1), reply);
        }
        if (hasToken) {
            text("token", argument.token, reply);
        }
        if (hasFlags) {
            reply.bulk("flags");
            CommandReplies.words(argument.flags, reply);
        }
        if (hasParts) {
            write(argument.parts);
        }
    }
}
