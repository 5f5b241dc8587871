package dev.kermes.server;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.kermes.protocol.rdb.RdbEncoding;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.CommandRewriter;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.Encoding;
import dev.kermes.server.value.StringType;
import dev.kermes.server.value.StringValue;
import dev.kermes.server.value.TypeRegistry;
import dev.kermes.server.value.ValueType;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DataTypesTest {
    private static final Path FORMATS = Path.of("../protocol/src/main/java/dev/kermes/protocol/rdb");
    private static final Path TYPES = Path.of("src/main/java/dev/kermes/server/type");

    /** A module's type has a folder of the same name in both places. Those named {@code sketch} are shared. */
    @Test
    void onlyItsFoldersAndTheWiringKnowOfAModulesType() throws IOException {
        List<String> names;
        try (Stream<Path> folders = Files.list(FORMATS)) {
            names = folders.map(folder -> folder.getFileName().toString())
                    .filter(name -> Files.isDirectory(TYPES.resolve(name)) && !name.equals("sketch"))
                    .toList();
        }
        assertThat(names).contains("bloom", "cuckoo", "cms", "topk", "tdigest");
        Pattern use = Pattern.compile(
                "dev\\.kermes\\.(?:server\\.type|protocol\\.rdb)\\.(" + String.join("|", names) + ")\\.");
        Set<String> users = new TreeSet<>();
        for (Path file : mainSources()) {
            use.matcher(Files.readString(file, StandardCharsets.ISO_8859_1))
                    .results()
                    .filter(match -> !file.toString().contains("/" + match.group(1) + "/"))
                    .forEach(match -> users.add(file.getFileName().toString()));
        }
        assertThat(users).containsExactly("DataTypes.java", "ModuleFormats.java");
    }

    @Test
    void twoTypesCannotShareANameOrAnEncodingCode() {
        assertThatThrownBy(() -> new TypeRegistry(List.of(type("string", 60))))
                .hasMessage("Two types are named string");
        assertThatThrownBy(() -> new TypeRegistry(List.of(type("one", 60), type("other", 60))))
                .hasMessage("Both one and other have the encoding code 60");
    }

    /** The tools may know more of a format, to show, compare or estimate its values. */
    private static List<Path> mainSources() throws IOException {
        try (Stream<Path> server = Files.walk(Path.of("src/main/java"));
                Stream<Path> protocol = Files.walk(Path.of("../protocol/src/main/java"))) {
            return Stream.concat(server, protocol).filter(Files::isRegularFile).toList();
        }
    }

    private static ValueType<StringValue> type(String label, int code) {
        return new ValueType<>(label, RdbEncoding.MODULE, new Encoding(code, "raw")) {
            @Override
            public StringValue view(Cell cell) {
                return StringType.STRING.view(cell);
            }

            @Override
            public Elements rewriter(CommandRewriter out) {
                return out;
            }
        };
    }
}
