package dev.kermes.protocol.resp;

import static org.assertj.core.api.Assertions.assertThat;

import dev.kermes.protocol.CodecProperties;
import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.SeededProperty;
import dev.kermes.protocol.Slice;
import dev.kermes.testkit.Client;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;

/** Requests and replies read back the same, wherever the network splits them. */
class RespPropertyTest extends CodecProperties {
    @SeededProperty
    void requestsSurviveAnySplit(
            @ForAll("requests") List<List<String>> requests, @ForAll("sizes") List<Integer> sizes) {
        String stream = requests.stream().map(RespPropertyTest::encode).collect(Collectors.joining());
        assertThat(parseRequests(stream, sizes)).isEqualTo(requests);
    }

    @SeededProperty
    void inlineRequestsSurviveAnySplit(@ForAll("words") List<String> words, @ForAll("sizes") List<Integer> sizes) {
        // Quoted, longer words could pass the limit of a line.
        List<String> cut = words.stream()
                .map(word -> word.substring(0, Math.min(word.length(), 1000)))
                .toList();
        String line = cut.stream().map(Slice::of).map(Quoting::quote).collect(Collectors.joining(" "));
        assertThat(parseRequests(line + "\r\n" + line + "\n", sizes)).containsExactly(cut, cut);
    }

    @SeededProperty
    void aDamagedRequestEndsTheSameUnderAnySplit(
            @ForAll("words") List<String> words,
            @ForAll @IntRange(max = 200) int place,
            @ForAll byte wrong,
            @ForAll("sizes") List<Integer> sizes) {
        StringBuilder stream = new StringBuilder(encode(words).repeat(2));
        stream.setCharAt(place % stream.length(), (char) (wrong & 0xff));
        assertThat(parseRequests(stream.toString(), sizes))
                .isEqualTo(parseRequests(stream.toString(), List.of(stream.length())));
    }

    @SeededProperty
    void theFramerFindsTheEndUnderAnySplit(@ForAll("words") List<String> words, @ForAll("sizes") List<Integer> sizes)
            throws ProtocolException {
        byte[] bytes = Slice.of(encode(words).repeat(2)).toBytes();
        RequestFramer framer = new RequestFramer(RequestParser.DEFAULT_MAX_BULK_BYTES);
        int at = 0;
        for (int end : ends(bytes.length, sizes)) {
            at += framer.take(ByteBuffer.wrap(bytes), at, end - at);
        }
        assertThat(framer.isComplete()).isTrue();
        assertThat(at).isEqualTo(bytes.length / 2);
    }

    @SeededProperty
    void commandsAreEncodedAsAClientDoesIt(@ForAll("words") List<String> words) {
        List<Slice> arguments = words.stream().skip(1).map(Slice::of).toList();
        assertThat(new CommandEncoder().encode(words.get(0), arguments)).hasToString(encode(words));
        assertThat(CommandEncoder.pieces(words.get(0), arguments).stream()
                        .map(Slice::toString)
                        .collect(Collectors.joining()))
                .isEqualTo(encode(words));
    }

    @SeededProperty
    void repliesSurviveAnySplit(
            @ForAll("replies") List<Reply> replies, @ForAll boolean resp3, @ForAll("sizes") List<Integer> sizes)
            throws ProtocolException {
        RespWriter writer = new RespWriter(new ByteQueue());
        writer.setResp3(resp3);
        replies.forEach(reply -> write(reply, writer));
        byte[] bytes = drain(writer.queue()).toBytes();

        ReplyParser parser = new ReplyParser();
        List<Reply> parsed = new ArrayList<>();
        int at = 0;
        for (int end : ends(bytes.length, sizes)) {
            for (boolean more = true; more; at = parser.position()) {
                Reply reply = parser.parse(bytes, at, end);
                more = reply != null && parsed.add(reply);
            }
        }
        assertThat(parsed)
                .isEqualTo(
                        resp3
                                ? replies
                                : replies.stream()
                                        .map(RespPropertyTest::inResp2)
                                        .toList());
    }

    /** Of the pieces in which the bytes arrive, taken in turn. */
    @Provide
    Arbitrary<List<Integer>> sizes() {
        return Arbitraries.integers().between(1, 300).list().ofMinSize(1).ofMaxSize(8);
    }

    @Provide
    Arbitrary<List<List<String>>> requests() {
        return words().list().ofMaxSize(4);
    }

