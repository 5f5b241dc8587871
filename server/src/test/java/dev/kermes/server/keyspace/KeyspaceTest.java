package dev.kermes.server.keyspace;

import static dev.kermes.server.type.hash.HashType.HASH;
import static dev.kermes.server.value.StringType.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.DataTypes;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.type.hash.HashType;
import dev.kermes.server.type.hash.HashValue;
import dev.kermes.server.type.string.StringFamily;
import dev.kermes.server.value.EncodingLimits;
import dev.kermes.server.value.StringType;
import dev.kermes.server.value.StringValue;
import java.time.Instant;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@ParameterizedClass
@ValueSource(booleans = {false, true})
class KeyspaceTest {
    private static final int MB = 1 << 20;

    private record Stored(String value, long deadlineMs) {}

    @AutoClose
    private final Memory memory = new Memory(1024L * MB, 1);

    private long nowMs = 1_000_000;
    private final Keyspace keys;
    private final Expirer expirer;
    private final Compactor compactor;

    KeyspaceTest(boolean bySlot) {
        keys = new Keyspace(
                memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.ofEpochMilli(nowMs), 2, bySlot);
        expirer = new Expirer(keys);
        compactor = new Compactor(keys);
    }

    /** Keys and values on both sides of each length at which an entry changes its shape. */
    @ParameterizedTest
    @ValueSource(longs = {1, 2})
    void entriesKeepValuesAndDeadlinesThroughEveryShape(long seed) {
        Random random = new Random(seed);
        Map<Slice, Stored> model = new HashMap<>();
        long empty = memory.used();
        for (int step = 0; step < 40_000; step++) {
            keys.context().select(0);
            change(model, random);
            if (step % 500 == 0) {
                nowMs += 100;
                finish(expirer);
                model.values().removeIf(stored -> keys.hasPassed(stored.deadlineMs));
                assertThat(keys.size(0)).isEqualTo(model.size());
                assertThat(keys.count(StringType.WHOLE) + keys.count(StringType.EDITED))
                        .isEqualTo(model.size());
                model.forEach((key, stored) -> {
                    Entry entry = keys.find(key);
                    assertThat(new Stored(entry.as(STRING).bytes().toString(), entry.deadlineMs()))
                            .isEqualTo(stored);
                });
                assertThat(keys.deadlineCount(0))
                        .isEqualTo(model.values().stream()
                                .filter(stored -> stored.deadlineMs != Entry.NO_DEADLINE)
                                .count());
            }
        }
        keys.flushAll();
        assertThat(memory.used()).isEqualTo(empty);
    }

    @Test
    void oneSweepRemovesAllKeysThatExpireTogether() {
        for (int i = 0; i < 100_000; i++) {
            keys.context().select(i % 2);
            keys.setString(Slice.of(i), null, Slice.of("v"), nowMs + (i % 100 == 0 ? 5000 : 50));
        }
        nowMs += 51;
        finish(expirer);
        assertThat(keys.size(0) + keys.size(1)).isEqualTo(1000);
        assertThat(keys.counters().expired).isEqualTo(99_000);
    }

    @Test
    void memoryFollowsTheDataDown() {
        Slice value = Slice.of("v".repeat(500));
        for (int i = 0; i < 300_000; i++) {
            keys.context().select(i % 2);
            keys.setString(Slice.of(i), null, value, i % 3 == 0 ? nowMs + 1000 : Entry.NO_DEADLINE);
            if (i % 20 == 0) {
                try (Edit<HashValue> edit = keys.editOrCreate(Slice.of("h" + i % 100), HASH)) {
                    edit.value().put(Slice.of(i), value);
                    edit.changed(HashType.HSET);
                }
            }
        }
        for (int i = 0; i < 300_000; i++) {
            keys.context().select(i % 2);
            if (i % 25 > 0) {
                keys.delete(Slice.of(i));
            }
        }
        assertThat(memory.reserved()).isGreaterThan(160 * MB);
        for (int pass = 0; pass < 4; pass++) {
            finish(compactor);
        }
        assertThat(memory.reserved()).isLessThanOrEqualTo(36 * MB);

        nowMs += 2000;
        finish(expirer);
        for (int i = 0; i < 300_000; i += 5) {
            keys.context().select(i % 2);
            StringValue text = keys.read(Slice.of(i), STRING);
            assertThat(text == null ? null : text.bytes()).isEqualTo(i % 25 == 0 && i % 3 > 0 ? value : null);
            if (i % 20 == 0) {
                assertThat(keys.read(Slice.of("h" + i % 100), HASH).get(Slice.of(i)))
                        .isEqualTo(value);
            }
        }
    }

    private void change(Map<Slice, Stored> model, Random random) {
        Slice key = key(random);
        String value = "v".repeat(random.nextInt(100) == 0 ? 65_500 + random.nextInt(70) : random.nextInt(40));
        long deadlineMs = random.nextBoolean() ? Entry.NO_DEADLINE : nowMs + random.nextInt(1000);
        Entry entry = keys.find(key);
        Stored old = model.get(key);
        assertThat(entry == null).isEqualTo(old == null);
        switch (old == null ? 0 : random.nextInt(5)) {
            case 0 -> {
                keys.setString(key, entry, Slice.of(value), deadlineMs);
                model.put(key, new Stored(value, deadlineMs));
            }
            case 1 -> {
                keys.setDeadline(key, entry, deadlineMs);
                model.put(key, new Stored(old.value, deadlineMs));
            }
            case 2 -> {
                try (Edit<StringValue> edit = keys.edit(key, STRING)) {
                    edit.value().write(old.value.length(), Slice.of(value));
                    edit.changed(StringFamily.APPEND);
                }
                model.put(key, new Stored(old.value + value, old.deadlineMs));
            }
            case 3 -> {
                Slice target = key(random);
                if (!target.equals(key)) {
                    keys.move(key, entry, 0, target, Event.RENAME_FROM, Event.RENAME_TO);
                    model.put(target, model.remove(key));
                }
            }
            default -> assertThat(keys.delete(key)).isEqualTo(model.remove(key) != null);
        }
    }

    private static Slice key(Random random) {
        int number = random.nextInt(2000);
        return Slice.of("k".repeat(number % 10 == 0 ? 250 + number % 7 : 0) + number);
    }

    private static void finish(Upkeep upkeep) {
        upkeep.tick();
        while (upkeep.step()) {
            // Each step is a small part of the work.
        }
    }
}
