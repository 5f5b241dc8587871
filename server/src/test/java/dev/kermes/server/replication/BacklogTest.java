package dev.kermes.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BacklogTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 1, Backlog.CHUNK_BYTES - 1, 5_000_000_123L})
    void givesBackWhatItWasGivenWhileItGrowsAndIsTrimmed(long first) {
        Random random = new Random(first);
        byte[] stream = new byte[8 << 20];
        random.nextBytes(stream);
        Backlog backlog = new Backlog();
        backlog.reset(first);
        long needed = first;
        for (int added = 0; added < stream.length - 100_000; ) {
            int count = 1 + random.nextInt(random.nextBoolean() ? 50 : 100_000);
            backlog.add(new Slice().set(stream, added, count));
            added += count;
            needed = random.nextInt(40) == 0 ? random.nextLong(needed, backlog.end()) : needed;
            backlog.trim(needed);
            assertThat(backlog.start()).isBetween(needed - Backlog.CHUNK_BYTES, needed);
            for (long at = needed; at < backlog.end(); ) {
                Slice piece = backlog.peek(at, backlog.end(), new Slice());
                assertThat(piece).isEqualTo(new Slice().set(stream, (int) (at - first), piece.length()));
                at += piece.length();
            }
        }
    }
}
