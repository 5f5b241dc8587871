package dev.kermes.server.replication;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.server.memory.Memory;
import dev.kermes.server.memory.OffHeapBuffers;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class BacklogTest {
    @AutoClose
    private final Memory memory = new Memory(8 << 20, 1);

    /** It has room for only a part of the stream. */
    @AutoClose
    private final OffHeapBuffers offHeap = new OffHeapBuffers(memory);

    @ParameterizedTest
    @ValueSource(longs = {0, 1, Backlog.CHUNK_BYTES - 1, 5_000_000_123L})
    void givesBackWhatItWasGivenWhileItGrowsAndIsTrimmed(long first) {
        Random random = new Random(first);
        byte[] stream = new byte[8 << 20];
        random.nextBytes(stream);
        Backlog backlog = new Backlog(offHeap, 100_000);
        backlog.reset(first);
        long needed = first;
        long mostOffHeap = 0;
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
            mostOffHeap = Math.max(mostOffHeap, backlog.offHeapBytes());
        }
        assertThat(mostOffHeap).isGreaterThan(1 << 20);
        backlog.reset(0);
        assertThat(memory.budget()).isEqualTo(8 << 20);
    }
}
