package dev.kermes.protocol.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.kermes.testkit.Client;
import java.nio.ByteBuffer;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RequestFramerTest {
    @Test
    void findsTheEndHoweverTheBytesAreSplit() throws ProtocolException {
        Random random = new Random(1);
        for (int round = 0; round < 500; round++) {
            Object[] words = Stream.generate(() -> "$1\r\n*".repeat(random.nextInt(30)))
                    .limit(1 + random.nextInt(12))
                    .toArray();
            String request = Client.encode(words);
            ByteBuffer bytes = ByteBuffer.wrap((request + Client.encode("PING")).getBytes(ISO_8859_1));
            RequestFramer framer = new RequestFramer(1000);
            int at = 0;
            while (!framer.isComplete()) {
                assertThat(framer.announcedSize()).isBetween((long) at, (long) request.length());
                at += framer.take(bytes, at, 1 + random.nextInt(Math.min(40, bytes.limit() - at)));
            }
            assertThat(at).isEqualTo(request.length());
            assertThat(framer.arguments()).isEqualTo(words.length);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "*2\r\n$1\r\na\r\n+b\r\n",
                "*1\r\n$-1\r\n",
                "*1\r\n$\n\r\n",
                "*1\r\n$1x\r\n",
                "*1\r\n$1001\r\n",
                "*1\r\n$111111111111111111111111111111",
                "*99999999\r\n"
            })
    void namesAFaultAsTheParserDoes(String malformed) {
        byte[] bytes = malformed.getBytes(ISO_8859_1);
        RequestParser parser = new RequestParser();
        parser.setMaxBulkBytes(1000);
        Throwable expected = catchThrowable(() -> parser.parse(bytes, 0, bytes.length, new Request()));
        assertThatThrownBy(() -> new RequestFramer(1000).take(ByteBuffer.wrap(bytes), 0, bytes.length))
                .isInstanceOf(ProtocolException.class)
                .hasMessage(expected.getMessage());
    }
}
