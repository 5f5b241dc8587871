package dev.kermes.server.differential;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.catalogue.Catalogue;
import dev.kermes.protocol.catalogue.CommandSpec;
import dev.kermes.protocol.catalogue.Flag;
import dev.kermes.testkit.Client;
import dev.kermes.testkit.Client.Value;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A request, with the name that the catalogue has for its command. */
record Call(String name, List<String> words) {
    static Call of(String... words) {
        return new Call(words[0], Arrays.asList(words));
    }

    /** Runs the calls as one pipeline. */
    static List<Value> run(List<Call> calls, Client client) {
        calls.forEach(call -> client.send(call.words.toArray()));
        return calls.stream().map(call -> client.read()).toList();
    }

    /** The word at a position, or an empty one past the end. */
    String word(int index) {
        return index < words.size() ? words.get(index) : "";
    }

    boolean has(String keyword) {
        return words.stream().anyMatch(keyword::equalsIgnoreCase);
    }

    /** The word after each use of a keyword. */
    Stream<String> after(String keyword) {
        return IntStream.range(1, words.size())
                .filter(i -> keyword.equalsIgnoreCase(word(i - 1)))
                .mapToObj(this::word);
    }

    int lastIndexOf(String keyword) {
        return IntStream.range(0, words.size())
                .filter(i -> keyword.equalsIgnoreCase(word(i)))
                .max()
                .orElse(-1);
    }

    boolean mayBlock() {
        CommandSpec spec = Catalogue.standard().find(Slice.of(word(0)));
        return spec != null && spec.has(Flag.BLOCKING);
    }

    boolean is(String... names) {
        return Arrays.asList(names).contains(name);
    }

    @Override
    public String toString() {
        return words.stream()
                .map(word -> !word.isEmpty() && word.chars().allMatch(c -> c > '"' && c <= '~')
                        ? word
                        : Quoting.quote(Slice.of(word)))
                .collect(Collectors.joining(" "));
    }
}
