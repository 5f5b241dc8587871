package dev.kermes.server.keyspace;

import static dev.kermes.server.type.json.JsonType.JSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.DataTypes;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.type.json.JsonDocument;
import dev.kermes.server.value.DigestBuilder;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.ValueLoader;
import java.io.IOException;
import java.time.Instant;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class JsonCompactionTest {
    private static final int DOCUMENTS = 600;

    @AutoClose
    private final Memory memory = new Memory(1 << 30, 1);

    private final Keyspace keys =
            new Keyspace(memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.EPOCH, 1, false);

    @Test
    void blocksMoveOutOfSparseArenas() throws IOException {
        Slice text = Slice.of(IntStream.range(0, 2000)
                .mapToObj(i -> "\"n" + i + "\":\"" + "x".repeat(i % 250) + '"')
                .collect(Collectors.joining(",", "{", "}")));
        try (Edit<JsonDocument> edit = keys.replace(Slice.of(0), JSON)) {
            ValueLoader loader = JSON.loader(edit.value(), Slice.of(0));
            loader.onModuleChunk(text.length(), text);
            loader.finish();
            edit.changed(Event.UNANNOUNCED);
        }
        String digest = digest(0);
        for (int key = 1; key < DOCUMENTS; key++) {
            keys.context().select(0);
            try (Edit<JsonDocument> edit = keys.replace(Slice.of(key), JSON)) {
                document(0).copyTo(edit.value());
                edit.changed(Event.UNANNOUNCED);
            }
        }
        IntStream.range(0, DOCUMENTS).filter(key -> key % 20 > 0).forEach(key -> keys.delete(Slice.of(key)));
        assertThat(memory.reserved()).isGreaterThan(128 << 20);
        Compactor compactor = new Compactor(keys);
        for (int pass = 0; pass < 4; pass++) {
            compactor.tick();
            while (keys.lazyFreer().step() || compactor.step()) {
                keys.context().select(0);
            }
        }
        assertThat(memory.reserved()).isLessThan(72 << 20);
        for (int key = 0; key < DOCUMENTS; key += 20) {
            assertThat(digest(key)).isEqualTo(digest);
        }
    }

    private JsonDocument document(int key) {
        return Objects.requireNonNull(keys.read(Slice.of(key), JSON));
    }

    private String digest(int key) {
        DigestBuilder digest = DigestBuilder.empty();
        document(key).exportAll(JSON.digester(digest));
        return digest.hex();
    }
}
