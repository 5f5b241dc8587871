package dev.kermes.protocol.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RespWriterTest {
    private final ByteQueue queue = new ByteQueue();
    private final RespWriter writer = new RespWriter(queue);

    @ParameterizedTest
    @CsvSource({
        "false, *2|$-1|*-1|*1|:1|$3|1.5|$2|hi|:-9223372036854775808|",
        "true, '%1|_|_|~1|#t|,1.5|=6|txt:hi|:-9223372036854775808|'"
    })
    void writesTheFormOfEachVersion(boolean resp3, String expected) {
        writer.setResp3(resp3);
        writer.map(1);
        writer.nullBulk();
        writer.nullArray();
        writer.set(1);
        writer.bool(true);
        writer.decimal(1.5);
        writer.verbatim("hi");
        writer.integer(Long.MIN_VALUE);
        assertThat(take(queue.size()).replace("\r\n", "|")).isEqualTo(expected);
    }

    @Test
    void textCannotForgeASecondReply() {
        writer.error("ERR no\r\n+OK");
        assertThat(take(queue.size())).isEqualTo("-ERR no  +OK\r\n");
    }

    @Test
    void theQueueBehavesAsAStringBuilder() {
        Random random = new Random(1);
        StringBuilder model = new StringBuilder();
        for (int step = 0; step < 5000; step++) {
            String text = Integer.toString(step).repeat(random.nextInt(random.nextInt(20) == 0 ? 40_000 : 30));
            int some = random.nextInt(model.length() + 1);
            switch (random.nextInt(5)) {
                case 0 -> {
                    queue.truncate(some);
                    model.setLength(some);
                }
                case 1 -> {
                    assertThat(take(some)).isEqualTo(model.substring(0, some));
                    model.delete(0, some);
                }
                case 2 -> {
                    RespWriter.OpenAggregate array = writer.open();
                    writer.status(text);
                    array.endArray(1);
                    model.append("*1\r\n+").append(text).append("\r\n");
                }
                default -> {
                    queue.add(Slice.of(text));
                    model.append(text);
                }
            }
            assertThat(queue.size()).isEqualTo(model.length());
        }
    }

    @Test
    void aQueueThatMayNotGrowDropsEverything() {
        ByteQueue limited = new ByteQueue(() -> false);
        RespWriter reply = new RespWriter(limited);
        RespWriter.OpenAggregate array = reply.open();
        reply.bulk("x".repeat(100_000));
        array.endArray(1);
        assertThat(limited.isDiscarding()).isTrue();
        assertThat(limited.footprint()).isLessThan(1000);
    }

    private String take(long count) {
        byte[] bytes = new byte[(int) count];
        queue.moveTo(bytes);
        return Slice.of(bytes).toString();
    }
}
