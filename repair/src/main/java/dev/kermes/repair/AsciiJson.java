package dev.kermes.repair;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.MinimalPrettyPrinter;
import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;

/** The JSON that the tools write: ASCII, with a line for each item of a top-level array. */
public final class AsciiJson {
    private AsciiJson() {}

    /** Closing the generator only flushes. It completes nothing, so output that a failure cut short does not parse. */
    public static JsonGenerator generator(OutputStream out) throws IOException {
        return JsonFactory.builder()
                .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
                .disable(StreamWriteFeature.AUTO_CLOSE_TARGET, StreamWriteFeature.AUTO_CLOSE_CONTENT)
                .build()
                .createGenerator(out)
                .setPrettyPrinter(new MinimalPrettyPrinter() {
                    @Override
                    public void writeArrayValueSeparator(JsonGenerator json) throws IOException {
                        json.writeRaw(json.getOutputContext().getParent().inRoot() ? ",\n" : ",");
                    }
                });
    }

    /** A string if the bytes are UTF-8, or else {@code {"base64": "..."}}, so that nothing is lost. */
    public static void writeBytes(JsonGenerator json, Slice bytes) throws IOException {
        try {
            ByteBuffer buffer = ByteBuffer.wrap(bytes.array(), bytes.offset(), bytes.length());
            json.writeString(UTF_8.newDecoder().decode(buffer).toString());
        } catch (CharacterCodingException binary) {
            json.writeStartObject();
            json.writeFieldName("base64");
            json.writeBinary(bytes.array(), bytes.offset(), bytes.length());
            json.writeEndObject();
        }
    }
}
