package dev.kermes.server.keyspace;

import static dev.kermes.server.type.hash.HashType.HASH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.DataTypes;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.type.hash.HashType;
import dev.kermes.server.type.hash.HashValue;
import dev.kermes.server.value.EncodingLimits;
import java.time.Instant;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class FieldScheduleTest {
    private static final int HASHES = 20_000;
    private static final int KEPT = HASHES / 10;

    @AutoClose
    private final Memory memory = new Memory(1 << 30, 1);

    private long nowMs;
    private final Keyspace keys =
            new Keyspace(memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.ofEpochMilli(nowMs), 1, false);

    @Test
    void movesOutOfSparsePagesAndStillFindsWhatIsDue() {
        for (int number = 0; number < HASHES; number++) {
            keys.context().select(0);
            try (Edit<HashValue> edit = keys.editOrCreate(key(number), HASH)) {
                edit.value().put(Slice.of("f"), Slice.of("v"), number + 1);
                edit.changed(HashType.HSET);
            }
        }
        IntStream.range(0, HASHES).filter(number -> number % 10 > 0).forEach(number -> keys.delete(key(number)));
        long before = memory.occupied();
        Compactor compactor = new Compactor(keys);
        for (int pass = 0; pass < 4; pass++) {
            compactor.purge();
            compactor.tick();
            while (compactor.step()) {
                keys.context().select(0);
            }
        }
        // The schedule's copies of the keys are half of all, so moving the hashes alone would not get there.
        assertThat(memory.occupied()).isLessThan(before / 3);
        assertThat(keys.fieldExpirer().hashCount(0)).isEqualTo(KEPT);
        sweepAt(HASHES / 2);
        assertThat(IntStream.range(0, HASHES).filter(number -> keys.holds(0, key(number))))
                .hasSize(KEPT / 2)
                .allMatch(number -> number >= HASHES / 2);
        sweepAt(HASHES + 1);
        assertThat(keys.size(0)).isZero();
        assertThat(keys.fieldExpirer().hashCount(0)).isZero();
    }

    private void sweepAt(long timeMs) {
        nowMs = timeMs;
        keys.fieldExpirer().startSweep();
        while (keys.fieldExpirer().step()) {
            keys.context().select(0);
        }
    }

    private static Slice key(int number) {
        return Slice.of("k".repeat(500) + number);
    }
}