    @Provide
    Arbitrary<List<Reply>> replies() {
        return reply(3).list().ofMaxSize(3);
    }

    private Arbitrary<Reply> reply(int depth) {
        Arbitrary<String> line = bytes(40).map(text -> text.replaceAll("[\r\n]", " "));
        Arbitrary<Reply> scalar = Arbitraries.oneOf(
                scalar(Reply.Type.STATUS, line),
                scalar(Reply.Type.ERROR, line),
                scalar(Reply.Type.INTEGER, integer()),
                scalar(Reply.Type.BIG_NUMBER, Arbitraries.bigIntegers()),
                scalar(Reply.Type.DOUBLE, Arbitraries.of("1.5", "-inf", "1e+300")),
                scalar(Reply.Type.BOOLEAN, Arbitraries.of("t", "f")),
                scalar(Reply.Type.STRING, word()),
                scalar(Reply.Type.VERBATIM, word()),
                scalar(Reply.Type.NULL, Arbitraries.just("")));
        if (depth == 0) {
            return scalar;
        }
        Arbitrary<Reply> aggregate = Combinators.combine(
                        Arbitraries.of(Reply.Type.ARRAY, Reply.Type.SET, Reply.Type.MAP),
                        reply(depth - 1).list().ofMaxSize(4))
                .as((type, items) -> new Reply(
                        type, new Slice(), type == Reply.Type.MAP ? items.subList(0, items.size() & ~1) : items));
        return Arbitraries.oneOf(scalar, aggregate);
    }

    private static Arbitrary<Reply> scalar(Reply.Type type, Arbitrary<?> texts) {
        return texts.map(text -> new Reply(type, Slice.of(text.toString()), List.of()));
    }

    private static void write(Reply reply, RespWriter writer) {
        switch (reply.type()) {
            case STATUS -> writer.status(reply.string());
            case ERROR -> writer.error(reply.string());
            case INTEGER -> writer.integer(Long.parseLong(reply.string()));
            case BIG_NUMBER -> writer.bigNumber(reply.string());
            case DOUBLE -> writer.decimal(reply.string());
            case BOOLEAN -> writer.bool(reply.isTrue());
            case STRING -> writer.bulk(reply.text());
            case VERBATIM -> writer.verbatim(reply.string());
            case NULL -> writer.nullBulk();
            case ARRAY -> writer.array(reply.items().size());
            case SET -> writer.set(reply.items().size());
            case PUSH -> writer.push(reply.items().size());
            case MAP -> writer.map(reply.items().size() / 2);
        }
        reply.items().forEach(item -> write(item, writer));
    }

    private static Reply inResp2(Reply reply) {
        return switch (reply.type()) {
            case BIG_NUMBER, DOUBLE, VERBATIM -> new Reply(Reply.Type.STRING, reply.text(), List.of());
            case BOOLEAN -> new Reply(Reply.Type.INTEGER, Slice.of(reply.isTrue() ? 1 : 0), List.of());
            case ARRAY, SET, MAP, PUSH ->
                new Reply(
                        Reply.Type.ARRAY,
                        reply.text(),
                        reply.items().stream().map(RespPropertyTest::inResp2).toList());
            default -> reply;
        };
    }

    private static String encode(List<String> words) {
        return Client.encode(words.toArray());
    }

    /** The words of each request, and last a fault's reason and offset. */
    private static List<List<String>> parseRequests(String stream, List<Integer> sizes) {
        byte[] bytes = Slice.of(stream).toBytes();
        RequestParser parser = new RequestParser();
        Request request = new Request();
        List<List<String>> parsed = new ArrayList<>();
        int at = 0;
        try {
            for (int end : ends(bytes.length, sizes)) {
                for (int next; (next = parser.parse(bytes, at, end, request)) != RequestParser.INCOMPLETE; at = next) {
                    parsed.add(IntStream.range(0, request.count())
                            .mapToObj(index -> request.argument(index).toString())
                            .toList());
                }
            }
        } catch (ProtocolException e) {
            parsed.add(List.of(e.reason() + " at " + e.offset()));
        }
        return parsed;
    }

    private static List<Integer> ends(int length, List<Integer> sizes) {
        List<Integer> ends = new ArrayList<>();
        for (int end = 0; end < length; ) {
            end = Math.min(length, end + sizes.get(ends.size() % sizes.size()));
            ends.add(end);
        }
        return ends;
    }
}
