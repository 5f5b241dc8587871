package dev.kermes.protocol.json;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.kermes.protocol.Slice;

/** Reads one JSON value from text that is fed in pieces, and passes its parts on. It throws {@link InvalidJsonException}. */
public final class JsonParser implements JsonDecoder {
    public static final String TOO_DEEP = "recursion limit exceeded";

    /** Well above what the longest double takes with all its digits. */
    static final int LONGEST_NUMBER = 4096;

    private static final int PIECE_BYTES = 8 << 10;
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";
    private static final Slice NULL = Slice.of("null");
    private static final Slice TRUE = Slice.of("true");
    private static final Slice FALSE = Slice.of("false");

    /** What comes next. White space may come first in those up to {@link #SEPARATOR}. */
    private enum State {
        VALUE,
        FIRST_ELEMENT,
        NEXT_ELEMENT,
        FIRST_NAME,
        NEXT_NAME,
        COLON,
        SEPARATOR,
        WORD,
        STRING,
        ESCAPE,
        HEX,
        PAIR_BACKSLASH,
        PAIR_U,
        // In a number.
        FIRST_DIGIT,
        AFTER_ZERO,
        WHOLE,
        FIRST_DECIMAL,
        DECIMALS,
        EXPONENT_SIGN,
        FIRST_EXPONENT,
        EXPONENT
    }

    private final JsonSink sink;
    private final Bytes token = new Bytes(32);
    private final Slice view = new Slice();
    private final Utf8Check utf8 = new Utf8Check();
    private final boolean[] inObject = new boolean[JsonSink.MAX_DEPTH + 1];
    private State state = State.VALUE;
    private int depth;
    private int deepest;
    private boolean inName;
    private Slice word = NULL;

    /** How much of a word or of a hexadecimal escape has come. */
    private int progress;

    private int codeUnit;
    private int highSurrogate;

    // For messages. The first is the place in the text of index 0 of the array that is being read.
    private long origin;
    private long fed;
    private long line = 1;
    private long lineStart;

    public JsonParser(JsonSink sink) {
        this.sink = sink;
    }

    /** Reads a whole text, and returns how many arrays and objects lie one in another in it. */
    public static int parse(Slice text, JsonSink sink) {
        JsonParser parser = new JsonParser(sink);
        parser.feed(text);
        parser.finish();
        return parser.deepest;
    }

    @Override
    public void feed(Slice piece) {
        byte[] bytes = piece.array();
        int end = piece.offset() + piece.length();
        origin = fed - piece.offset();
        fed += piece.length();
        for (int at = piece.offset(); at < end; ) {
            if (state == State.STRING) {
                at = readString(bytes, at, end);
            } else if (state.compareTo(State.SEPARATOR) <= 0) {
                readStructure(bytes[at], at);
                at++;
            } else if (state.compareTo(State.FIRST_DIGIT) >= 0) {
                at = readNumber(bytes, at, end);
            } else {
                readWordOrEscape(bytes[at], at);
                at++;
            }
        }
    }

    @Override
    public void finish() {
        origin = fed;
        if (mayEndNumber()) {
            endNumber(-1);
        }
        if (state != State.SEPARATOR || depth > 0) {
            String open = switch (state) {
                case STRING, ESCAPE, HEX, PAIR_BACKSLASH, PAIR_U -> "a string";
                case FIRST_ELEMENT, FIRST_NAME, COLON, SEPARATOR -> inObject[depth] ? "an object" : "a list";
                default -> "a value";
            };
            throw invalid("EOF while parsing " + open, -1);
        }
    }

    private void readStructure(byte b, int at) {
        if (b == ' ' || b == '\t' || b == '\r') {
            return;
        }
        if (b == '\n') {
            line++;
            lineStart = origin + at + 1;
            return;
        }
        char closer = inObject[depth] ? '}' : ']';
        if (b == closer && depth > 0 && state != State.VALUE && state != State.COLON) {
            check(state != State.NEXT_ELEMENT && state != State.NEXT_NAME, "trailing comma", at);
            sink.end(inObject[depth--]);
            state = State.SEPARATOR;
        } else if (state == State.SEPARATOR) {
            check(depth > 0, "trailing characters", at);
            check(b == ',', inObject[depth] ? "expected `,` or `}`" : "expected `,` or `]`", at);
            state = inObject[depth] ? State.NEXT_NAME : State.NEXT_ELEMENT;
        } else if (state == State.COLON) {
            check(b == ':', "expected `:`", at);
            state = State.VALUE;
        } else if (state == State.FIRST_NAME || state == State.NEXT_NAME) {
            check(b == '"', "key must be a string", at);
            inName = true;
            state = State.STRING;
        } else {
            beginValue(b, at);
        }
    }

    private void beginValue(byte b, int at) {
        switch (b) {
            case '"' -> {
                inName = false;
                state = State.STRING;
            }
            case '[', '{' -> {
                check(depth < JsonSink.MAX_DEPTH, TOO_DEEP, at);
                inObject[++depth] = b == '{';
                deepest = Math.max(deepest, depth);
                sink.begin(b == '{');
                state = b == '{' ? State.FIRST_NAME : State.FIRST_ELEMENT;
            }
            case 'n', 't', 'f' -> {
                word = b == 'n' ? NULL : b == 't' ? TRUE : FALSE;
                progress = 1;
                state = State.WORD;
            }
            default -> {
                check(b == '-' || isDigit(b), "expected value", at);
                token.add(b);
                state = b == '-' ? State.FIRST_DIGIT : b == '0' ? State.AFTER_ZERO : State.WHOLE;
            }
        }
    }

