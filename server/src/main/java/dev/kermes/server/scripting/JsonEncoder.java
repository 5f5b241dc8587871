package dev.kermes.server.scripting;

import dev.kermes.protocol.Slice;
import dev.kermes.server.scripting.JsonLibrary.Switch;
import dev.kermes.server.scripting.Stack.LuaType;
import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import java.util.HexFormat;

/** One run of {@code cjson.encode}. */
record JsonEncoder(Stack stack, JsonLibrary settings, Bytes out) {
    /** The characters with an escape of their own, and at the same places the letters of those. */
    static final String ESCAPED = "\"\\/\b\f\n\r\t";

    static final String ESCAPES = "\"\\/bfnrt";

    /** Encodes the value on top of the stack. */
    Slice encode(LuaType type) {
        value(type, 0);
        return out.slice();
    }

    private void value(LuaType type, int depth) {
        stack.visit();
        switch (type) {
            case STRING -> string(stack.string(-1));
            case NUMBER -> number(stack.number(-1));
            case BOOLEAN -> out.add(stack.isTrue(-1) ? "true" : "false");
            case NIL, POINTER -> out.add("null");
            case TABLE -> table(depth + 1);
            default -> throw cannot(type, "type not supported");
        }
        stack.pop(1);
    }

    private void table(int depth) {
        if (depth > settings.encodeDepth || !stack.reserve(3)) {
            throw new ScriptError("Cannot serialise, excessive nesting (" + depth + ")");
        }
        int length = arrayLength();
        if (length == 0) {
            object(depth);
            return;
        }
        for (int i = 0; i < length; i++) {
            out.add(i == 0 ? '[' : ',');
            value(stack.pushItem(i + 1), depth);
        }
        out.add(']');
    }

    /** 0 for a table that is written as an object. */
    private int arrayLength() {
        TableShape shape = TableShape.of(stack);
        boolean sparse = settings.sparseRatio > 0
                && shape.highest() > (long) shape.pairs() * settings.sparseRatio
                && shape.highest() > settings.sparseSafe;
        if (sparse && settings.sparseAsObject == Switch.OFF) {
            throw cannot(LuaType.TABLE, "excessively sparse array");
        }
        return sparse ? 0 : (int) shape.highest();
    }

    private void object(int depth) {
        out.add('{');
        stack.pushNil();
        for (boolean first = true; stack.next(); first = false) {
            if (!first) {
                out.add(',');
            }
            LuaType key = stack.type(-2);
            if (key == LuaType.STRING) {
                string(stack.string(-2));
            } else if (key == LuaType.NUMBER) {
                out.add('"');
                number(stack.number(-2));
                out.add('"');
            } else {
                throw cannot(key, "table key must be a number or string");
            }
            out.add(':');
            value(stack.type(-1), depth);
        }
        out.add('}');
    }

    private void string(Slice text) {
        out.add('"');
        int plainFrom = 0;
        for (int i = 0; i < text.length(); i++) {
            int b = text.at(i) & 0xff;
            if (b < ' ' || b == '"' || b == '\\' || b == '/' || b == 0x7f) {
                out.add(text.part(plainFrom, i)).add('\\');
                plainFrom = i + 1;
                int known = ESCAPED.indexOf(b);
                if (known >= 0) {
                    out.add(ESCAPES.charAt(known));
                } else {
                    out.add('u').add(HexFormat.of().toHexDigits((short) b));
                }
            }
        }
        out.add(text.part(plainFrom, text.length())).add('"');
    }

    private void number(double number) {
        if (Double.isFinite(number)) {
            finite(number);
        } else if (settings.encodeInvalid == Switch.OFF) {
            throw cannot(LuaType.NUMBER, "must not be NaN or Inf");
        } else if (settings.encodeInvalid == Switch.NULL) {
            out.add("null");
        } else {
            out.add(Double.isNaN(number) ? "nan" : number > 0 ? "inf" : "-inf");
        }
    }

    /** As C's {@code %.14g}, or with fewer digits. */
    private void finite(double number) {
        if (number == Math.rint(number) && Math.abs(number) < Math.pow(10, settings.precision)) {
            (number == 0 && 1 / number < 0 ? out.add('-') : out).addDecimal((long) number);
            return;
        }
        BigDecimal rounded = new BigDecimal(number)
                .round(new MathContext(settings.precision, RoundingMode.HALF_EVEN))
                .stripTrailingZeros();
        int exponent = rounded.precision() - rounded.scale() - 1;
        if (exponent >= -4 && exponent < settings.precision) {
            out.add(rounded.toPlainString());
        } else {
            out.add(rounded.scaleByPowerOfTen(-exponent).toPlainString()).add(exponent < 0 ? "e-" : "e+");
            (Math.abs(exponent) < 10 ? out.add('0') : out).addDecimal(Math.abs(exponent));
        }
    }

    private static ScriptError cannot(LuaType type, String reason) {
        return new ScriptError("Cannot serialise " + type.label() + ": " + reason);
    }
}
