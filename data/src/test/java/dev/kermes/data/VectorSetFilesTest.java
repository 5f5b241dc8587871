package dev.kermes.data;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.testkit.Client;
import dev.kermes.testkit.Outcome;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class VectorSetFilesTest {
    @TempDir
    Path folder;

    @Test
    void aSetGoesThroughJsonAndIsComparedByItsElements() throws IOException {
        Path original = log("original.aof", List.of("a 1", "b 2", "c 3"));
        Run.succeed("copy", original, folder.resolve("set.jsonl"));
        Run.succeed("copy", folder.resolve("set.jsonl"), folder.resolve("set.rdb"));
        Path shuffled = log("shuffled.aof", List.of("c 3", "a 1", "b 2"));
        assertThat(Run.succeed("diff", shuffled, folder.resolve("set.rdb"))).contains("1 the same");

        Outcome changed = Run.data("diff", original, log("changed.aof", List.of("a 1", "b 4", "c 3")));
        assertThat(changed.status()).isOne();
        assertThat(changed.out()).contains("member \"b\"").doesNotContain("member \"a\"");
    }

    /** Each element is its name and one of its components. */
    private Path log(String name, List<String> elements) throws IOException {
        String commands = elements.stream()
                .map(element -> element.split(" ", -1))
                .map(words -> Client.encode("VADD", "k", "REDUCE", 2, "VALUES", 3, 1, words[1], 0, words[0]))
                .collect(Collectors.joining());
        return Files.writeString(folder.resolve(name), commands);
    }
}
