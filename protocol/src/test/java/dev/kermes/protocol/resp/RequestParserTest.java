package dev.kermes.protocol.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.Slice;
import dev.kermes.testkit.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.IntSupplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class RequestParserTest {
    static Stream<Arguments> streams() {
        return Stream.of(
                Arguments.of("*2\r\n$3\r\nGET\r\n$0\r\n\r\n", List.of("[GET, ]")),
                Arguments.of("*1\r\n$4\r\na\r\n\0\r\n", List.of("[a\r\n\0]")),
                Arguments.of("PING\r\nPING\n", List.of("[PING]", "[PING]")),
                Arguments.of("  SET \"a b\\x41\\n\" 'it\\'s'\r\n", List.of("[SET, a bA\n, it's]")),
                Arguments.of("\r\n*0\r\n*-7\r\n", List.of("[]", "[]", "[]")),
                Arguments.of("*1\r\n$536870912\r\nabc", List.of()),
                Arguments.of("*16777216\r\n$1\r\na\r\n", List.of()),
                Arguments.of("*16777217\r\n", List.of("invalid multibulk length at 0")),
                Arguments.of("*01\r\n", List.of("invalid multibulk length at 0")),
                Arguments.of("*1\n", List.of("invalid multibulk length at 0")),
                Arguments.of("*" + "1".repeat(30), List.of("invalid multibulk length at 0")),
                Arguments.of("*1\r\n$536870913\r\n", List.of("invalid bulk length at 4")),
                Arguments.of("*1\r\n$-1\r\n", List.of("invalid bulk length at 4")),
                Arguments.of("*1\r\n$99999999999999999999\r\n", List.of("invalid bulk length at 4")),
                Arguments.of("PING\n*1\r\nfoo\r\n", List.of("[PING]", "expected '$', got 'f' at 4")),
                Arguments.of("*1\r\n$3\r\nabcde\r\n", List.of("invalid CRLF in request at 11")),
                Arguments.of("SET \"a\"b\r\n", List.of("unbalanced quotes in request at 0")),
                Arguments.of("SET a\0\r\n", List.of("unexpected NUL in inline request at 5")),
                Arguments.of("a".repeat(65_536) + "\n", List.of("[" + "a".repeat(65_536) + "]")),
                Arguments.of("a".repeat(65_537) + "\n", List.of("too big inline request at 65536")));
    }

    @ParameterizedTest(name = "{index}")
    @MethodSource("streams")
    void readsRequestsAndNamesFaults(String stream, List<String> expected) {
        assertThat(parse(stream, stream::length)).isEqualTo(expected);
        assertThat(parse(stream, () -> 1)).isEqualTo(expected);
    }

    @Test
    void givesTheSameResultHoweverTheInputIsSplit() {
        Random random = new Random(1);
        for (int round = 0; round < 3000; round++) {
            StringBuilder stream = new StringBuilder();
            List<String> sent = new ArrayList<>();
            for (int requests = random.nextInt(6); requests >= 0; requests--) {
                List<String> words = Stream.generate(() -> word(random))
                        .limit(1 + random.nextInt(random.nextInt(10) == 0 ? 120 : 4))
                        .toList();
                boolean inline = random.nextInt(4) == 0;
                stream.append(inline ? "ECHO 'a b'\r\n" : Client.encode(words.toArray()));
                sent.add(inline ? "[ECHO, a b]" : words.toString());
            }
            assertThat(parse(stream.toString(), () -> 1 + random.nextInt(40))).isEqualTo(sent);

            stream.setCharAt(random.nextInt(stream.length()), "*$\r\n-09\"\0x".charAt(random.nextInt(10)));
            String damaged = stream.toString();
            assertThat(parse(damaged, () -> 1 + random.nextInt(9))).isEqualTo(parse(damaged, damaged::length));
        }
    }

    /** Were each piece to start the work over, this would take hours. */
    @Test
    void aLongRequestInSmallPiecesIsReadOnce() throws ProtocolException {
        byte[] bytes =
                Slice.of("*1000000\r\n" + "$1\r\na\r\n".repeat(1_000_000)).array();
        RequestParser parser = new RequestParser();
        Request request = new Request();
        int end = 0;
        while (parser.parse(bytes, 0, ++end, request) == RequestParser.INCOMPLETE) {
            assertThat(end < bytes.length).isTrue();
        }
        assertThat(request.count()).isEqualTo(1_000_000);
    }

    private static String word(Random random) {
        StringBuilder word = new StringBuilder();
        random.ints(random.nextInt(random.nextBoolean() ? 8 : 130), 0, 256).forEach(word::appendCodePoint);
        return word.toString();
    }

    /** Feeds pieces of the given sizes, and moves the unparsed bytes now and then, as a connection does. */
    private static List<String> parse(String stream, IntSupplier pieceSize) {
        RequestParser parser = new RequestParser();
        Request request = new Request();
        List<String> results = new ArrayList<>();
        byte[] bytes = Slice.of(stream).array();
        int start = 0;
        try {
            for (int end = 0; end < bytes.length; ) {
                end = Math.min(end + pieceSize.getAsInt(), bytes.length);
                for (int next; (next = parser.parse(bytes, start, end, request)) != RequestParser.INCOMPLETE; ) {
                    Request kept = request.copy();
                    results.add(IntStream.range(0, kept.count())
                            .mapToObj(kept::argument)
                            .toList()
                            .toString());
                    start = next;
                }
                if (start > 0 && end % 2 == 0) {
                    bytes = Slice.of(bytes).part(start, bytes.length).toBytes();
                    end -= start;
                    start = 0;
                }
            }
        } catch (ProtocolException e) {
            results.add(e.reason() + " at " + e.offset());
        }
        return results;
    }
}
