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
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class DataTypesTest {
    private static final Pattern BLOOM = Pattern.compile("(?i)bloom|\\bBF\\.");

    /** The folders of the type and of its file format are named {@code bloom}. */
    @Test
    void onlyItsFoldersTheCatalogueAndTheWiringKnowOfBloomFilters() throws IOException {
        List<String> mentions = new ArrayList<>();
        for (Path file : mainSources()) {
            if (!file.getParent().endsWith("bloom") && !file.endsWith("bf.txt")) {
                Files.readAllLines(file, StandardCharsets.ISO_8859_1).stream()
                        .filter(BLOOM.asPredicate())
                        .forEach(line ->
                                mentions.add(file.getFileName() + (line.startsWith("import ") ? " imports" : "")));
            }
        }
        assertThat(mentions)
                .containsExactlyInAnyOrder(
                        "DataTypes.java imports",
                        "DataTypes.java",
                        "ModuleFormats.java imports",
                        "ModuleFormats.java",
                        "RedisOnly.java"); // The advice for loadmodule.
    }

    @Test
    void twoTypesCannotShareANameOrAnEncodingCode() {
        assertThatThrownBy(() -> new TypeRegistry(List.of(type("string", 60))))
                .hasMessage("Two types are named string");
        assertThatThrownBy(() -> new TypeRegistry(List.of(type("one", 60), type("other", 60))))
                .hasMessage("Both one and other have the encoding code 60");
    }

    private static List<Path> mainSources() throws IOException {
        List<Path> sources = new ArrayList<>();
        try (Stream<Path> modules = Files.list(Path.of(".."))) {
            for (Path main : modules.map(module -> module.resolve("src/main"))
                    .filter(Files::isDirectory)
                    .toList()) {
                try (Stream<Path> files = Files.walk(main)) {
                    files.filter(Files::isRegularFile).forEach(sources::add);
                }
            }
        }
        return sources;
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
