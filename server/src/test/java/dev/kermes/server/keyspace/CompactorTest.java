package dev.kermes.server.keyspace;

import static dev.kermes.server.type.array.ArrayType.ARRAY;
import static dev.kermes.server.type.json.JsonType.JSON;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.DataTypes;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.Steps;
import dev.kermes.server.type.array.ArrayValue;
import dev.kermes.server.type.json.JsonDocument;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.ValueLoader;
import java.io.IOException;
import java.time.Instant;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CompactorTest {
    private static final Slice KEY = Slice.of("key");

    @AutoClose
    private final Memory memory = new Memory(1 << 30, 1);

    private final Keyspace keys =
            new Keyspace(memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.EPOCH, 1, false);

    /** An array's cursor is an index, which can be any long. */
    @ParameterizedTest
    @ValueSource(ints = {2, 3, 4, 5})
    void aKeyMayGetAnotherTypeBetweenSteps(int steps) throws IOException {
        long empty = memory.used();
        try (Edit<ArrayValue> edit = keys.replace(KEY, ARRAY)) {
            for (int i = 0; i < 4 * Steps.BLOCKS; i++) {
                edit.value().index(Long.MIN_VALUE + (1L << 31) + (1 << 20) + i);
                edit.value().element(Slice.of("element"));
            }
            edit.changed(Event.UNANNOUNCED);
        }
        Compactor compactor = new Compactor(keys);
        compactor.purge();
        for (int step = 0; step < steps; step++) {
            assertThat(compactor.step()).isTrue();
        }
        Slice text = Slice.of('"' + "x".repeat(1000) + '"');
        try (Edit<JsonDocument> edit = keys.replace(KEY, JSON)) {
            ValueLoader loader = JSON.loader(edit.value(), KEY);
            loader.onModuleChunk(text.length(), text);
            loader.finish();
            edit.changed(Event.UNANNOUNCED);
        }
        while (keys.lazyFreer().step() || compactor.step()) {
            keys.context().select(0);
        }
        keys.flushAll();
        assertThat(memory.used()).isEqualTo(empty);
    }
}
