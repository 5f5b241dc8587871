package dev.kermes.server.scripting;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Doubles;
import dev.kermes.protocol.Slice;
import dev.kermes.server.scripting.JsonLibrary.Switch;
import java.util.HexFormat;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** One run of {@code cjson.decode}. It takes what cjson takes, and complains in the same words. */
final class JsonDecoder {
    /** The names are those that errors use. The first six are the characters of {@link #PUNCTUATION}. */
    private enum Token {
        T_OBJ_BEGIN,
        T_OBJ_END,
        T_ARR_BEGIN,
        T_ARR_END,
        T_COLON,
        T_COMMA,
        T_STRING,
        T_NUMBER,
        T_BOOLEAN,
        T_NULL,
        T_END
    }

    private static final String PUNCTUATION = "{}[]:,";
    private static final Token[] TOKENS = Token.values();

    /** What C's {@code strtod} reads, and the starts among those that JSON does not allow. */
    private static final Pattern NUMBER = Pattern.compile(
            "[+-]?(0x(\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)(p[+-]?\\d++)?"
                    + "|(\\d++\\.?+\\d*+|\\.\\d++)(e[+-]?\\d++)?|inf(inity)?|nan)",
            Pattern.CASE_INSENSITIVE);

    private static final Pattern NOT_JSON = Pattern.compile("\\+|-?(0[x\\d]|inf|nan)", Pattern.CASE_INSENSITIVE);

    private final Stack stack;
    private final JsonLibrary settings;
    private final Slice json;
    private final Bytes unescaped;
    private int at;
    private int tokenStart;
    private String expected = "";

    JsonDecoder(Stack stack, JsonLibrary settings, Slice json, Bytes unescaped) {
        this.stack = stack;
        this.settings = settings;
        this.json = json;
        this.unescaped = unescaped;
    }

    /** Pushes the value. */
    void decode() {
        if (json.length() >= 2 && (json.at(0) == 0 || json.at(1) == 0)) {
            throw new ScriptError("JSON parser does not support UTF-16 or UTF-32");
        }
        value(next("value"), 1);
        require(next("the end"), Token.T_END);
    }

    private void value(Token token, int depth) {
        switch (token) {
            case T_STRING, T_NUMBER, T_BOOLEAN, T_NULL -> {}
            case T_OBJ_BEGIN -> object(depth);
            case T_ARR_BEGIN -> array(depth);
            default -> throw found(token.name(), tokenStart);
        }
    }

    private void object(int depth) {
        descend(depth);
        Token token = next("object key string");
        for (boolean more = token != Token.T_OBJ_END; more; ) {
            require(token, Token.T_STRING);
            require(next("colon"), Token.T_COLON);
            value(next("value"), depth + 1);
            stack.setPair(-3);
            more = continues("comma or object end", Token.T_OBJ_END);
            token = more ? next("object key string") : token;
        }
    }

    private void array(int depth) {
        descend(depth);
        Token token = next("value");
        int position = 0;
        for (boolean more = token != Token.T_ARR_END; more; ) {
            value(token, depth + 1);
            stack.setItem(++position);
            more = continues("comma or array end", Token.T_ARR_END);
            token = more ? next("value") : token;
        }
    }

    private boolean continues(String wanted, Token end) {
        Token token = next(wanted);
        if (token != end) {
            require(token, Token.T_COMMA);
        }
        return token != end;
    }

    private void descend(int depth) {
        if (depth > settings.decodeDepth || !stack.reserve(3)) {
            throw new ScriptError("Found too many nested data structures (" + depth + ") at character " + at);
        }
        stack.pushTable(0);
    }

    private void require(Token token, Token wanted) {
        if (token != wanted) {
            throw found(token.name(), tokenStart);
        }
    }