    private int readString(byte[] bytes, int start, int end) {
        int at = start;
        int highBits = 0;
        while (at < end && bytes[at] != '"' && bytes[at] != '\\' && (bytes[at] & 0xe0) != 0) {
            highBits |= bytes[at++];
        }
        view.set(bytes, start, at - start);
        if (highBits < 0 || !utf8.isBetweenCharacters()) {
            check(utf8.accepts(view) && (at == end || utf8.isBetweenCharacters()), "invalid unicode code point", at);
        }
        boolean last = at < end && bytes[at] == '"';
        check(
                last || at == end || bytes[at] == '\\',
                "control character (\\u0000-\\u001F) found while parsing a string",
                at);
        if (inName || view.length() + token.length() < PIECE_BYTES) {
            if (!last || token.length() > 0) {
                token.add(view);
                view.set(token.array(), 0, token.length());
            }
            if (last) {
                passString(view, true);
            }
        } else {
            passString(token.from(0), false);
            passString(view, last);
        }
        if (at < end) {
            state = !last ? State.ESCAPE : inName ? State.COLON : State.SEPARATOR;
        }
        return at + 1;
    }

    private void passString(Slice piece, boolean last) {
        if (inName) {
            sink.name(piece);
        } else {
            sink.string(piece, last);
        }
        token.setLength(0);
    }

    private void readWordOrEscape(byte b, int at) {
        switch (state) {
            case WORD -> {
                check(b == word.at(progress), "expected ident", at);
                if (++progress == word.length()) {
                    sink.literal(word);
                    state = State.SEPARATOR;
                }
            }
            case PAIR_BACKSLASH -> {
                check(b == '\\', "unexpected end of hex escape", at);
                state = State.PAIR_U;
            }
            case HEX -> readHex(b, at);
            default -> {
                if (b == 'u') {
                    progress = 0;
                    codeUnit = 0;
                    state = State.HEX;
                    return;
                }
                check(state == State.ESCAPE, "unexpected end of hex escape", at);
                check(ESCAPES.indexOf(b) >= 0, "invalid escape", at);
                token.add(ESCAPED.charAt(ESCAPES.indexOf(b)));
                state = State.STRING;
            }
        }
    }

    private void readHex(byte b, int at) {
        check(Character.digit(b, 16) >= 0, "invalid escape", at);
        codeUnit = codeUnit << 4 | Character.digit(b, 16);
        if (++progress < 4) {
            return;
        }
        char unit = (char) codeUnit;
        check(Character.isLowSurrogate(unit) == (highSurrogate != 0), "lone leading surrogate in hex escape", at);
        if (Character.isHighSurrogate(unit)) {
            highSurrogate = unit;
            state = State.PAIR_BACKSLASH;
            return;
        }
        int point = highSurrogate == 0 ? unit : Character.toCodePoint((char) highSurrogate, unit);
        token.add(Slice.of(Character.toString(point).getBytes(UTF_8)));
        highSurrogate = 0;
        state = State.STRING;
    }

    private int readNumber(byte[] bytes, int start, int end) {
        int at = start;
        while (at < end && continuesNumber(bytes[at], at)) {
            at++;
        }
        check(at - start <= LONGEST_NUMBER - token.length(), "number has too many digits", at - 1);
        token.add(bytes, start, at);
        if (at < end) {
            check(mayEndNumber(), "invalid number", at);
            endNumber(at - 1);
        }
        return at;
    }

    private boolean continuesNumber(byte b, int at) {
        if (isDigit(b)) {
            check(state != State.AFTER_ZERO, "invalid number", at);
            state = switch (state) {
                case FIRST_DIGIT -> b == '0' ? State.AFTER_ZERO : State.WHOLE;
                case FIRST_DECIMAL -> State.DECIMALS;
                case EXPONENT_SIGN, FIRST_EXPONENT -> State.EXPONENT;
                default -> state;
            };
        } else if (b == '.' && (state == State.AFTER_ZERO || state == State.WHOLE)) {
            state = State.FIRST_DECIMAL;
        } else if ((b == 'e' || b == 'E') && mayEndNumber() && state != State.EXPONENT) {
            state = State.EXPONENT_SIGN;
        } else if ((b == '+' || b == '-') && state == State.EXPONENT_SIGN) {
            state = State.FIRST_EXPONENT;
        } else {
            return false;
        }
        return true;
    }

    private boolean mayEndNumber() {
        return state == State.AFTER_ZERO || state == State.WHOLE || state == State.DECIMALS || state == State.EXPONENT;
    }

    private void endNumber(int lastAt) {
        Slice number = JsonNumbers.respell(token.from(0));
        if (number == null) {
            throw invalid("number out of range", lastAt);
        }
        sink.literal(number);
        token.setLength(0);
        state = State.SEPARATOR;
    }

    private static boolean isDigit(byte b) {
        return b >= '0' && b <= '9';
    }

    private void check(boolean holds, String complaint, int at) {
        if (!holds) {
            throw invalid(complaint, at);
        }
    }

    private InvalidJsonException invalid(String complaint, int at) {
        return new InvalidJsonException(complaint + " at line " + line + " column " + (origin + at + 1 - lineStart));
    }
}
