package dev.kermes.server.type.list;

import static dev.kermes.server.type.list.ListEnd.LEFT;
import static dev.kermes.server.type.list.ListEnd.RIGHT;
import static dev.kermes.server.type.list.ListType.LIST;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OutOfSpace;
import dev.kermes.server.value.Cell;
import dev.kermes.server.value.Elements;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.TestCell;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListValueTest {
    @ParameterizedTest
    @CsvSource({"1, 2, 40", "2, 5, 300", "3, 128, 600", "4, -1, 600", "5, -2, 1200", "6, -5, 1200"})
    void behavesAsAListWhileItGrowsAndShrinks(long seed, int setting, int peak) {
        Random random = new Random(seed);
        try (Memory memory = new Memory(1 << 28, seed)) {
            TestCell cell = cell(memory, setting);
            List<Slice> model = new ArrayList<>();
            int timesPackedAgain = 0;
            boolean growing = true;
            for (int step = 0; step < 40_000; step++) {
                boolean wasLarge = cell.encoding().isLarge();
                growing = growing ? model.size() < peak : model.isEmpty();
                change(random, growing, LIST.view(cell), model);
                timesPackedAgain += wasLarge && !cell.encoding().isLarge() ? 1 : 0;
                assertThat(LIST.view(cell).size()).isEqualTo(model.size());
                if (step % 50 == 0) {
                    assertThat(contents(cell)).isEqualTo(model);
                    assertWalks(random, LIST.view(cell), model);
                }
            }
            assertThat(timesPackedAgain).isPositive();
            cell.free();
            assertThat(memory.used()).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 4, -1})
    void staysWholeWhereverMemoryRunsOut(int setting) {
        for (int pages = 8; pages < 200; pages += 7) {
            Random random = new Random(pages);
            try (Memory memory = new Memory(pages * 16_384L, pages)) {
                TestCell cell = cell(memory, setting);
                List<Slice> model = new ArrayList<>();
                for (int failures = 0; failures < 20; ) {
                    try {
                        change(random, true, LIST.view(cell), model);
                    } catch (OutOfSpace expected) {
                        failures++;
                        assertThat(contents(cell)).isEqualTo(model);
                    }
                }
                while (!model.isEmpty()) {
                    remove(random, LIST.view(cell), model);
                }
                assertThat(contents(cell)).isEmpty();
                cell.free();
                assertThat(memory.used()).isZero();
            }
        }
    }

    @Test
    void movesItsChunksInStepsWhileItChanges() {
        Random random = new Random(7);
        try (Memory memory = new Memory(1 << 28, 7)) {
            TestCell cell = cell(memory, 8);
            List<Slice> model = new ArrayList<>();
            List<TestCell> others = List.of(cell(memory, 8), cell(memory, 8), cell(memory, 8));
            for (int i = 0; i < 40_000; i++) {
                Slice element = Slice.of("element " + i);
                model.add(element);
                LIST.view(cell).push(RIGHT, element);
                others.forEach(other -> LIST.view(other).push(RIGHT, element));
            }
            others.forEach(TestCell::free);
            long sparse = memory.occupied();
            memory.beginCompaction();
            int steps = 1;
            for (long cursor = LIST.view(cell).compact(0); cursor != 0; steps++) {
                change(random, false, LIST.view(cell), model);
                cursor = LIST.view(cell).compact(cursor);
            }
            assertThat(LIST.view(cell).compact(Long.MAX_VALUE)).isZero();
            memory.endCompaction();
            assertThat(steps).isGreaterThan(3);
            assertThat(memory.occupied()).isLessThan(sparse * 3 / 4);
            assertThat(contents(cell)).isEqualTo(model);
            cell.free();
            assertThat(memory.used()).isZero();
        }
    }

    @ParameterizedTest
    @CsvSource({"LEFT", "RIGHT"})
    void staysDenseAfterRemovalsInTheMiddle(ListEnd end) {
        try (Memory memory = new Memory(1 << 26, 1)) {
            TestCell cell = cell(memory, -2);
            for (int i = 0; i < 500_000; i++) {
                LIST.view(cell).push(end, Slice.of(i % 500 == 0 ? "kept-kept!" : "gone-gone!"));
            }
            assertThat(memory.used()).isLessThan(500_000 * 12 * 102 / 100);
            assertThat(LIST.view(cell).removeEqual(Slice.of("gone-gone!"), end, Long.MAX_VALUE))
                    .isEqualTo(499_000);
            assertThat(new ChunkRing(memory, cell.limits())
                            .point(cell.address())
                            .count())
                    .isEqualTo(2);
            assertThat(memory.used()).isLessThan(1000 * 12 * 5 / 4);
        }
    }

    private static TestCell cell(Memory memory, int setting) {
        EncodingLimits limits = new EncodingLimits();
        limits.listMaxListpackSize = setting;
        return new TestCell(memory, limits, LIST);
    }

    /** Changes the list first, so that the model stays as it is if that fails. */
    private static void change(Random random, boolean growing, ListValue list, List<Slice> model) {
        Slice element = element(random);
        ListEnd end = random.nextBoolean() ? LEFT : RIGHT;
        int kind = model.isEmpty() ? 0 : random.nextInt(growing ? 21 : 32);
        if (kind < 12) {
            list.push(end, element);
            model.add(end == LEFT ? 0 : model.size(), element);
        } else if (kind < 16) {
            int index = random.nextInt(model.size() + 1);
            list.insert(index, element);
            model.add(index, element);
        } else if (kind < 19) {
            int index = random.nextInt(model.size());
            list.set(index, element);
            model.set(index, element);
        } else if (kind == 19) {
            list.rotate(end);
            Collections.rotate(model, end == LEFT ? -1 : 1);
        } else {
            remove(random, list, model);
        }
    }

    private static void remove(Random random, ListValue list, List<Slice> model) {
        ListEnd end = random.nextBoolean() ? LEFT : RIGHT;
        int size = model.size();
        if (random.nextBoolean()) {
            int count = Math.min(size, random.nextInt(20) == 0 ? random.nextInt(40) : 1);
            list.drop(end, count);
            (end == LEFT ? model.subList(0, count) : model.subList(size - count, size)).clear();
            return;
        }
        Slice element = model.get(random.nextInt(size));
        long most = random.nextInt(10) == 0 ? Long.MAX_VALUE : 1 + random.nextInt(4);
        while (size - model.size() < most && model.contains(element)) {
            model.remove(end == LEFT ? model.indexOf(element) : model.lastIndexOf(element));
        }
        assertThat(list.removeEqual(element, end, most)).isEqualTo(size - model.size());
    }

    private static Slice element(Random random) {
        return switch (random.nextInt(10)) {
            case 0 -> Slice.of(random.nextLong() >> random.nextInt(64));
            case 1 -> Slice.of((random.nextBoolean() ? 1L : -1L) * (1L << random.nextInt(64)) - random.nextInt(2));
            case 2 ->
                Slice.of(List.of("", "-0", "007", "+1", "9223372036854775808").get(random.nextInt(5)));
            case 3 -> Slice.of("\u00ff".repeat(240 + random.nextInt(20)));
            case 4 -> Slice.of("h".repeat(random.nextInt(random.nextInt(40) == 0 ? 100_000 : 600)));
            default -> Slice.of("e" + random.nextInt(60));
        };
    }

    private static void assertWalks(Random random, ListValue list, List<Slice> model) {
        int size = model.size();
        if (size == 0) {
            return;
        }
        int skipped = random.nextInt(size);
        ListValue.Walk rightwards = list.walk(LEFT, skipped);
        ListValue.Walk leftwards = list.walk(RIGHT, skipped);
        for (int i = skipped; i < Math.min(size, skipped + 50); i++) {
            assertThat(rightwards.next()).isEqualTo(model.get(i));
            assertThat(leftwards.next()).isEqualTo(model.get(size - 1 - i));
        }
        Slice wanted = random.nextBoolean() ? element(random) : model.get(skipped);
        assertThat(list.walk(LEFT, 0).find(wanted, size)).isEqualTo(model.indexOf(wanted));
    }

    private static List<Slice> contents(Cell cell) {
        List<Slice> contents = new ArrayList<>();
        Elements collector = new Elements() {
            @Override
            public void element(Slice element) {
                contents.add(element.copy());
            }
        };
        long cursor = 0;
        do {
            cursor = LIST.view(cell).export(cursor, 10, collector);
        } while (cursor != 0);
        return contents;
    }
}
