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
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** Expiry and eviction pass the room of the feed by at most one removal, and go on when it has room again. */
class FullFeedTest {
    private static final int NAMES = 300;
    private static final int NAME_BYTES = 1000;
    private static final int ROOM = 10 * NAME_BYTES;

    private static final class SmallFeed implements Effects.Feed {
        long bytes;

        @Override
        public long room() {
            return ROOM - bytes;
        }

        @Override
        public long offset() {
            return 0;
        }

        @Override
        public void append(int database, Slice command) {
            bytes += command.length();
        }

        @Override
        public void append(int database, List<Slice> pieces) {
            pieces.forEach(piece -> append(database, piece));
        }

        @Override
        public void onGap() {}

        @Override
        public void beginTransaction() {}

        @Override
        public void endTransaction() {}
    }

    @AutoClose
    private final Memory memory = new Memory(1 << 30, 1);

    private long nowMs;
    private final Keyspace keys =
            new Keyspace(memory, DataTypes.REGISTRY, new EncodingLimits(), () -> Instant.ofEpochMilli(nowMs), 1, false);

    @Test
    void holdsTheExpiryOfKeys() {
        addKeys(1);
        assertRemovesAllInTurns(new Expirer(keys));
    }

    @Test
    void holdsTheExpiryOfFields() {
        keys.context().select(0);
        try (Edit<HashValue> edit = keys.editOrCreate(Slice.of("hash"), HASH)) {
            for (int i = 0; i < NAMES; i++) {
                edit.value().put(name(i), Slice.of("v"), 1);
            }
            edit.changed(HashType.HSET);
        }
        assertRemovesAllInTurns(new Expirer(keys));
    }

    @Test
    void holdsEviction() {
        addKeys(Entry.NO_DEADLINE);
        Evictor evictor = new Evictor(keys, new Compactor(keys), ns -> {});
        evictor.setPolicy(EvictionPolicy.named("allkeys-random"));
        evictor.setSamples(5);
        evictor.setTenacity(100);
        evictor.setMaxmemory(1);
        assertRemovesAllInTurns(evictor);
    }

    private void addKeys(long deadlineMs) {
        for (int i = 0; i < NAMES; i++) {
            keys.context().select(0);
            keys.setString(name(i), null, Slice.of("v"), deadlineMs);
        }
    }

    private void assertRemovesAllInTurns(Upkeep upkeep) {
        SmallFeed feed = new SmallFeed();
        keys.effects().setFeed(feed);
        nowMs = 10;
        for (int turn = 0; turn < NAMES; turn++) {
            feed.bytes = 0;
            upkeep.tick();
            while (upkeep.step()) {
                keys.context().select(0);
            }
            assertThat(feed.bytes).isLessThan(ROOM + 2 * NAME_BYTES);
        }
        assertThat(keys.size(0)).isZero();
    }

    private static Slice name(int number) {
        return Slice.of("n".repeat(NAME_BYTES) + number);
    }
}
