package dev.kermes.server.memory;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each item is its key: eight digits. */
class TableTest {
    private static final Table.Layout LAYOUT = new Table.Layout() {
        @Override
        public boolean hasKey(Memory memory, long item, Slice key) {
            return memory.matches(item, key);
        }

        @Override
        public Slice key(Memory memory, long item) {
            return memory.read(item, 8);
        }
    };

    @AutoClose
    private final Memory memory = new Memory(1 << 28, 7);

    private final long header = memory.allocate(Table.HEADER_BYTES);
    private final Table table = Table.create(memory, LAYOUT, header);
    private final Map<Integer, Long> model = new HashMap<>();

    /** The largest passes depth 8 on the way up and down, where tags are taken afresh. */
    @ParameterizedTest
    @CsvSource({"1, 12", "2, 3000", "3, 300000"})
    void behavesAsAMapWhileGrowingAndShrinking(long seed, int keys) {
        Random random = new Random(seed);
        for (int addPercent : new int[] {90, 3, 60}) {
            for (int step = 0; step < 3 * keys + 1000; step++) {
                int number = random.nextInt(keys);
                if (table.find(key(number), hash(number)) != model.getOrDefault(number, 0L)) {
                    throw new AssertionError("Wrong item for " + number);
                }
                if (random.nextInt(100) < addPercent) {
                    put(number);
                } else {
                    remove(number);
                }
            }
            assertThat(new Table(memory, LAYOUT, header).size()).isEqualTo(model.size());
            assertThat(table.ownBytes()).isEqualTo(memory.used() - Table.HEADER_BYTES - 8L * model.size());
            List<Integer> scanned = scanAll(1 + random.nextInt(2000));
            assertThat(scanned.size()).isEqualTo(model.size());
            assertThat(new HashSet<>(scanned).equals(model.keySet())).isTrue();
        }
        List.copyOf(model.keySet()).forEach(this::remove);
        assertThat(memory.used()).as("an emptied table is small again").isLessThan(100);
        Steps.finish(cursor -> table.release(cursor, memory::free));
        assertThat(memory.used()).isEqualTo(Table.HEADER_BYTES);
    }

    @ParameterizedTest
    @CsvSource({"1, 200, 1, 1500", "2, 5000, 10, 1500", "3, 2000, 3, 40", "4, 50, 1, 3"})
    void aScanShowsEveryKeyThatStaysWhileTheTableChanges(long seed, int staying, int count, int changesPerStep) {
        Random random = new Random(seed);
        for (int number = 0; number < staying; number++) {
            put(number);
        }
        for (int round = 0; round < 3; round++) {
            Set<Integer> seen = new HashSet<>();
            int passing = staying;
            boolean growing = true;
            long cursor = 0;
            do {
                cursor = table.scan(cursor, count * (1 + passing / 300), item -> seen.add(number(item)));
                assertThat(cursor).isBetween(0L, 1L << 53);
                growing = passing == staying || (growing && random.nextInt(100) > 0);
                for (int change = 0; change < changesPerStep * (growing ? 1 : 8); change++) {
                    if (growing) {
                        put(passing++);
                    } else if (passing > staying) {
                        remove(--passing);
                    }
                }
            } while (cursor != 0);
            assertThat(seen.stream().filter(number -> number < staying)).hasSize(staying);
            while (passing > staying) {
                remove(--passing);
            }
        }
    }

    @Test
    void aGrowingTableStaysDenseAndLeavesFewHoles() {
        for (int number = 0; number < 600_000; number++) {
            put(number);
            if (number > 200_000 && number % 10_000 == 0) {
                assertThat((double) table.ownBytes() / number).isBetween(9.0, 13.0);
                assertThat(memory.occupied() - memory.used()).isLessThan(table.ownBytes() / 10 + (1 << 20));
            }
        }
    }

