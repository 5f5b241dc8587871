package dev.kermes.protocol.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import java.util.Random;
import org.junit.jupiter.api.Test;

class ByteQueueTest {
    private final Random random = new Random(1);
    private final ByteQueue queue = new ByteQueue(this::mayGrow, 1024);
    private final StringBuilder expected = new StringBuilder();
    private boolean cutting;
    private long stored;
    private int stores;

    @Test
    void keepsItsBytesThroughTheOverflowAndCutReplies() {
        queue.setOverflow(bytes -> random.nextInt(4) == 0 ? null : store(bytes.toBytes()));
        for (int step = 0; step < 20_000; step++) {
            switch (random.nextInt(5)) {
                case 0, 1 -> add();
                case 2 -> addCutReply();
                case 3 -> {
                    expected.setLength(expected.length() - random.nextInt(Math.min(expected.length(), 3000) + 1));
                    queue.truncate(expected.length());
                }
                default -> {
                    byte[] taken = new byte[random.nextInt(9000)];
                    int count = queue.moveTo(taken);
                    assertThat(Slice.of(taken).part(0, count)).hasToString(expected.substring(0, count));
                    expected.delete(0, count);
                }
            }
            assertThat(queue.size()).isEqualTo(expected.length());
            assertThat(queue.storedBytes()).isEqualTo(stored);
        }
        queue.discard();
        assertThat(stores).isGreaterThan(1000);
        assertThat(stored).isZero();
    }

    private void add() {
        String text = Integer.toString(random.nextInt()).repeat(random.nextInt(500));
        queue.add(Slice.of(text));
        expected.append(text);
    }

    private void addCutReply() {
        long start = queue.beginReply();
        cutting = true;
        queue.add(Slice.of("lost".repeat(2000)));
        cutting = false;
        assertThat(queue.isReplyCut()).isTrue();
        queue.resumeAt(start);
        queue.endReply();
    }

    private boolean mayGrow() {
        if (cutting && queue.replyBytes() > 3000) {
            queue.cutReply();
        }
        return true;
    }

    private Overflow.Chunk store(byte[] bytes) {
        stores++;
        stored += bytes.length;
        return new Overflow.Chunk() {
            @Override
            public int length() {
                return bytes.length;
            }

            @Override
            public void read(byte[] into) {
                System.arraycopy(bytes, 0, into, 0, bytes.length);
            }

            @Override
            public void free() {
                stored -= bytes.length;
            }
        };
    }
}
