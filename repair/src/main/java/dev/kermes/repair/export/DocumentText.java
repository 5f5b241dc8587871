package dev.kermes.repair.export;

import com.fasterxml.jackson.core.JsonGenerator;
import dev.kermes.protocol.Slice;
import java.io.IOException;
import java.util.HexFormat;

/** Copies the text of a JSON document into an export, as ASCII. A character may be cut between two chunks. */
final class DocumentText {
    private final JsonGenerator json;
    private int codePoint;
    private int missingBytes;

    /** Starts the value of a field. */
    DocumentText(JsonGenerator json) throws IOException {
        this.json = json;
        json.writeRawValue("");
    }

    /** The text is valid, so all that is not ASCII lies in strings, and can be escaped. */
    void write(Slice chunk) throws IOException {
        StringBuilder ascii = new StringBuilder(chunk.length());
        for (int i = 0; i < chunk.length(); i++) {
            int b = chunk.at(i) & 0xff;
            if (b < 0x80) {
                ascii.append((char) b);
            } else if (b >= 0xc0) {
                missingBytes = b < 0xe0 ? 1 : b < 0xf0 ? 2 : 3;
                codePoint = b & (0x3f >> missingBytes);
            } else {
                codePoint = codePoint << 6 | (b & 0x3f);
                if (--missingBytes == 0) {
                    for (char unit : Character.toChars(codePoint)) {
                        ascii.append("\\u")
                                .append(HexFormat.of().withUpperCase().toHexDigits(unit));
                    }
                }
            }
        }
        json.writeRaw(ascii.toString());
    }
}
