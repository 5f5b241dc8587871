package dev.kermes.server.type.set;

import static dev.kermes.server.type.set.SetType.SET;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.TestCell;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SetValueTest {
    /** From the step {@code wordsFrom} on, some members are not integers. */
    @ParameterizedTest
    @CsvSource({
        "1, 250, 30000, intset",
        "2, 5000, 30000, hashtable",
        "3, 40, 5000, listpack",
        "4, 90, 5000, hashtable",
        "5, 400, 5000, hashtable"
    })
    void behavesAsASet(long seed, int numbers, int wordsFrom, String lastEncoding) {
        Random random = new Random(seed);
        try (Memory memory = new Memory(1 << 26, seed)) {
            TestCell cell = new TestCell(memory, new EncodingLimits(), SET);
            Set<Slice> model = new HashSet<>();
            for (int step = 0; step < 30_000; step++) {
                SetValue set = SET.view(cell);
                long number = random.nextLong(numbers) - numbers / 2;
                // Wider integers appear as time goes on.
                number <<= Math.min(Math.floorMod(number, 3), step / 2000) * 24;
                Slice member = Slice.of((step >= wordsFrom && random.nextBoolean() ? "0" : "") + number);
                switch (random.nextInt(4)) {
                    case 0 -> assertThat(set.remove(member)).isEqualTo(model.remove(member));
                    case 1 -> assertThat(set.contains(member)).isEqualTo(model.contains(member));
                    default -> assertThat(set.add(member)).isEqualTo(model.add(member));
                }
                assertThat(set.size()).isEqualTo(model.size());
            }
            assertThat(cell.encoding().label()).isEqualTo(lastEncoding);
            assertHolds(cell, model);
            cell.free();
            assertThat(memory.used()).isZero();
        }
    }

    @Test
    void keepsIntegersInOrderAsTheyWiden() {
        long[] numbers = {5, -32_768, 32_767, -32_769, 0, 1L << 31, Long.MIN_VALUE, Long.MAX_VALUE};
        try (Memory memory = new Memory(1 << 22, 1)) {
            TestCell cell = new TestCell(memory, new EncodingLimits(), SET);
            for (int count = 1; count <= numbers.length; count++) {
                SET.view(cell).add(Slice.of(numbers[count - 1]));
                LongStream sorted = LongStream.of(numbers).limit(count).sorted();
                assertThat(contents(cell)).isEqualTo(sorted.mapToObj(Slice::of).toList());
            }
            assertThat(cell.encoding()).isEqualTo(SetType.INTSET);
        }
    }

    @ParameterizedTest
    @CsvSource({"50", "300", "2000000"})
    void staysWholeWhereverMemoryRunsOut(int integers) {
        for (int pages = 4; pages < 100; pages += pages < 60 ? 4 : 16) {
            try (Memory memory = new Memory(pages * 16_384L, pages)) {
                TestCell cell = new TestCell(memory, new EncodingLimits(), SET);
                Set<Slice> model = new HashSet<>();
                try {
                    for (long i = 0; ; i++) {
                        Slice member = Slice.of((i < integers ? "" : "member ") + i * i * i);
                        SET.view(cell).add(member);
                        model.add(member);
                    }
                } catch (OutOfSpace expected) {
                    assertHolds(cell, model);
                }
                assertThat(model).allMatch(SET.view(cell)::remove);
                cell.free();
                assertThat(memory.used()).isZero();
            }
        }
    }

    @Test
    void compactionEmptiesPagesAndKeepsMembers() {
        try (Memory memory = new Memory(1 << 26, 1)) {
            TestCell cell = new TestCell(memory, new EncodingLimits(), SET);
            Set<Slice> model = new HashSet<>();
            for (int i = 0; i < 100_000; i++) {
                SET.view(cell).add(Slice.of("a long enough member " + i));
            }
            for (int i = 0; i < 100_000; i++) {
                Slice member = Slice.of("a long enough member " + i);
                assertThat(i % 10 == 0 ? model.add(member) : SET.view(cell).remove(member))
                        .isTrue();
            }
            long occupied = memory.occupied();
            memory.beginCompaction();
            long cursor = 0;
            do {
                cursor = SET.view(cell).compact(cursor);
            } while (cursor != 0);
            memory.endCompaction();
            assertThat(memory.occupied()).isLessThan(occupied / 2);
            assertHolds(cell, model);
        }
    }

    private static void assertHolds(Cell cell, Set<Slice> model) {
        List<Slice> contents = contents(cell);
        assertThat(contents).hasSameSizeAs(model);
        assertThat(new HashSet<>(contents).equals(model)).isTrue();
    }

    private static List<Slice> contents(Cell cell) {
        List<Slice> contents = new ArrayList<>();
        SET.view(cell).exportAll(new Elements() {
            @Override
            public void element(Slice element) {
                contents.add(element.copy());
            }
        });
        return contents;
    }
}
