package dev.kermes.server.type.hash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.TestCell;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashValueTest {
    @ParameterizedTest
    @CsvSource({"1, 20, 60, listpack", "2, 5000, 60, hashtable", "3, 20, 400, hashtable"})
    void behavesAsAMap(long seed, int fields, int longestValue, String lastEncoding) {
        Random random = new Random(seed);
        try (Memory memory = new Memory(1 << 26, seed)) {
            TestCell cell = new TestCell(memory, new EncodingLimits(), HashType.HASH);
            Map<Slice, Slice> model = new HashMap<>();
            for (int step = 0; step < 30_000; step++) {
                HashValue hash = HashType.HASH.view(cell);
                Slice field = Slice.of("f" + random.nextInt(fields));
                Slice value = Slice.of("v".repeat(random.nextInt(longestValue)));
                switch (random.nextInt(4)) {
                    case 0 -> assertThat(hash.remove(field)).isEqualTo(model.remove(field) != null);
                    case 1 -> assertThat(hash.get(field)).isEqualTo(model.get(field));
                    default -> assertThat(hash.put(field, value)).isEqualTo(model.put(field, value) == null);
                }
                assertThat(hash.size()).isEqualTo(model.size());
            }
            assertThat(cell.encoding().label()).isEqualTo(lastEncoding);
            assertThat(cell.encoding().hasFieldDeadlines()).isFalse();
            assertThat(contents(cell)).isEqualTo(model);
            cell.free();
            assertThat(memory.used()).isZero();
        }
    }

    @Test
    void staysWholeWhereverMemoryRunsOut() {
        for (int pages = 4; pages < 200; pages += 3) {
            try (Memory memory = new Memory(pages * 16_384L, pages)) {
                TestCell cell = new TestCell(memory, new EncodingLimits(), HashType.HASH);
                Map<Slice, Slice> model = new HashMap<>();
                try {
                    for (int i = 0; ; i++) {
                        Slice value = Slice.of("v".repeat(i % 60));
                        HashType.HASH.view(cell).put(Slice.of(i), value);
                        model.put(Slice.of(i), value);
                    }
                } catch (OutOfSpace expected) {
                    assertThat(contents(cell)).isEqualTo(model);
                }
                model.keySet().forEach(HashType.HASH.view(cell)::remove);
                cell.free();
                assertThat(memory.used()).isZero();
            }
        }
    }

    private static Map<Slice, Slice> contents(Cell cell) {
        Map<Slice, Slice> contents = new HashMap<>();
        HashType.HASH.view(cell).exportAll(new Elements() {
            @Override
            public void field(Slice field, Slice value) {
                assertThat(contents.put(field.copy(), value.copy())).isNull();
            }
        });
        return contents;
    }
}
