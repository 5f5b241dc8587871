package dev.kermes.protocol;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Redis's quoting of arguments, shared by inline requests, the shell, config files and the AOF manifest. */
public final class Quoting {
    private static final String ESCAPE_LETTERS = "nrtba";
    private static final String ESCAPED_BYTES = "\n\r\t\b\007";

    private Quoting() {}

    /**
     * Splits a line into words. Double quotes take C escapes and {@code \xHH}; single quotes take only {@code \'}.
     * Returns null if a quote is left open, or closes in the middle of a word.
     */
    public static @Nullable List<byte[]> split(Slice line) {
        List<byte[]> words = new ArrayList<>();
        ByteArrayOutputStream word = new ByteArrayOutputStream();
        int at = 0;
        while (true) {
            while (at < line.length() && isSpace(line.at(at))) {
                at++;
            }
            if (at == line.length()) {
                return words;
            }
            word.reset();
            at = readWord(line, at, word);
            if (at < 0) {
                return null;
            }
            words.add(word.toByteArray());
        }
    }

    /** The bytes in double quotes, as printable ASCII that {@link #split} reads back. */
    public static String quote(Slice bytes) {
        StringBuilder text = new StringBuilder(bytes.length() + 2).append('"');
        for (int i = 0; i < bytes.length(); i++) {
            int b = bytes.at(i) & 0xff;
            if (b == '"' || b == '\\') {
                text.append('\\').append((char) b);
            } else if (b >= ' ' && b <= '~') {
                text.append((char) b);
            } else if (ESCAPED_BYTES.indexOf(b) >= 0) {
                text.append('\\').append(ESCAPE_LETTERS.charAt(ESCAPED_BYTES.indexOf(b)));
            } else {
                text.append("\\x").append(HexFormat.of().toHexDigits((byte) b));
            }
        }
        return text.append('"').toString();
    }

    /** One word of a command line that a person can paste into a POSIX shell. */
    public static String forShell(String word) {
        return word.matches("[\\w@%+=:,./-]+") ? word : "'" + word.replace("'", "'\\''") + "'";
    }

    private static int readWord(Slice line, int start, ByteArrayOutputStream word) {
        int at = start;
        while (at < line.length() && !endsBareWord(line.at(at))) {
            byte b = line.at(at++);
            if (b == '"' || b == '\'') {
                return readQuoted(line, at, b, word);
            }
            word.write(b);
        }
        return at;
    }

    private static int readQuoted(Slice line, int start, byte quote, ByteArrayOutputStream word) {
        int at = start;
        while (at < line.length()) {
            byte b = line.at(at++);
            if (b == quote) {
                return at == line.length() || isSpace(line.at(at)) ? at : -1;
            }
            if (b != '\\' || at == line.length() || (quote == '\'' && line.at(at) != '\'')) {
                word.write(b);
            } else if (line.at(at) == 'x' && isHexPair(line, at + 1)) {
                word.write(HexFormat.fromHexDigit(line.at(at + 1)) << 4 | HexFormat.fromHexDigit(line.at(at + 2)));
                at += 3;
            } else {
                byte escaped = line.at(at++);
                int letter = ESCAPE_LETTERS.indexOf(escaped);
                word.write(letter < 0 ? escaped : ESCAPED_BYTES.charAt(letter));
            }
        }
        return -1;
    }

    private static boolean isHexPair(Slice line, int at) {
        return at + 1 < line.length() && HexFormat.isHexDigit(line.at(at)) && HexFormat.isHexDigit(line.at(at + 1));
    }

    private static boolean endsBareWord(byte b) {
        return b == ' ' || b == '\t' || b == '\r' || b == '\n';
    }

    private static boolean isSpace(byte b) {
        return b == ' ' || (b >= '\t' && b <= '\r');
    }
}
