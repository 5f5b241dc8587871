package dev.kermes.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonToken;
import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class JsonParserTest {
    private static final JsonFactory JACKSON = new JsonFactory();

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            [0,-0,-0.0,1.50,1e2,1E+15,1e16,12345678.9] | [0,-0.0,-0.0,1.5,100.0,1000000000000000.0,1e16,12345678.9]
            [0.00001,0.000001,0.000012,-1.25e-7,1e-999] | [0.00001,1e-6,0.000012,-1.25e-7,0.0]
            [18446744073709551615,18446744073709551616] | [18446744073709551615,1.8446744073709552e19]
            [-9223372036854775808,-9223372036854775809] | [-9223372036854775808,-9.223372036854776e18]
            [0.1000000000000000055,123456789012345678.0] | [0.1,1.2345678901234568e17]
            "\\/\\u0041\\u001f\\t\\ud83d\\ude00é"         | "/A\\u001f\\t😀é"
            { "a" : [ ] , "" : { } }                     | {"a":[],"":{}}
            """)
    void spellsEachValueInOneWay(String text, String spelled) {
        assertThat(respell(text.getBytes(UTF_8), 1)).isEqualTo(spelled);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '\'', textBlock = """
            ''        | EOF while parsing a value at line 1 column 0
            abc       | expected value at line 1 column 1
            nul       | EOF while parsing a value at line 1 column 3
            nil       | expected ident at line 1 column 2
            [1        | EOF while parsing a list at line 1 column 2
            [1,]      | trailing comma at line 1 column 4
            [1 2]     | expected `,` or `]` at line 1 column 4
            {a:1}     | key must be a string at line 1 column 2
            {"a" 1}   | expected `:` at line 1 column 6
            {"a":1} x | trailing characters at line 1 column 9
            01        | invalid number at line 1 column 2
            1e999     | number out of range at line 1 column 5
            "\\x"     | invalid escape at line 1 column 3
            "\\ud800" | unexpected end of hex escape at line 1 column 8
            "a        | EOF while parsing a string at line 1 column 2
            """)
    void namesEachMistakeAndItsPlace(String text, String message) {
        assertThatThrownBy(() -> respell(text.getBytes(UTF_8), 3)).hasMessage(message);
    }

    @Test
    void hasLimits() {
        String deepest = "[".repeat(JsonSink.MAX_DEPTH) + "]".repeat(JsonSink.MAX_DEPTH);
        assertThat(respell(deepest.getBytes(UTF_8), 50)).isEqualTo(deepest);
        assertThatThrownBy(() -> respell(("\n[" + deepest + "]").getBytes(UTF_8), 50))
                .hasMessage("recursion limit exceeded at line 2 column 128");
        assertThatThrownBy(() -> respell(("0." + "1".repeat(JsonParser.LONGEST_NUMBER)).getBytes(UTF_8), 50))
                .hasMessageStartingWith("number has too many digits");
    }

    @Test
    void everyDoubleComesBackAndKeepsItsSpelling() {
        Random random = new Random(1);
        for (int i = 0; i < 50_000; i++) {
            String text = i % 2 == 0
                    ? Double.toString(Double.longBitsToDouble(random.nextLong() & ~(1L << 52)))
                    : random.nextInt(2) * random.nextInt(100_000) + "." + "0".repeat(random.nextInt(7))
                            + random.nextInt(1 << random.nextInt(30));
            Slice spelled = JsonNumbers.spell(Double.parseDouble(text));
            assertThat(Double.parseDouble(spelled.toString())).isEqualTo(Double.parseDouble(text));
            assertThat(JsonNumbers.respell(Slice.of(text))).isEqualTo(spelled);
        }
    }

    @Test
    void agreesWithJacksonOnDamagedTextInAnyPieces() {
        Random random = new Random(2);
        byte[] sample = "{\"a\":[1,-2.5e+3,0,true,null],\"é\\n\":{\"b\":\"x\\u00e9\\ud83d\\ude00€\"}, \"c\":[[],{}]}"
                .getBytes(UTF_8);
        int accepted = 0;
        for (int round = 0; round < 20_000; round++) {
            byte[] text = sample.clone();
            for (int i = random.nextInt(3); i >= 0; i--) {
                text[random.nextInt(text.length)] =
                        random.nextInt(8) == 0 ? (byte) random.nextInt() : sample[random.nextInt(sample.length)];
            }
            String decoded = new String(text, UTF_8);
            List<Object> expected = decoded.contains("\ufffd") ? null : tokens(decoded);
            try {
                String spelled = respell(text, 1 + random.nextInt(text.length));
                assertThat(tokens(spelled)).as(decoded).isNotNull().isEqualTo(expected);
                accepted++;
            } catch (InvalidJsonException e) {
                assertThat(expected).as(decoded).isNull();
            }
        }
        assertThat(accepted).isBetween(1000, 19_000);
    }

    private static String respell(byte[] text, int pieceBytes) {
        Bytes out = new Bytes(0);
        JsonPrinter printer = new JsonPrinter(out::add);
        JsonParser parser = new JsonParser(printer);
        for (int at = 0; at < text.length; at += pieceBytes) {
            parser.feed(Slice.of(text).part(at, Math.min(at + pieceBytes, text.length)));
        }
        parser.finish();
        printer.flush();
        return new String(out.toArray(), UTF_8);
    }

    /** Null unless the text is one value, with finite numbers and whole characters. */
    private static @Nullable List<Object> tokens(String text) {
        List<Object> tokens = new ArrayList<>();
        try (var json = JACKSON.createParser(text)) {
            do {
                JsonToken token = json.nextToken();
                if ((token.isNumeric() && Double.isInfinite(json.getDoubleValue()))
                        || !UTF_8.newEncoder().canEncode(json.getText())) {
                    return null;
                }
                tokens.add(token.isNumeric() ? (Object) (json.getDoubleValue() + 0.0) : token + json.getText());
            } while (!json.getParsingContext().inRoot());
            return json.nextToken() == null ? tokens : null;
        } catch (IOException e) {
            return null;
        }
    }
}
