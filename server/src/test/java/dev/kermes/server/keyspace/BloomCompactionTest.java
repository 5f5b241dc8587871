package dev.kermes.server.keyspace;

import static dev.kermes.server.type.bloom.BloomType.BLOOM_FILTER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.protocol.rdb.bloom.BloomShape;
import dev.kermes.server.DataTypes;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.type.bloom.BloomFilter;
import dev.kermes.server.value.EncodingLimits;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class BloomCompactionTest {
    private static final int FILTERS = 200;
    private static final int ITEMS = 200;

    @AutoClose
    private final Memory memory = new Memory(1 << 30, 1);

    private final Keyspace keys =
            new Keyspace(memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.EPOCH, 1, false);

    @Test
    void pagesMoveOutOfSparseArenas() {
        for (int key = 0; key < FILTERS; key++) {
            keys.context().select(0);
            try (Edit<BloomFilter> edit = keys.editOrCreate(Slice.of(key), BLOOM_FILTER)) {
                edit.value().create(BloomShape.of(100, 0.01, 5000, true));
                edit.value().addLayer(edit.value().nextLayer());
                IntStream.range(0, ITEMS).forEach(item -> edit.value().add(Slice.of(item)));
                edit.changed(Event.UNANNOUNCED);
            }
        }
        IntStream.range(0, FILTERS).filter(key -> key % 10 > 0).forEach(key -> keys.delete(Slice.of(key)));
        assertThat(memory.reserved()).isGreaterThan(128 << 20);
        Compactor compactor = new Compactor(keys);
        for (int pass = 0; pass < 4; pass++) {
            compactor.tick();
            while (keys.lazyFreer().step() || compactor.step()) {
                keys.context().select(0);
            }
        }
        assertThat(memory.reserved()).isLessThan(72 << 20);
        for (int key = 0; key < FILTERS; key += 10) {
            BloomFilter filter = keys.read(Slice.of(key), BLOOM_FILTER);
            assertThat(IntStream.range(0, 2 * ITEMS).filter(item -> filter.contains(Slice.of(item))))
                    .isEqualTo(IntStream.range(0, ITEMS).boxed().toList());
        }
    }
}
