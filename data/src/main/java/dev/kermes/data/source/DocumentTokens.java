package dev.kermes.data.source;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.kermes.protocol.Slice;
import dev.kermes.protocol.json.JsonNumbers;
import dev.kermes.protocol.json.JsonSink;
import java.io.IOException;

/** Passes on the tokens of a record's "document". It refuses what a server would not load. */
final class DocumentTokens {
    private DocumentTokens() {}

    /** Passes on the parser's token, and returns the depth after it. */
    static int pass(JsonParser json, int depth, JsonSink sink) throws IOException {
        JsonToken token = json.currentToken();
        if (token.isStructStart()) {
            if (depth == JsonSink.MAX_DEPTH) {
                throw new JsonValue.Invalid("the document nests more than " + depth + " arrays and objects");
            }
            sink.begin(token == JsonToken.START_OBJECT);
            return depth + 1;
        } else if (token.isStructEnd()) {
            sink.end(token == JsonToken.END_OBJECT);
            return depth - 1;
        } else if (token == JsonToken.FIELD_NAME) {
            sink.name(JsonValue.utf8(json.getText()));
        } else if (token == JsonToken.VALUE_STRING) {
            sink.string(JsonValue.utf8(json.getText()), true);
        } else {
            Slice literal = Slice.of(json.getText());
            literal = token.isNumeric() ? JsonNumbers.respell(literal) : literal;
            if (literal == null) {
                throw new JsonValue.Invalid("the document has a number that is too large for a double");
            }
            sink.literal(literal);
        }
        return depth;
    }
}
