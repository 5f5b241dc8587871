package dev.kermes.dist.raft;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The checker, on histories whose verdict is known. An operation is {@code START END NAME [ARGUMENT...] RESULT}. */
class LinearizabilityTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "REGISTER; 0 9 write a OK; 1 2 read nil; 3 4 read a",
                "REGISTER; 0 5 write a OK; 1 4 write b OK; 6 7 read a",
                "REGISTER; 0 1 write a ?; 2 3 read nil; 8 9 read a",
                "REGISTER; 0 1 write a ?; 2 3 read nil",
                "REGISTER; 0 1 write a OK; 2 5 compare-and-set a b nil; 3 4 compare-and-set a c OK; 6 7 swap d c",
                "REGISTER; 0 1 compare-and-set nil a nil; 2 3 read nil",
                "LEASE; 0 1 write a OK; 2 3 read a; 4 5 read nil",
                "LIST; 0 3 push a 2; 1 2 push b 1; 4 5 pop b; 6 7 read [a]",
                "LIST; 0 1 push a 1; 2 3 pop ?; 4 5 pop nil",
                "LOCK; 0 1 acquire a 1; 2 3 acquire b nil; 4 7 release a 1; 5 6 acquire b 2",
                "LOCK; 0 1 acquire a ?; 2 3 acquire b nil; 4 5 release a 1"
            })
    void accepts(String history) {
        assertThat(Linearizability.violations(parse(history))).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "REGISTER; 0 1 write a OK; 2 3 read nil",
                "REGISTER; 0 1 write a OK; 2 3 write b OK; 4 5 read a",
                "REGISTER; 0 9 write a OK; 1 2 read a; 3 4 read nil",
                "REGISTER; 0 1 read a; 2 3 write a ?",
                "REGISTER; 0 1 write a ?; 2 3 read a; 4 5 write b OK; 6 7 read a",
                "REGISTER; 0 1 write a OK; 2 5 compare-and-set a b OK; 3 4 compare-and-set a c OK",
                "LEASE; 0 1 write a OK; 2 3 read nil; 4 5 read a",
                "LIST; 0 1 push a 1; 2 5 pop a; 3 4 pop a",
                "LIST; 0 1 push a 1; 2 3 push b 2; 4 5 pop b",
                "LIST; 0 1 push a 1; 2 3 read []",
                "LOCK; 0 1 acquire a 1; 2 3 acquire b 2",
                "LOCK; 0 1 acquire a nil",
                "LOCK; 0 1 acquire a 1; 2 3 release a 0",
                "LOCK; 0 1 acquire a 7; 2 3 release a 1; 4 5 acquire b 7",
                "LOCK; 0 1 acquire a 7; 2 3 release a 1; 4 5 acquire b 6"
            })
    void rejects(String history) {
        assertThat(Linearizability.violations(parse(history))).isNotEmpty();
    }

    private static List<Operation> parse(String history) {
        List<String> parts = List.of(history.split("; ", -1));
        return parts.stream()
                .skip(1)
                .map(part -> {
                    List<String> words = List.of(part.split(" ", -1));
                    String result = words.get(words.size() - 1);
                    return new Operation(
                            parts.get(0) + ":0",
                            words.get(2),
                            words.subList(3, words.size() - 1),
                            result.equals("?") ? null : result,
                            Long.parseLong(words.get(0)),
                            Long.parseLong(words.get(1)));
                })
                .toList();
    }
}
