package dev.kermes.shell.prompt;

import dev.kermes.protocol.Quoting;
import dev.kermes.protocol.Slice;
import dev.kermes.shell.io.SafeText;
import java.util.ArrayList;
import java.util.List;

/**
 * A word of a line that is still being typed, and where it stands.
 *
 * @param value what it means, with any open quote closed
 */
record TypedWord(int start, int end, String value, boolean quoted, boolean open) {
    static List<TypedWord> split(String line) {
        List<TypedWord> words = new ArrayList<>();
        for (int at = 0; at < line.length(); at++) {
            if (!isSpace(line.charAt(at))) {
                TypedWord word = read(line, at);
                words.add(word);
                at = word.end;
            }
        }
        return words;
    }

    /** Cuts pasted text at the line breaks that are outside quotes. */
    static List<String> lines(String text) {
        List<String> lines = new ArrayList<>();
        int start = 0;
        int end = 0;
        for (TypedWord word : split(text)) {
            if (end > 0 && text.substring(end, word.start).contains("\n")) {
                lines.add(text.substring(start, end));
                start = word.start;
            }
            end = word.end;
        }
        if (end > 0) {
            lines.add(text.substring(start, end));
        }
        return lines;
    }

    static List<String> values(List<TypedWord> words) {
        return words.stream().map(TypedWord::value).toList();
    }

    /** What the words of a line's command mean. */
    static List<String> command(String line) {
        return values(withoutCount(split(line)));
    }

    /** The words of the command itself, without a repeat count. */
    static List<TypedWord> withoutCount(List<TypedWord> words) {
        return !words.isEmpty() && words.get(0).value.matches("\\d+") ? words.subList(1, words.size()) : words;
    }

    /** Spells bytes as one word, in quotes only if they need them. */
    static String spell(Slice bytes) {
        String quoted = SafeText.quote(bytes);
        return quoted.matches("\"[^\\\\ ']+\"") ? quoted.substring(1, quoted.length() - 1) : quoted;
    }

    private static TypedWord read(String line, int start) {
        char quote = 0;
        boolean quoted = false;
        int at = start;
        for (; at < line.length() && (quote != 0 || !isSpace(line.charAt(at))); at++) {
            char c = line.charAt(at);
            if (quote == 0 && (c == '"' || c == '\'')) {
                quote = c;
                quoted = true;
            } else if (quote != 0 && c == quote) {
                quote = 0;
            } else if (c == '\\' && at + 1 < line.length() && (quote == '"' || line.charAt(at + 1) == quote)) {
                at++;
            }
        }
        String text = line.substring(start, at);
        List<byte[]> parsed = Quoting.split(SafeText.encode(quote == 0 ? text : text + quote));
        String value = parsed == null || parsed.isEmpty() ? text : SafeText.decode(Slice.of(parsed.get(0)));
        return new TypedWord(start, at, value, quoted, quote != 0);
    }

    private static boolean isSpace(char c) {
        return c == ' ' || c == '\t' || c == '\r' || c == '\n';
    }
}