    /** Reads a token, and pushes its value if it has one. */
    private Token next(String wanted) {
        expected = wanted;
        int b = peek(at);
        while (b == ' ' || b == '\t' || b == '\n' || b == '\r') {
            b = peek(++at);
        }
        tokenStart = at;
        if (b == '"') {
            string();
            return Token.T_STRING;
        }
        int punctuation = PUNCTUATION.indexOf(b);
        if (punctuation >= 0) {
            at++;
            return TOKENS[punctuation];
        }
        if (skip("true") || skip("false")) {
            stack.pushBoolean(b == 't');
            return Token.T_BOOLEAN;
        }
        if (skip("null")) {
            stack.pushNull();
            return Token.T_NULL;
        }
        if (b == 0) {
            return Token.T_END;
        }
        stack.pushNumber(number());
        return Token.T_NUMBER;
    }

    private boolean skip(String word) {
        for (int i = 0; i < word.length(); i++) {
            if (peek(at + i) != word.charAt(i)) {
                return false;
            }
        }
        at += word.length();
        return true;
    }

    private double number() {
        int first = peek(at);
        int end = at;
        boolean onlyDigits = true;
        for (int b = first; Character.isLetterOrDigit(b) || b == '.' || b == '+' || b == '-'; b = peek(++end)) {
            onlyDigits &= isDigit(b);
        }
        Slice word = json.part(at, end);
        if (onlyDigits && end > at && (first != '0' || word.length() == 1)) {
            at = end;
            return Doubles.parseSaturating(word);
        }
        String text = word.toString();
        boolean lax = NOT_JSON.matcher(text).lookingAt();
        boolean allowed = !lax || settings.decodeInvalid == Switch.ON;
        if (first != '-' && !isDigit(first) && !(lax && allowed)) {
            throw found("invalid token", at);
        }
        Matcher number = NUMBER.matcher(text);
        if (!allowed || !number.lookingAt()) {
            throw found("invalid number", at);
        }
        at += number.end();
        return Doubles.parseSaturating(word.part(0, number.end()));
    }

    private void string() {
        unescaped.clear();
        int plainFrom = ++at;
        for (int b = peek(at); b != '"'; b = peek(at)) {
            if (b == 0) {
                throw found("unexpected end of string", at);
            }
            if (b == '\\') {
                unescaped.add(json.part(plainFrom, at));
                unescape();
                plainFrom = at;
            } else {
                at++;
            }
        }
        Slice rest = json.part(plainFrom, at++);
        stack.push(unescaped.length() == 0 ? rest : unescaped.add(rest).slice());
    }

    private void unescape() {
        int known = JsonEncoder.ESCAPES.indexOf(peek(at + 1));
        if (known >= 0) {
            unescaped.add(JsonEncoder.ESCAPED.charAt(known));
            at += 2;
            return;
        }
        if (peek(at + 1) != 'u') {
            throw found("invalid escape code", at);
        }
        char unit = unit(at);
        String units = Character.isSurrogate(unit) ? "" + unit + unit(at + 6) : "" + unit;
        if (units.length() == 2 && !Character.isSurrogatePair(unit, units.charAt(1))) {
            throw found("invalid unicode escape code", at);
        }
        unescaped.add(Slice.of(units.getBytes(UTF_8)));
        at += 6 * units.length();
    }

    /** The UTF-16 unit that an escape of six characters names. */
    private char unit(int start) {
        boolean valid = peek(start) == '\\' && peek(start + 1) == 'u';
        for (int i = 2; i < 6; i++) {
            valid &= HexFormat.isHexDigit(peek(start + i));
        }
        if (!valid) {
            throw found("invalid unicode escape code", at);
        }
        return (char) HexFormat.fromHexDigits(json.part(start + 2, start + 6).toString());
    }

    /** The text ends at its first NUL, as a string in C does. */
    private int peek(int index) {
        return index < json.length() ? json.at(index) & 0xff : 0;
    }

    private static boolean isDigit(int b) {
        return b >= '0' && b <= '9';
    }

    private ScriptError found(String what, int index) {
        return new ScriptError("Expected " + expected + " but found " + what + " at character " + (index + 1));
    }
}