    @Test
    void aScanStepGivesAboutWhatWasAsked() {
        for (int number = 0; number < 50_000; number++) {
            put(number);
        }
        int steps = 0;
        long cursor = 0;
        do {
            cursor = table.scan(cursor, 10, item -> {});
            steps++;
        } while (cursor != 0);
        assertThat(steps).isBetween(4500, 6000);
    }

    @Test
    void randomItemsAreSpreadEvenly() {
        int[] picks = new int[1700]; // Segments of two depths.
        for (int number = 0; number < picks.length; number++) {
            put(number);
        }
        for (int i = 0; i < 200 * picks.length; i++) {
            picks[number(table.random())]++;
        }
        for (int count : picks) {
            assertThat(count).isBetween(130, 270);
        }
    }

    @Test
    void aTableEmptiedInScanOrderStillFindsItsLastItems() {
        for (int number = 0; number < 100_000; number++) {
            put(number);
        }
        List<Integer> inOrder = scanAll(100);
        inOrder.subList(0, inOrder.size() - 600).forEach(this::remove);
        for (int i = 0; i < 1000; i++) {
            assertThat(model).containsKey(number(table.random()));
        }
    }

    @Test
    void compactionMovesItemsAndSegmentsWithoutLoss() {
        for (int number = 0; number < 100_000; number++) {
            put(number);
        }
        for (int number = 0; number < 100_000; number++) {
            if (number % 10 > 0) {
                remove(number);
            }
        }
        long before = memory.occupied();
        memory.beginCompaction();
        long cursor = 0;
        do {
            cursor = table.compact(cursor, memory::relocate);
        } while (cursor != 0);
        memory.endCompaction();
        assertThat(memory.occupied()).isLessThan(before / 2);
        model.keySet()
                .forEach(number -> assertThat(number(table.find(key(number), hash(number))))
                        .isEqualTo(number));
    }

    private List<Integer> scanAll(int count) {
        List<Integer> scanned = new ArrayList<>();
        long cursor = 0;
        do {
            cursor = table.scan(cursor, count, item -> scanned.add(number(item)));
        } while (cursor != 0);
        return scanned;
    }

    /** Without room for old bytes, a snapshot reads its values in the middle of whatever is being written. */
    @Test
    void anotherTableMayBeScannedInTheMiddleOfASplit() {
        Table other = Table.create(memory, LAYOUT, memory.allocate(Table.HEADER_BYTES));
        for (int number = 0; number < 20_000; number++) {
            long item = memory.allocate(8);
            memory.write(item, key(number));
            other.makeRoom(hash(number));
            other.add(hash(number), item);
        }
        memory.lend(memory.budget() - memory.reserved());
        while (memory.hasRoomForSlabs()) {
            memory.allocate(Arena.PAGE);
        }
        CopyOnWrite copyOnWrite = memory.copyOnWrite();
        int[] scans = {0};
        for (int number = 0; number < 2000; number++) {
            copyOnWrite.begin(() -> {
                other.scan(0, 1000, item -> {});
                scans[0]++;
                copyOnWrite.end();
            });
            copyOnWrite.setGuard(true);
            table.makeRoom(hash(number));
            copyOnWrite.end();
            put(number);
        }
        assertThat(scans[0]).isPositive();
        assertThat(model)
                .allSatisfy((number, item) ->
                        assertThat(table.find(key(number), hash(number))).isEqualTo(item));
    }

    private void put(int number) {
        long item = memory.allocate(8);
        memory.write(item, key(number));
        Long old = model.put(number, item);
        if (old == null) {
            table.makeRoom(hash(number));
            table.add(hash(number), item);
        } else {
            table.replace(hash(number), old, item);
            memory.free(old);
        }
    }

    private void remove(int number) {
        Long item = model.remove(number);
        if (item != null) {
            table.remove(hash(number), item);
            memory.free(item);
        }
    }

    private long hash(int number) {
        return memory.hash(key(number));
    }

    private int number(long item) {
        return Integer.parseInt(LAYOUT.key(memory, item).toString()) - 10_000_000;
    }

    private static Slice key(int number) {
        return Slice.of(10_000_000L + number);
    }
}
